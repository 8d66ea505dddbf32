#include <algorithm>

#include "ohmlens/meshes/gmsh.h"
#include "ohmlens/meshes/site_domain.h"

namespace ohmlens {

ParameterCells volume_cells(const MeshRequest& request) {
  constexpr Grading near{0.45, 0.22};  // the edges of Gmsh's tetrahedra come out 1.4 times as long
  constexpr double far_slope = 0.8;
  constexpr double reach_in_diameters = 15;
  const Site& site = request.site;
  Eigen::AlignedBox3d model = site.bounds();
  model.min() -= Position(request.margin, request.margin, request.depth);
  model.max() += Position(request.margin, request.margin, 0);
  GroundBlock block;
  block.height_at = [&](const Position& point) { return site.depth_of(point) + point.z(); };
  double reach = reach_in_diameters * model.diagonal().norm();
  const double spacing = request.cloud.typical_spacing();
  // A second electrode in the same small cell needs no vertex of its own.
  for (const Position& place : request.cloud.places_apart(0.1)) {
    const bool is_buried = site.depth_of(place) > 1e-3 * spacing;
    (is_buried ? block.buried : block.on_surface).push_back(place);
    reach = std::max(reach, 4 * place.norm());
  }
  for (const auto& [x, y] :
       {std::pair(1, 1), {1, -1}, {-1, 1}, {-1, -1}}) {  // a steep slope needs depth
    block.box.extend(
        Position(x * reach, y * reach,
                 -reach - 2 * std::abs(block.height_at(Position(x * reach, y * reach, 0)))));
  }
  block.box.extend(Position(0, 0, 0));
  block.edge_length = [&](const Position& point) {
    const double length = request.cloud.edge_length(point, near);
    const double beyond = std::min(model.exteriorDistance(point), length / near.slope);
    return std::min(request.cell_size * length + (far_slope - near.slope) * beyond, reach);
  };
  return {tetrahedralize(block)};
}

}  // namespace ohmlens
