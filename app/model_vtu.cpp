#include <fmt/core.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLUnstructuredGridWriter.h>

#include <array>

#include "ohmlens/app/model_view.h"

namespace ohmlens {
namespace {

void add_cells(vtkUnstructuredGrid& grid, const Mesh& mesh) {
  constexpr std::array box_corners{0, 1, 3, 2, 4, 5, 7, 6};  // VTK goes round each face
  const int simplex = mesh.dimension == 2 ? VTK_TRIANGLE : VTK_TETRA;
  const int box = mesh.dimension == 2 ? VTK_QUAD : VTK_HEXAHEDRON;
  grid.Allocate(mesh.n_cells());
  std::vector<vtkIdType> corners(mesh.corners_per_cell);
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    for (int corner = 0; corner < mesh.corners_per_cell; ++corner) {
      corners[corner] = mesh.cell(cell)[mesh.is_simplicial() ? corner : box_corners[corner]];
    }
    grid.InsertNextCell(mesh.is_simplicial() ? simplex : box, mesh.corners_per_cell,
                        corners.data());
  }
}

void add_cell_data(vtkUnstructuredGrid& grid, const char* name, const Vector& values) {
  const vtkNew<vtkDoubleArray> array;
  array->SetName(name);
  for (const double value : values) {
    array->InsertNextValue(value);
  }
  grid.GetCellData()->AddArray(array);
}

}  // namespace

std::string model_vtu(const ModelView& model) {
  const vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();  // map coordinates need it
  for (const Position& vertex : model.mesh.vertices) {
    points->InsertNextPoint(model.to_user(vertex).data());
  }
  const vtkNew<vtkUnstructuredGrid> grid;
  grid->SetPoints(points);
  add_cells(*grid, model.mesh);
  add_cell_data(*grid, "resistivity", model.conductivity.cwiseInverse());
  add_cell_data(*grid, "conductivity", model.conductivity);
  add_cell_data(*grid, "coverage", model.coverage);
  if (!model.regions.empty()) {
    add_cell_data(*grid, "region",
                  Eigen::Map<const Eigen::VectorXi>(model.regions.data(), model.mesh.n_cells())
                      .cast<double>());
  }
  grid->GetCellData()->SetActiveScalars("resistivity");

  const vtkNew<vtkXMLUnstructuredGridWriter> writer;
  writer->SetInputData(grid);
  writer->SetDataModeToBinary();
  writer->SetCompressionLevel(1);
  writer->WriteToOutputStringOn();
  if (writer->Write() == 0) {
    throw std::runtime_error("VTK could not write the model");
  }
  return writer->GetOutputString();
}

std::map<std::string, std::string> model_pvtu(const ModelView& model, int n_pieces) {
  std::map<std::string, std::string> files;
  std::string index =
      R"(<VTKFile type="PUnstructuredGrid" version="0.1"><PUnstructuredGrid GhostLevel="0">
<PPoints><PDataArray type="Float64" NumberOfComponents="3"/></PPoints>
<PCellData Scalars="resistivity">
)";
  for (const std::string_view name : {"resistivity", "conductivity", "coverage", "region"}) {
    if (name != "region" || !model.regions.empty()) {
      index += fmt::format("<PDataArray type=\"Float64\" Name=\"{}\"/>\n", name);
    }
  }
  index += "</PCellData>\n";
  for (int piece = 0; piece < n_pieces; ++piece) {
    const Index count = model.mesh.n_cells();
    std::vector<int> cells = first_numbers(static_cast<int>(count * (piece + 1) / n_pieces));
    cells.erase(cells.begin(), cells.begin() + count * piece / n_pieces);
    ModelView part{submesh(model.mesh, cells), model.conductivity(cells), model.coverage(cells)};
    part.site = model.site;
    for (std::size_t i = 0; i < cells.size() && !model.regions.empty(); ++i) {
      part.regions.push_back(model.regions[cells[i]]);
    }
    const std::string name = fmt::format("model.{}.vtu", piece);
    files[name] = model_vtu(part);
    index += fmt::format("<Piece Source=\"{}\"/>\n", name);
  }
  files["model.pvtu"] = index + "</PUnstructuredGrid></VTKFile>\n";
  return files;
}

}  // namespace ohmlens
