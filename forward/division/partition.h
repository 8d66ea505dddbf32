#pragma once

#include "ohmlens/meshes/mesh.h"

namespace ohmlens {

/// The part of each cell, by METIS's recursive bisection. Parts have equal weight and few faces in
/// common, and each half of their numbers is one side of a cut. A cell's weight is the number of
/// finer cells in it.
std::vector<int> partition_of(const Mesh& mesh, std::vector<int> weights, int n_parts);

}  // namespace ohmlens
