#include "ohmlens/output/files/model_files.h"

#include <format>

#include "ohmlens/output/files/vtu.h"

namespace ohmlens {
namespace {

using CellData = Grid::CellData;

CellData cell_data_of(const Model& model) {
  CellData data{{"resistivity", model.conductivity.cwiseInverse()},
                {"conductivity", model.conductivity},
                {"coverage", model.coverage}};
  data.insert(data.end(), model.fields.begin(), model.fields.end());
  if (!model.regions.empty()) {
    data.emplace_back("region",
                      Eigen::Map<const Eigen::VectorXi>(model.regions.data(), model.mesh.n_cells())
                          .cast<double>());
  }
  return data;
}

std::string vtu_of(const Model& model, Mesh mesh, CellData data) {
  for (Position& vertex : mesh.vertices) {
    vertex = model.to_user(vertex);
  }
  return vtu_text({std::move(mesh), std::move(data)});
}

}  // namespace

std::string model_vtu(const Model& model) { return vtu_of(model, model.mesh, cell_data_of(model)); }

std::string electrodes_vtu(const Model& model) {
  const std::optional<Site>& site = model.site;
  const std::vector<int> shown = site ? site->spread : first_numbers(model.electrodes.size());
  Mesh points{.dimension = 0, .corners_per_cell = 1, .corners = first_numbers(shown.size())};
  for (const int electrode : shown) {
    points.vertices.push_back((site ? site->electrodes : model.electrodes)[electrode]);
  }
  const Eigen::Map<const Eigen::ArrayXi> indices(shown.data(), std::ssize(shown));
  CellData data{{"number", indices.cast<double>() + 1}};
  for (int axis = 0; axis < 3; ++axis) {
    data.emplace_back(surveyed_fields.at(axis), Vector::NullaryExpr(indices.size(), [&](Index i) {
                        return model.electrodes[shown[i]][axis];
                      }));
  }
  return vtu_of(model, points, data);
}

std::string series_vtu(const Model& model, const Vector& conductivity, const Vector& first) {
  return vtu_of(model, model.mesh,
                {{"resistivity", conductivity.cwiseInverse()},
                 {"conductivity", conductivity},
                 {"coverage", model.coverage},
                 {"ratio", first.cwiseQuotient(conductivity)}});
}

std::string series_pvd(const std::string& name, std::size_t count) {
  std::string index = "<VTKFile type=\"Collection\" version=\"0.1\"><Collection>\n";
  for (std::size_t i = 0; i < count; ++i) {
    index += std::format("<DataSet timestep=\"{1}\" file=\"{0}.{1}.vtu\"/>\n", name, i);
  }
  return index + "</Collection></VTKFile>\n";
}

Files model_pvtu(const Model& model, int n_pieces) {
  Files files;
  std::string index =
      R"(<VTKFile type="PUnstructuredGrid" version="0.1"><PUnstructuredGrid GhostLevel="0">
<PPoints><PDataArray type="Float64" NumberOfComponents="3"/></PPoints>
<PCellData Scalars="resistivity">
)";
  const CellData whole = cell_data_of(model);
  for (const auto& [name, values] : whole) {
    index += std::format("<PDataArray type=\"Float64\" Name=\"{}\"/>\n", name);
  }
  index += "</PCellData>\n";
  for (int piece = 0; piece < n_pieces; ++piece) {
    const Index count = model.mesh.n_cells();
    std::vector<int> cells = first_numbers(static_cast<int>(count * (piece + 1) / n_pieces));
    cells.erase(cells.begin(), cells.begin() + count * piece / n_pieces);
    CellData part;
    for (const auto& [name, values] : whole) {
      part.emplace_back(name, values(cells));
    }
    const std::string name = std::format("model.{}.vtu", piece);
    files[name] = vtu_of(model, submesh(model.mesh, cells), part);
    index += std::format("<Piece Source=\"{}\"/>\n", name);
  }
  files["model.pvtu"] = index + "</PUnstructuredGrid></VTKFile>\n";
  return files;
}

}  // namespace ohmlens
