#pragma once

#include "ohmlens/output/figures/time_figure.h"
#include "ohmlens/output/views/opened_result.h"

namespace ohmlens {

/// The one table that the options ask for, as CSV. Only points and regions take several results.
std::string extract(std::span<const OpenedResult> results, const ViewOptions& options,
                    Remarks& remarks);

/// A field at the options' points and region, over the steps of all results.
TimeCurves time_curves(std::span<const OpenedResult> results, const ViewOptions& options,
                       const std::string& field);

/// Regular ones under the electrodes, in the mesh's coordinates; by default 100 to 200 along a
/// line.
std::vector<Position> points_under_survey(const OpenedResult& result, std::optional<double> step);

}  // namespace ohmlens
