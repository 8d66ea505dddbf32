#pragma once

#include "ohmlens/base/dates.h"
#include "ohmlens/output/figures/figure.h"

namespace ohmlens {

struct TimeCurves {
  std::vector<Date> dates;  // if empty, the steps are counted
  std::vector<std::pair<std::string, Vector>> curves;
  std::string label;
  std::vector<double> range;  // empty for that of the curves
};

std::string time_figure(const TimeCurves& series, const std::string& title, Figure::Format format);

}  // namespace ohmlens
