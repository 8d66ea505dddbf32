#pragma once

#include "ohmlens/forward/communicator.h"
#include "ohmlens/forward/linear/block.h"

namespace ohmlens {

/// The unknowns that several ranks have. They are the last of each rank's own. There a matrix or a
/// load is the sum of the ranks' parts, and a solution is the same on all.
struct Interface {
  Interface() = default;
  /// From the rising keys of this rank's shared unknowns, and its count of all.
  Interface(const Communicator& all, const std::vector<double>& keys, int n_unknowns);

  Communicator ranks;
  SparseMatrix users;       // the pattern of shared unknowns x ranks
  std::vector<int> places;  // of this rank's among them, rising
  // The whole problem numbers the inner unknowns rank by rank, and then the shared ones.
  int first_inner = 0;
  int n_inner = 0;
  int n_inner_in_all = 0;

  int size() const { return static_cast<int>(users.rows()); }
  /// In the whole problem.
  int number_of(int unknown) const {
    return unknown < n_inner ? first_inner + unknown : n_inner_in_all + places[unknown - n_inner];
  }
  /// The sum over the ranks of their last rows.
  Block summed(const Block& own) const;
  /// Sets the last rows.
  void hand_back(const Block& shared, Block& own) const;
};

}  // namespace ohmlens
