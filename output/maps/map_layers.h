#pragma once

#include "ohmlens/output/maps/map_files.h"
#include "ohmlens/output/views/opened_result.h"

namespace ohmlens {

/// The electrodes, the lines, the contours of the sections or slices, and any interface.
std::vector<MapLayer> map_layers(std::span<const OpenedResult> results, const ViewOptions& options);

/// A band for each slice; or the height, range and depth of the interface. A profile fills a strip.
MapRaster map_raster(std::span<const OpenedResult> results, const ViewOptions& options);

}  // namespace ohmlens
