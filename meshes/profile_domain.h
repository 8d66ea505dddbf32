#pragma once

#include "ohmlens/meshes/domain.h"
#include "ohmlens/survey/profile.h"

namespace ohmlens {

struct MeshOptions {
  /// Of the parameter region, in metres. Zero derives it from the longest array.
  double depth = 0;
  /// Scales the edges of the parameter cells.
  double cell_size = 1;
  /// Divides the edges of the forward cells.
  double refinement = 1;
};

/// Graded triangles for the vertical section under a profile, in the section's coordinates. The
/// cells at the electrodes resolve a top layer of the given thickness.
Domain profile_domain(const Profile& profile, const Survey& survey, const MeshOptions& options = {},
                      double top_thickness = infinity);

}  // namespace ohmlens
