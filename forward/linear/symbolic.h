#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "ohmlens/forward/linear/panels.h"

namespace ohmlens {

// What CHOLMOD finds out from a pattern alone.

/// METIS draws from the one random generator of the C library, so its callers take turns.
std::mutex& metis_mutex();

/// The new number of each unknown in an order that keeps the Cholesky factor sparse. `lower` is the
/// lower triangle of a symmetric pattern.
std::vector<int> fill_reducing_numbers(const SparseMatrix& lower);

/// The same for finite elements, given the unknowns of each cell as a column that starts with
/// those of its corners. Only the far smaller graph of the corners is dissected, and every other
/// unknown goes just before the first corner of its edge, face or cell.
std::vector<int> fill_reducing_numbers(const Eigen::MatrixXi& cells, int n_corners, int n_unknowns);

struct FactorPattern {
  double n_entries;
  std::optional<Panels> panels;  // none beyond CHOLMOD's 32-bit indices
};

/// Of the Cholesky factor, with the unknowns eliminated as numbered, but for the last
/// `n_remaining`.
FactorPattern factor_pattern(const SparseMatrix& lower, int n_remaining = 0);

/// The same for a matrix that couples all the rows of each column of `cliques`.
Panels panels_of_cliques(const SparseMatrix& cliques);

}  // namespace ohmlens
