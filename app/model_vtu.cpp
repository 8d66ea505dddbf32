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

}  // namespace ohmlens
