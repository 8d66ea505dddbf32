#pragma once

#include "ohmlens/study/model.h"

namespace ohmlens {

// Points are in the coordinates of the model's mesh.

inline bool is_open_ground(const Model& model) { return model.site && !model.site->is_closed(); }

/// Straight under or over a point.
Position at_depth(const Site& site, Position point, double depth);

/// For each cell: positive where the readings see it, and negative where they say little.
Vector visibility_of(const Model& model);

/// Of the deepest cell that the readings see; in all of the model if `whole`.
double depth_seen(const Model& model, bool whole = false);

/// A figure goes a little deeper, to show where they fail.
inline double depth_in_view(const Model& model) { return 1.35 * depth_seen(model); }

/// Whether some stand in boreholes that go down through much of what is seen.
bool has_deep_electrodes(const Model& model);

/// Interpolates the values of the cells at fixed depths under some points.
class GroundProbe {
 public:
  GroundProbe(const Model& model, const std::vector<Position>& points, const Vector& depths);

  /// Depths x points; NaN outside the model.
  Matrix operator()(const Vector& values) const;
  /// The same between the logarithms, as suits resistivities.
  Matrix geometric(const Vector& values) const {
    return (*this)(values.array().log()).array().exp();
  }

 private:
  SparseMatrix from_cells_;
  SparseMatrix from_vertices_;
  Index n_depths_;
};

}  // namespace ohmlens
