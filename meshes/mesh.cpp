#include "ohmlens/meshes/mesh.h"

#include <Eigen/Geometry>
#include <boost/container/static_vector.hpp>
#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <array>

namespace ohmlens {
namespace {

/// The length, area or volume of a simplex or an axis-parallel box of the given dimension.
double measure(const Mesh& mesh, std::span<const int> corners, int dimension) {
  const auto edge = [&](int corner) -> Position {
    return mesh.vertices[corners[corner]] - mesh.vertices[corners[0]];
  };
  if (dimension == 1) {
    return edge(1).norm();
  }
  const Position normal = edge(1).cross(edge(2));
  if (dimension == 2) {
    return normal.norm() / (mesh.is_simplicial() ? 2 : 1);
  }
  return std::abs(mesh.is_simplicial() ? normal.dot(edge(3)) / 6 : normal.dot(edge(4)));
}

/// A simplex's face leaves out one corner; a box's fixes one bit of the corner's number.
auto face_corners(const Mesh& mesh, int cell, int face) {
  boost::container::static_vector<int, 4> corners;
  for (int corner = 0; corner < mesh.corners_per_cell; ++corner) {
    if (mesh.is_simplicial() ? corner != face : (corner >> (face / 2) & 1) == face % 2) {
      corners.push_back(mesh.cell(cell)[corner]);
    }
  }
  return corners;
}

struct Side {
  std::array<int, 4> key;
  int cell;
  int face;
};

/// The faces of all cells, with equal ones next to each other.
std::vector<Side> sorted_sides(const Mesh& mesh) {
  const int faces_per_cell = mesh.is_simplicial() ? mesh.dimension + 1 : 2 * mesh.dimension;
  std::vector<Side> sides;
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    for (int face = 0; face < faces_per_cell; ++face) {
      Side side{{-1, -1, -1, -1}, cell, face};
      std::ranges::partial_sort_copy(face_corners(mesh, cell, face), side.key);
      sides.push_back(side);
    }
  }
  std::ranges::stable_sort(sides, {}, &Side::key);
  return sides;
}

}  // namespace

Position Mesh::centre(int index) const {
  Position sum = Position::Zero();
  for (const int vertex : cell(index)) {
    sum += vertices[vertex];
  }
  return sum / corners_per_cell;
}

double Mesh::size(int index) const { return measure(*this, cell(index), dimension); }

std::pair<Position, Position> Mesh::bounds() const {
  Eigen::AlignedBox3d box;
  for (const Position& vertex : vertices) {
    box.extend(vertex);
  }
  return {box.min(), box.max()};
}

std::vector<InnerFace> inner_faces(const Mesh& mesh) {
  const std::vector<Side> sides = sorted_sides(mesh);
  std::vector<InnerFace> faces;
  for (std::size_t i = 1; i < sides.size(); ++i) {
    if (sides[i].key == sides[i - 1].key) {
      const auto corners = face_corners(mesh, sides[i].cell, sides[i].face);
      faces.push_back({sides[i - 1].cell, sides[i].cell,
                       measure(mesh, {corners.data(), corners.size()}, mesh.dimension - 1)});
    }
  }
  return faces;
}

std::vector<std::vector<int>> outer_faces(const Mesh& mesh) {
  const std::vector<Side> sides = sorted_sides(mesh);
  std::vector<std::vector<int>> faces;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (i + 1 < sides.size() && sides[i].key == sides[i + 1].key) {
      ++i;
    } else {
      faces.emplace_back(std::from_range, face_corners(mesh, sides[i].cell, sides[i].face));
    }
  }
  return faces;
}

bool is_one_piece(const Mesh& mesh) {
  boost::disjoint_sets_with_storage<> pieces(mesh.n_cells());
  for (const InnerFace& face : inner_faces(mesh)) {
    pieces.union_set(face.first, face.second);
  }
  const std::vector<int> cells = first_numbers(mesh.n_cells());
  return pieces.count_sets(cells.begin(), cells.end()) == 1;
}

std::vector<int> in_spatial_order(const Mesh& mesh) {
  std::vector<int> cells = first_numbers(mesh.n_cells());
  std::vector<Position> centres(cells.size());
  std::ranges::transform(cells, centres.begin(), [&](int cell) { return mesh.centre(cell); });
  // Halves each list across the axis of its widest middle half, which far cells do not sway.
  const std::function<void(std::span<int>)> halve = [&](std::span<int> part) {
    if (part.size() <= 4) {
      std::ranges::sort(part);
      return;
    }
    const auto select = [&](int axis, std::size_t place) {
      std::ranges::nth_element(part, part.begin() + place, {},
                               [&](int cell) { return std::pair(centres[cell][axis], cell); });
      return centres[part[place]][axis];
    };
    Position widths = Position::Zero();
    for (int axis = 0; axis < mesh.dimension; ++axis) {
      widths[axis] = select(axis, 3 * part.size() / 4);
      widths[axis] -= select(axis, part.size() / 4);
    }
    int widest = 0;
    widths.maxCoeff(&widest);
    select(widest, part.size() / 2);
    halve(part.first(part.size() / 2));
    halve(part.subspan(part.size() / 2));
  };
  halve(cells);
  return cells;
}

double least_extent(const Mesh& mesh) {
  const auto [low, high] = mesh.bounds();
  const Position extent = high - low;
  return std::min({extent.x(), extent.y(), extent[mesh.dimension - 1]});
}

Mesh submesh(const Mesh& mesh, const std::vector<int>& cells) {
  Mesh part{mesh.dimension, mesh.corners_per_cell};
  std::vector<int> numbers(mesh.vertices.size(), -1);
  for (const int cell : cells) {
    for (const int vertex : mesh.cell(cell)) {
      if (numbers[vertex] < 0) {
        numbers[vertex] = static_cast<int>(part.vertices.size());
        part.vertices.push_back(mesh.vertices[vertex]);
      }
      part.corners.push_back(numbers[vertex]);
    }
  }
  return part;
}

Vector at_cell_centres(const Mesh& mesh, const std::function<double(const Position&)>& function) {
  Vector values(mesh.n_cells());
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    values[cell] = function(mesh.centre(cell));
  }
  return values;
}

}  // namespace ohmlens
