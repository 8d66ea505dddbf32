#pragma once

#include "ohmlens/output/views/opened_result.h"

namespace ohmlens {

/// The contents of a file for a GIS or CAD: .tif, .gpkg, .kml or .dxf. What the readings say little
/// about is left out.
std::string export_map(std::span<const OpenedResult> results, const ViewOptions& options,
                       const std::filesystem::path& file, Remarks& remarks);

}  // namespace ohmlens
