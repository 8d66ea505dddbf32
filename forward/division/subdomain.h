#pragma once

#include "ohmlens/forward/communicator.h"
#include "ohmlens/meshes/domain.h"

namespace ohmlens {

/// The cells of a forward mesh that one rank discretizes. A parameter cell is never cut.
struct Subdomain {
  Communicator ranks;
  /// Its own in rising order, and then the other ranks' that touch them.
  std::vector<int> cells;
  std::vector<int> owners;  // of each of those
  int n_own = 0;

  std::span<const int> own_cells() const { return std::span(cells).first(n_own); }
  /// Among `cells`; -1 unless it is its own.
  int place_of(int cell) const;
};

/// The ranks get equally many cells.
Subdomain subdomain_of(const Domain& domain, const Communicator& ranks = {});
/// With a given rank for each parameter cell.
Subdomain subdomain_of(const Domain& domain, const Communicator& ranks,
                       const std::vector<int>& owners);

/// A subdomain's unknowns in an order of elimination, with those last that other ranks have too.
struct Numbering {
  std::vector<int> numbers;  // -1 for those of other ranks alone
  int n_unknowns = 0;
  /// Of the shared ones: rising whole numbers, which are the same on every rank.
  std::vector<double> shared_keys;
};

/// Above all of `shared_keys`, and exact in a double.
inline constexpr double first_spare_key = 15 * 0x1p49;

/// From the unknowns of each of its cells, as a column that starts with those of the corners.
Numbering numbering_of(const Subdomain& subdomain, const Eigen::MatrixXi& unknowns, int n_corners,
                       int n_unknowns);

}  // namespace ohmlens
