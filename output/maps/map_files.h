#pragma once

#include "ohmlens/meshes/raster.h"
#include "ohmlens/output/figures/figure.h"

namespace ohmlens {

/// Points or lines in space, with a name and the same numbers each.
struct MapLayer {
  struct Feature {
    std::vector<Position> points;
    std::string name;
    std::vector<double> numbers;
    Colour colour = ink;
  };

  std::string name;
  bool has_lines;
  std::vector<std::string> fields;
  std::vector<Feature> features;
};

/// Named bands on a level raster, with NaN for no value.
struct MapRaster {
  Raster raster;
  std::vector<std::pair<std::string, Vector>> bands;
};

/// Each gives a file's contents. Without a coordinate system the coordinates are local.
struct GdalPlugIn {
  static constexpr auto name = "gdal";

  /// `driver` is GPKG, KML or DXF.
  std::string (*vectors)(const std::vector<MapLayer>& layers, const std::string& driver,
                         const std::string& system);
  std::string (*geotiff)(const MapRaster& map, const std::string& system);
};

}  // namespace ohmlens
