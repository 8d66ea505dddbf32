#include <cpl_vsi.h>
#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include <atomic>
#include <cmath>
#include <format>
#include <ranges>

#include "ohmlens/output/files/files.h"
#include "ohmlens/output/maps/map_files.h"

namespace ohmlens {
namespace {

void require_success(bool has_succeeded) {
  if (!has_succeeded) {
    throw std::runtime_error(std::format("GDAL cannot write the map: {}", CPLGetLastErrorMsg()));
  }
}

/// A data set in memory.
class MapFile {
 public:
  MapFile(const std::string& driver, const std::string& system, const std::array<int, 3>& raster,
          std::vector<const char*> options) {
    static std::atomic<int> count = (GDALAllRegister(), 0);
    GDALDriver* const writer = GetGDALDriverManager()->GetDriverByName(driver.c_str());
    require_success(writer != nullptr);
    path_ =
        std::format("/vsimem/ohmlens{}.{}", count++, writer->GetMetadataItem(GDAL_DMD_EXTENSION));
    if (!system.empty()) {
      require_success(
          system_.SetFromUserInput(system.c_str(),
                                   OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) ==
          OGRERR_NONE);
    } else {
      system_.SetLocalCS("Local");
      system_.SetLinearUnits(SRS_UL_METER, 1);
    }
    system_.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    options.push_back(nullptr);
    data_.reset(writer->Create(path_.c_str(), raster[0], raster[1], raster[2],
                               raster[2] > 0 ? GDT_Float32 : GDT_Unknown, options.data()));
    require_success(data_ != nullptr);
  }
  MapFile(const MapFile&) = delete;
  MapFile& operator=(const MapFile&) = delete;
  ~MapFile() {
    data_.reset();
    VSIUnlink(path_.c_str());
  }

  GDALDataset& data() { return *data_; }
  OGRSpatialReference* system() { return &system_; }
  std::string bytes() {
    data_.reset();
    vsi_l_offset size = 0;
    const GByte* const start = VSIGetMemFileBuffer(path_.c_str(), &size, FALSE);
    require_success(start != nullptr);
    return {start, start + size};
  }

 private:
  CPLErrorHandlerPusher silence_{CPLQuietErrorHandler};
  std::string path_;
  OGRSpatialReference system_;
  GDALDatasetUniquePtr data_;
};

void set_geometry(OGRFeature& feature, const std::vector<Position>& points, bool is_line) {
  OGRLineString line;
  for (const Position& point : points) {
    line.addPoint(point.x(), point.y(), point.z());
  }
  OGRPoint first;
  line.StartPoint(&first);
  feature.SetGeometry(is_line ? static_cast<OGRGeometry*>(&line) : &first);
}

std::string vectors_of(const std::vector<MapLayer>& layers, const std::string& driver,
                       const std::string& system) {
  const bool is_drawing = driver == "DXF";  // which has one table, and fixed fields
  MapFile file(driver, system, {}, {});
  file.data().StartTransaction();
  OGRLayer* target = nullptr;
  for (const MapLayer& layer : layers) {
    if (!is_drawing || target == nullptr) {
      target = file.data().CreateLayer(layer.name.c_str(), file.system(),
                                       layer.has_lines ? wkbLineString25D : wkbPoint25D);
      require_success(target != nullptr);
    }
    const auto add_field = [&](const std::string& name, OGRFieldType type) {
      OGRFieldDefn field(name.c_str(), type);
      require_success(is_drawing || target->FindFieldIndex(name.c_str(), TRUE) >= 0 ||
                      target->CreateField(&field) == OGRERR_NONE);
    };
    add_field("name", OFTString);
    std::ranges::for_each(layer.fields, [&](const std::string& name) { add_field(name, OFTReal); });
    for (const auto& [points, name, numbers, colour] : layer.features) {
      OGRFeature feature(target->GetLayerDefn());
      set_geometry(feature, points, layer.has_lines);
      feature.SetStyleString(std::format("PEN(c:{},w:2px)", css_of(colour)).c_str());
      feature.SetField(is_drawing ? "Layer" : "name",
                       (is_drawing ? layer.name : valid_utf8(name)).c_str());
      for (const auto& [field, number] : std::views::zip(layer.fields, numbers)) {
        if (!is_drawing && !std::isnan(number)) {
          feature.SetField(field.c_str(), number);
        }
      }
      require_success(target->CreateFeature(&feature) == OGRERR_NONE);
    }
  }
  file.data().CommitTransaction();
  return file.bytes();
}

std::string geotiff_of(const MapRaster& map, const std::string& system) {
  const auto& [first, step, counts] = map.raster;
  MapFile file("GTiff", system, {counts[0], counts[1], static_cast<int>(map.bands.size())},
               {"COMPRESS=DEFLATE"});
  // From the outer corner of the north-western pixel.
  std::array transform{first.x() - step.x() / 2,
                       step.x(),
                       0.0,
                       first.y() + (counts[1] - 0.5) * step.y(),
                       0.0,
                       -step.y()};
  require_success(file.data().SetGeoTransform(transform.data()) == CE_None &&
                  file.data().SetSpatialRef(file.system()) == CE_None);
  for (int number = 0; const auto& [name, values] : map.bands) {
    GDALRasterBand& band = *file.data().GetRasterBand(++number);
    Matrix from_north = values.reshaped(counts[0], counts[1]).rowwise().reverse();
    band.SetDescription(name.c_str());
    band.SetNoDataValue(missing);
    require_success(band.RasterIO(GF_Write, 0, 0, counts[0], counts[1], from_north.data(),
                                  counts[0], counts[1], GDT_Float64, 0, 0) == CE_None);
  }
  return file.bytes();
}

}  // namespace

extern "C" const GdalPlugIn ohmlens_plug_in{vectors_of, geotiff_of};

}  // namespace ohmlens
