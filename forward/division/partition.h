#pragma once

#include "ohmlens/meshes/domain.h"

namespace ohmlens {

/// The parameter cells in compact parts, by METIS's recursive bisection. Parts have equally many
/// of those cells and of the forward mesh's, and each half of their numbers is one side of a cut.
/// They are the same for any number of ranks, unless that is larger than their own.
struct Partition {
  Partition(const Domain& domain, int n_ranks);

  int n_parts;
  std::vector<int> parts;   // of each cell
  std::vector<int> owners;  // the rank of each cell
};

}  // namespace ohmlens
