#pragma once

#include "ohmlens/forward/elements/discretization.h"
#include "ohmlens/forward/linear/block.h"
#include "ohmlens/survey/protocol.h"

namespace ohmlens {

// With the electrode fields U_k, S_p = -sum_k w_k U_k' A_kp U_k holds the derivative of every
// pole-pole potential by parameter p, and a reading's derivative is a few of its entries. S_p is
// symmetric, and only the tiles that some reading needs are formed.

struct Tiling {
  std::vector<std::array<int, 2>> corners;                // first row and column of each tile
  Eigen::SparseMatrix<double, Eigen::RowMajor> readings;  // readings x entries of all tiles
};

/// For the fields of `sources`, which are unit currents.
Tiling tiling_of(const Protocol& protocol, const SparseMatrix& sources);

/// The Jacobian's columns for some parameters.
Matrix form_columns(const Discretization& patches, std::span<const int> parameters,
                    const Fields& fields, const Tiling& tiling);

/// The same for one run of BlockJacobian::run_length parameters.
Matrix form_run(const Discretization& patches, Index run, const Fields& fields,
                const Tiling& tiling);

}  // namespace ohmlens
