#include "ohmlens/study/region.h"

#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/meshes/expression.h"

namespace ohmlens {

Eigen::ArrayX<bool> cells_in(const Model& model, const std::string& region) {
  const auto holds = condition(region, "the region");
  Eigen::ArrayX<bool> is_inside(model.mesh.n_cells());
  for (int cell = 0; cell < model.mesh.n_cells(); ++cell) {
    Position centre = model.centre(cell);
    if (model.site && model.site->profile) {
      centre.x() = model.site->shown_distance(model.mesh.centre(cell).x());
    }
    is_inside[cell] = holds(centre);
  }
  if (!is_inside.any()) {
    throw InputError(
        std::format("no cell of the model lies in the region {:?}; z is the height", region));
  }
  return is_inside;
}

}  // namespace ohmlens
