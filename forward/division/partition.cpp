#include "ohmlens/forward/division/partition.h"

#include <metis.h>

#include <array>
#include <bit>
#include <cmath>
#include <new>

#include "ohmlens/forward/groups.h"
#include "ohmlens/forward/linear/symbolic.h"

namespace ohmlens {

namespace {

/// Each part costs every reading a row of the compressed Jacobian, so they are few.
int usual_part_count(int n_cells) {
  return std::max(4,
                  static_cast<int>(std::bit_floor(static_cast<unsigned>(std::sqrt(n_cells) / 16))));
}

}  // namespace

Partition::Partition(const Domain& domain, int n_ranks)
    : n_parts(std::max(n_ranks, usual_part_count(domain.parameter_mesh.n_cells()))),
      parts(domain.parameter_mesh.n_cells()) {
  const Mesh& mesh = domain.parameter_mesh;
  int n_cells = mesh.n_cells();
  Eigen::Matrix2Xi weights = Eigen::Vector2i(0, 1).replicate(1, n_cells);
  for (const int cell : domain.parameter_of_cell) {
    ++weights(0, cell);
  }
  std::vector<int> sides;  // the two cells of each face in turn
  for (const InnerFace& face : inner_faces(mesh)) {
    sides.insert(sides.end(), {face.first, face.second});
  }
  const Groups sides_by_cell(sides, n_cells);
  const double face_power = (mesh.dimension - 1.0) / mesh.dimension;
  std::vector<int> starts{0};
  std::vector<int> neighbours;
  std::vector<int> n_fine_faces;
  for (int cell = 0; cell < n_cells; ++cell) {
    for (const int side : sides_by_cell.of(cell, cell + 1)) {
      const int other = neighbours.emplace_back(sides[side ^ 1]);
      n_fine_faces.push_back(static_cast<int>(
          std::ceil(std::pow(std::min(weights(0, cell), weights(0, other)), face_power))));
    }
    starts.push_back(static_cast<int>(neighbours.size()));
  }
  std::array<int, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  int n_weights = 2;
  int n_cut = 0;
  const std::scoped_lock lock(metis_mutex());
  if (METIS_PartGraphRecursive(&n_cells, &n_weights, starts.data(), neighbours.data(),
                               weights.data(), nullptr, n_fine_faces.data(), &n_parts, nullptr,
                               nullptr, options.data(), &n_cut, parts.data()) != METIS_OK) {
    throw std::bad_alloc();
  }
  owners = parts;
  for (int& owner : owners) {
    owner = owner * n_ranks / n_parts;
  }
}

}  // namespace ohmlens
