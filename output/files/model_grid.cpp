#include "ohmlens/output/files/model_grid.h"

#include <Eigen/Geometry>

#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"
#include "ohmlens/meshes/raster.h"

namespace ohmlens {
namespace {

constexpr double max_grid_points = 2e7;

/// In the user's coordinates; but a profile has its distance and height as x and y.
Mesh as_mapped(const Model& model) {
  Mesh mesh = model.mesh;
  for (Position& vertex : mesh.vertices) {
    if (model.site && model.site->profile) {
      vertex = {model.site->shown_distance(vertex.x()), vertex.y() + model.site->origin.z(), 0};
    } else {
      vertex = model.to_user(vertex);
      vertex.z() = mesh.dimension == 2 ? 0 : vertex.z();
    }
  }
  return mesh;
}

/// Its points are whole multiples of the step, so that the grids of several models line up.
Raster raster_over(const Mesh& mesh, double step) {
  const auto [low, high] = mesh.bounds();
  const Eigen::Array3d first = (low / step).array().ceil();
  const Eigen::Array3d counts = ((high / step).array().floor() - first + 1).max(1);
  if (counts.prod() > max_grid_points) {
    throw InputError(
        std::format("Output/Grid step gives {:.2g} points, but the limit is {:g}; raise it",
                    counts.prod(), max_grid_points));
  }
  return {
      step * first,
      Position::Constant(step),
      {static_cast<int>(counts.x()), static_cast<int>(counts.y()), static_cast<int>(counts.z())}};
}

std::string esri_grid(const Raster& raster, const Vector& values) {
  const auto [n_columns, n_rows, n_levels] = raster.counts;
  std::string text = std::format(
      "ncols {}\nnrows {}\nxllcenter {:.12g}\nyllcenter {:.12g}\ncellsize {:.12g}\nNODATA_value "
      "-9999\n",
      n_columns, n_rows, raster.first.x(), raster.first.y(), raster.step.x());
  for (Index row = n_rows - 1; row >= 0; --row) {
    for (const double value : values.segment(row * n_columns, n_columns)) {
      std::format_to(std::back_inserter(text), "{:.6g} ", value);
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace

void check_grid(const Model& model, double step) { raster_over(as_mapped(model), step); }

Files model_grid(const Model& model, double step) {
  const Mesh mesh = as_mapped(model);
  const Raster raster = raster_over(mesh, step);
  const SparseMatrix onto = interpolation_onto(raster, mesh);
  const Vector is_inside = onto * Vector::Ones(mesh.n_cells());
  const Vector resistivity =
      (is_inside.array() > 0)
          .select((-(onto * model.conductivity.array().log().matrix())).array().exp(), -9999);
  std::vector<Vector> columns{resistivity, onto * model.coverage};
  Files files;
  std::string& table = files["grid.csv"] = "x,y,z,resistivity,coverage";
  for (const auto& [name, values] : model.listed_fields()) {
    table += "," + name;
    columns.push_back(Model::is_a_resistivity(name)
                          ? Vector((onto * values.array().log().matrix()).array().exp())
                          : Vector(onto * values));
  }
  const Position shift = mesh.vertices[0] - model.mesh.vertices[0];
  for (Index i = 0; i < raster.size(); ++i) {
    if (is_inside[i] > 0) {
      const Position point = model.site && model.site->profile
                                 ? model.to_user(raster.point(i) - shift)
                                 : raster.point(i);
      table += std::format("\n{:.12g},{:.12g},{:.12g}", point.x(), point.y(), point.z());
      std::ranges::for_each(
          columns, [&](const Vector& values) { table += std::format(",{:.6g}", values[i]); });
    }
  }
  table += '\n';
  const Index per_level = raster.size() / raster.counts[2];
  for (Index level = 0; level < raster.counts[2]; ++level) {
    files[std::format("grid.{}.asc", level)] =
        esri_grid(raster, resistivity.segment(level * per_level, per_level));
  }
  return files;
}

}  // namespace ohmlens
