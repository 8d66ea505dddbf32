#include <vtkCellArray.h>
#include <vtkDelaunay2D.h>
#include <vtkFlyingEdges2D.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>

#include <algorithm>
#include <cmath>

#include "ohmlens/output/figures/contours.h"
#include "ohmlens/output/vtk_start.h"

namespace ohmlens {
namespace {

std::vector<int> corners_of(vtkCellArray& cells) {
  vtkDataArray& list = *cells.GetConnectivityArray();
  std::vector<int> corners(list.GetNumberOfTuples());
  for (std::size_t i = 0; i < corners.size(); ++i) {
    corners[i] = static_cast<int>(list.GetComponent(static_cast<vtkIdType>(i), 0));
  }
  return corners;
}

/// The values less the level, inside a frame of lower ones. Its points are the raster's indices,
/// since the filters would round map coordinates to single precision.
void fill_image(vtkImageData& image, const Raster& raster, const Vector& values, double level) {
  constexpr float outside = -1e6;
  const auto [n_columns, n_rows, n_layers] = raster.counts;
  const int rim = n_layers > 1 ? 1 : 0;
  image.SetDimensions(n_columns + 2, n_rows + 2, n_layers + 2 * rim);
  image.SetOrigin(-1, -1, -rim);
  image.AllocateScalars(VTK_FLOAT, 1);
  std::fill_n(static_cast<float*>(image.GetScalarPointer()), image.GetNumberOfPoints(), outside);
  for (int row = 0; row < n_rows * n_layers; ++row) {
    std::ranges::transform(
        values.segment(Index{row} * n_columns, n_columns),
        static_cast<float*>(image.GetScalarPointer(1, row % n_rows + 1, row / n_rows + rim)),
        [&](double value) {
          return std::isnan(value) ? outside : static_cast<float>(value - level);
        });
  }
}

template <class Filter>
Mesh level_set_by(const Raster& raster, const Vector& values, double level, int dimension) {
  const vtkNew<vtkImageData> image;
  fill_image(*image, raster, values, level);
  const vtkNew<Filter> filter;
  filter->SetInputData(image);
  filter->SetValue(0, 0);
  filter->ComputeScalarsOff();
  filter->Update();
  vtkPolyData& result = *filter->GetOutput();
  Mesh mesh{dimension,
            dimension + 1,
            {},
            corners_of(dimension == 1 ? *result.GetLines() : *result.GetPolys())};
  for (vtkIdType point = 0; point < result.GetNumberOfPoints(); ++point) {
    Position place;
    result.GetPoint(point, place.data());
    mesh.vertices.emplace_back(raster.first + raster.step.cwiseProduct(place));
  }
  return mesh;
}

Mesh level_set_of(const Raster& raster, const Vector& values, double level) {
  return raster.counts[2] > 1 ? level_set_by<vtkFlyingEdges3D>(raster, values, level, 2)
                              : level_set_by<vtkFlyingEdges2D>(raster, values, level, 1);
}

std::vector<int> triangles_of(const std::vector<Position>& places) {
  const vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  for (const Position& place : places) {
    points->InsertNextPoint(place.data());
  }
  const vtkNew<vtkPolyData> cloud;
  cloud->SetPoints(points);
  const vtkNew<vtkDelaunay2D> filter;
  filter->SetInputData(cloud);
  filter->Update();
  return corners_of(*filter->GetOutput()->GetPolys());
}

}  // namespace

extern "C" const ContoursPlugIn ohmlens_plug_in{level_set_of, triangles_of};

}  // namespace ohmlens
