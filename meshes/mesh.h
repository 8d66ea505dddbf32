#pragma once

#include <functional>
#include <span>
#include <vector>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// Cells of one kind: positively oriented simplices, or axis-parallel boxes with their corners in
/// lexicographic order, x fastest. A 2D mesh lies in the plane z = 0.
struct Mesh {
  int dimension = 2;
  int corners_per_cell = 3;
  std::vector<Position> vertices;
  std::vector<int> corners;  // vertex numbers, cell after cell

  bool is_simplicial() const { return corners_per_cell == dimension + 1; }
  int n_cells() const { return static_cast<int>(corners.size()) / corners_per_cell; }
  std::span<const int> cell(int index) const {
    return std::span(corners).subspan(std::size_t{1} * index * corners_per_cell, corners_per_cell);
  }
  Position centre(int index) const;
  /// Area or volume.
  double size(int index) const;
  /// The lowest and the highest corner of the bounding box.
  std::pair<Position, Position> bounds() const;
};

/// Whether a point lies in it.
using Region = std::function<bool(const Position&)>;

/// A face that two cells share.
struct InnerFace {
  int first;
  int second;
  double size;  // length or area
};

std::vector<InnerFace> inner_faces(const Mesh& mesh);

/// The vertices of each face of the boundary.
std::vector<std::vector<int>> outer_faces(const Mesh& mesh);

bool is_one_piece(const Mesh& mesh);

/// The cells, such that those near each other in the list are near in space.
std::vector<int> in_spatial_order(const Mesh& mesh);

/// The shortest side of its bounding box.
double least_extent(const Mesh& mesh);

/// The given cells, in that order, with only their own vertices.
Mesh submesh(const Mesh& mesh, const std::vector<int>& cells);

Vector at_cell_centres(const Mesh& mesh, const std::function<double(const Position&)>& function);

}  // namespace ohmlens
