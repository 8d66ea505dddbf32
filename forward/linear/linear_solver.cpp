#include "ohmlens/forward/linear/linear_solver.h"

#include <algorithm>
#include <stdexcept>

#include "ohmlens/forward/linear/device_block.h"

namespace ohmlens {

void LinearSolver::solve(DeviceBlock& block) const {
  counts_.solves += block.columns;
  solve_on_device(block);
}

void LinearSolver::solve_on_device(DeviceBlock& /*block*/) const {
  throw std::logic_error("this solver is not on a device");
}

Matrix LinearSolver::potentials(const SparseMatrix& electrodes,
                                const SparseMatrix& currents) const {
  return read_in_blocks(electrodes, currents, [&](Block& block) { solve(block); });
}

Matrix LinearSolver::read_in_blocks(const SparseMatrix& electrodes, const SparseMatrix& currents,
                                    const std::function<void(Block&)>& solve) {
  Matrix potentials(electrodes.cols(), currents.cols());
  for (Index first = 0; first < currents.cols(); first += sources_per_block) {
    Block block(electrodes.rows(), std::min(sources_per_block, currents.cols() - first));
    block.matrix() += SparseMatrix(electrodes * currents.middleCols(first, block.columns()));
    solve(block);
    potentials.middleCols(first, block.columns()) =
        RowMatrix(electrodes.transpose() * block.matrix());
  }
  return potentials;
}

}  // namespace ohmlens
