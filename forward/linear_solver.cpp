#include "ohmlens/forward/linear_solver.h"

#include <algorithm>

#include "ohmlens/base/memory.h"
#include "ohmlens/base/parallel.h"

namespace ohmlens {

Block::Block(Index rows, Index columns)
    : values_(rows, (columns + alignment - 1) / alignment * alignment), columns_(columns) {
  prefer_huge_pages(values_);
  constexpr Index entries_per_task = Index{1} << 19;
  parallel_ranges(values_.size(), entries_per_task, [&](Index begin, Index end) {
    std::fill(values_.data() + begin, values_.data() + end, 0.0);
  });
}

Matrix LinearSolver::electrode_potentials(const SparseMatrix& electrodes,
                                          const SparseMatrix& currents) const {
  return read_in_blocks(electrodes, currents, [&](Block& block) { solve_in_place(block); });
}

Matrix LinearSolver::read_in_blocks(const SparseMatrix& electrodes, const SparseMatrix& currents,
                                    const std::function<void(Block&)>& solve) {
  constexpr Index sources_per_block = 128;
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
