#pragma once

#include "ohmlens/output/figures/colour_bar.h"
#include "ohmlens/study/inversion.h"

namespace ohmlens {

struct ReadingsStyle {
  std::string title;
  std::vector<double> range;
  std::optional<Palette> palette;
};

/// Measured and any predicted readings, and their residuals: as pseudosections for a line on the
/// ground, and else as tables of the current patterns against the measurements.
std::string readings_figure(const Result& result, Figure::Format format,
                            const ReadingsStyle& style = {});

/// The histogram of the residuals over their errors, and chi2 step by step.
std::string fit_figure(const Inversion& result, Figure::Format format);

}  // namespace ohmlens
