#pragma once

#include "ohmlens/output/figures/plate.h"
#include "ohmlens/output/views/opened_result.h"

namespace ohmlens {

/// What is to be drawn, and how. A series shows its last step in space.
struct PlotRequest {
  std::span<const OpenedResult> results;
  const ViewOptions& options;
  Field field;
  Lettering lettering;
  Figure::Format format;
  Remarks& remarks;

  ColourBar colours_for(std::vector<double> values) const;
  Vector last_values(const OpenedResult& result) const {
    return Field(result, field.name).of(result, result.steps.back());
  }
};

/// The profiles, and the cuts through volumes, as they stand in space.
std::string fence_plot(const PlotRequest& request);

/// Of one volume.
std::string isosurface_plot(const PlotRequest& request);

/// From above, at one depth: profiles as strips, with their names and verdicts.
std::string map_plot(const PlotRequest& request);

}  // namespace ohmlens
