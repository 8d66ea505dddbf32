#include "ohmlens/forward/division/partition.h"

#include <metis.h>

#include <array>
#include <cmath>
#include <new>

#include "ohmlens/forward/groups.h"
#include "ohmlens/forward/linear/symbolic.h"

namespace ohmlens {

std::vector<int> partition_of(const Mesh& mesh, std::vector<int> weights, int n_parts) {
  int n_cells = mesh.n_cells();
  std::vector<int> parts(n_cells);
  if (n_parts == 1) {
    return parts;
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
          std::ceil(std::pow(std::min(weights[cell], weights[other]), face_power))));
    }
    starts.push_back(static_cast<int>(neighbours.size()));
  }
  std::array<int, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  int n_weights = 1;
  int n_cut = 0;
  const std::scoped_lock lock(metis_mutex());
  if (METIS_PartGraphRecursive(&n_cells, &n_weights, starts.data(), neighbours.data(),
                               weights.data(), nullptr, n_fine_faces.data(), &n_parts, nullptr,
                               nullptr, options.data(), &n_cut, parts.data()) != METIS_OK) {
    throw std::bad_alloc();
  }
  return parts;
}

}  // namespace ohmlens
