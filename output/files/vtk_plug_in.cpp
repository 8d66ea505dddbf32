#include <vtkCallbackCommand.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkExecutive.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLUnstructuredGridReader.h>
#include <vtkXMLUnstructuredGridWriter.h>

#include <algorithm>
#include <array>

#include "ohmlens/base/input_error.h"
#include "ohmlens/output/files/vtu.h"
#include "ohmlens/output/vtk_start.h"

namespace ohmlens {
namespace {

struct CellKind {
  int type;
  int dimension;
  int n_corners;
};

constexpr std::array cell_kinds{CellKind{VTK_VERTEX, 0, 1}, CellKind{VTK_TRIANGLE, 2, 3},
                                CellKind{VTK_QUAD, 2, 4}, CellKind{VTK_TETRA, 3, 4},
                                CellKind{VTK_HEXAHEDRON, 3, 8}};

/// From our order of a cell's corners to VTK's, which goes round each face of a box; and back.
int other_corner(const Mesh& mesh, int corner) {
  constexpr std::array of_box{0, 1, 3, 2, 4, 5, 7, 6};
  return mesh.is_simplicial() ? corner : of_box.at(corner);
}

void add_mesh(vtkUnstructuredGrid& grid, const Mesh& mesh) {
  const vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();  // map coordinates need it
  for (const Position& vertex : mesh.vertices) {
    points->InsertNextPoint(vertex.data());
  }
  grid.SetPoints(points);
  const int type =
      std::ranges::find_if(cell_kinds, [&](const CellKind& kind) {
        return kind.dimension == mesh.dimension && kind.n_corners == mesh.corners_per_cell;
      })->type;
  grid.Allocate(mesh.n_cells());
  std::vector<vtkIdType> corners(mesh.corners_per_cell);
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    for (int corner = 0; corner < mesh.corners_per_cell; ++corner) {
      corners[corner] = mesh.cell(cell)[other_corner(mesh, corner)];
    }
    grid.InsertNextCell(type, mesh.corners_per_cell, corners.data());
  }
}

std::string text_of(const Grid& source) {
  const vtkNew<vtkUnstructuredGrid> grid;
  add_mesh(*grid, source.mesh);
  for (const auto& [name, values] : source.data) {
    const vtkNew<vtkDoubleArray> array;
    array->SetName(name.c_str());
    std::ranges::copy(values, array->WritePointer(0, values.size()));
    grid->GetCellData()->AddArray(array);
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

Mesh mesh_of(vtkUnstructuredGrid& grid, const CellKind& kind) {
  Mesh mesh{kind.dimension, kind.n_corners};
  for (vtkIdType point = 0; point < grid.GetNumberOfPoints(); ++point) {
    grid.GetPoint(point, mesh.vertices.emplace_back().data());
  }
  const vtkNew<vtkIdList> corners;
  for (vtkIdType cell = 0; cell < grid.GetNumberOfCells(); ++cell) {
    grid.GetCellPoints(cell, corners);
    for (int corner = 0; corner < kind.n_corners; ++corner) {
      mesh.corners.push_back(static_cast<int>(corners->GetId(other_corner(mesh, corner))));
    }
  }
  return mesh;
}

Grid grid_in(const std::filesystem::path& file) {
  bool is_damaged = false;
  const vtkNew<vtkCallbackCommand> on_error;  // or VTK would print its own report
  on_error->SetClientData(&is_damaged);
  on_error->SetCallback(
      [](vtkObject*, unsigned long, void* flag, void*) { *static_cast<bool*>(flag) = true; });
  const vtkNew<vtkXMLUnstructuredGridReader> reader;
  reader->SetReaderErrorObserver(on_error);
  reader->SetParserErrorObserver(on_error);
  reader->AddObserver(vtkCommand::ErrorEvent, on_error);
  reader->GetExecutive()->AddObserver(vtkCommand::ErrorEvent, on_error);
  reader->SetFileName(file.c_str());
  reader->Update();
  vtkUnstructuredGrid& grid = *reader->GetOutput();
  const int type = !is_damaged && grid.GetNumberOfCells() > 0 && grid.IsHomogeneous() != 0
                       ? grid.GetCellType(0)
                       : VTK_EMPTY_CELL;
  const auto* const kind = std::ranges::find(cell_kinds, type, &CellKind::type);
  if (kind == cell_kinds.end()) {
    throw InputError(file, "the file is missing or damaged, or not a model of ohmlens");
  }

  Grid result{mesh_of(grid, *kind)};
  for (int index = 0; index < grid.GetCellData()->GetNumberOfArrays(); ++index) {
    if (vtkDataArray* const array = grid.GetCellData()->GetArray(index)) {
      result.data.emplace_back(array->GetName(),
                               Vector::NullaryExpr(array->GetNumberOfTuples(), [&](Index cell) {
                                 return array->GetComponent(cell, 0);
                               }));
    }
  }
  return result;
}

}  // namespace

extern "C" const VtkPlugIn ohmlens_plug_in{text_of, grid_in};

}  // namespace ohmlens
