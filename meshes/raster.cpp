#include "ohmlens/meshes/raster.h"

#include <Eigen/Geometry>

#include <algorithm>

#include "ohmlens/meshes/corner_weights.h"

namespace ohmlens {
namespace {

SparseMatrix vertex_means(const Mesh& mesh) {
  Vector counts = Vector::Zero(std::ssize(mesh.vertices));
  std::ranges::for_each(mesh.corners, [&](int vertex) { ++counts[vertex]; });
  std::vector<Triplet> entries;
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    for (const int vertex : mesh.cell(cell)) {
      entries.emplace_back(vertex, cell, 1 / counts[vertex]);
    }
  }
  return sparse_matrix(counts.size(), mesh.n_cells(), entries);
}

}  // namespace

SparseMatrix interpolation_onto(const Raster& raster, const Mesh& mesh) {
  const Eigen::Array3d last =
      Eigen::Map<const Eigen::Array3i>(raster.counts.data()).cast<double>() - 1;
  std::vector<bool> is_placed(raster.size());
  std::vector<Triplet> entries;
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    Eigen::AlignedBox3d box;
    for (const int vertex : mesh.cell(cell)) {
      box.extend(Position((mesh.vertices[vertex] - raster.first).cwiseQuotient(raster.step)));
    }
    const Eigen::Array3i low = box.min().array().ceil().max(0).min(last + 1).cast<int>();
    const Eigen::Array3i counts =
        (box.max().array().floor().min(last).max(-1).cast<int>() - low + 1).max(0);
    const CornerWeights corners(mesh, cell);
    for (int i = 0; i < counts.prod(); ++i) {
      const Eigen::Array3i place = low + Eigen::Array3i(i % counts.x(), i / counts.x() % counts.y(),
                                                        i / counts.x() / counts.y());
      const Index index =
          place.x() + raster.counts[0] * (place.y() + Index{1} * raster.counts[1] * place.z());
      if (const auto weights = corners.at(raster.point(index));
          !is_placed[index] && weights.minCoeff() > -1e-9) {
        is_placed[index] = true;
        for (int corner = 0; corner < mesh.corners_per_cell; ++corner) {
          entries.emplace_back(index, mesh.cell(cell)[corner], weights[corner]);
        }
      }
    }
  }
  return sparse_matrix(raster.size(), std::ssize(mesh.vertices), entries) * vertex_means(mesh);
}

}  // namespace ohmlens
