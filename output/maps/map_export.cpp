#include "ohmlens/output/maps/map_export.h"

#include <format>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/plug_in.h"
#include "ohmlens/base/text.h"
#include "ohmlens/output/maps/map_layers.h"
#include "ohmlens/survey/geometry/projection.h"

namespace ohmlens {

std::string export_map(std::span<const OpenedResult> results, const ViewOptions& options,
                       const std::filesystem::path& file, Remarks& remarks) {
  const std::map<std::string, std::string> drivers{
      {".tif", "GTiff"}, {".tiff", "GTiff"}, {".gpkg", "GPKG"}, {".kml", "KML"}, {".dxf", "DXF"}};
  const auto driver = drivers.find(lower_case(file.extension().string()));
  if (driver == drivers.end()) {
    throw InputError(file, "the name must end in .tif, .gpkg, .kml or .dxf");
  }
  require_one_map(results);
  const std::string& system = results[0].survey->coordinate_system;
  for (const OpenedResult& result : results) {
    if (result.ground().is_layered()) {
      throw InputError(result.name, "a sounding has no place on a map");
    }
    if (!system.empty()) {
      check_coordinate_system(system, result.model.electrodes[result.ground().spread[0]]);
    }
  }
  if (system.empty()) {
    const std::string remedy = "give crs, and for local coordinates origin and bearing";
    if (driver->second == "KML") {
      throw InputError(file, "KML needs a coordinate system; " + remedy);
    }
    remarks.note(std::format("The file has no coordinate system; for one, {}.", remedy));
  }
  return driver->second == "GTiff"
             ? plug_in<GdalPlugIn>().geotiff(map_raster(results, options), system)
             : plug_in<GdalPlugIn>().vectors(map_layers(results, options), driver->second, system);
}

}  // namespace ohmlens
