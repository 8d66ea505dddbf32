#include "ohmlens/forward/division/interface.h"

#include <algorithm>

namespace ohmlens {

Interface::Interface(const Communicator& all, const std::vector<double>& keys, int n_unknowns)
    : ranks(all), n_inner(n_unknowns - static_cast<int>(keys.size())) {
  Matrix counts = Matrix::Zero(ranks.size(), 2);
  counts.row(ranks.rank()) << n_inner, static_cast<double>(keys.size());
  const Eigen::MatrixXi of_ranks = ranks.summed(counts).cast<int>();
  first_inner = of_ranks.col(0).head(ranks.rank()).sum();
  n_inner_in_all = of_ranks.col(0).sum();

  std::vector<double> listed(of_ranks.col(1).sum());
  std::ranges::copy(keys, listed.begin() + of_ranks.col(1).head(ranks.rank()).sum());
  ranks.sum(listed);
  std::vector<double> distinct = listed;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  std::vector<Triplet> uses;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (int i = 0; i < of_ranks(rank, 1); ++i) {
      const auto place = std::ranges::lower_bound(distinct, listed[uses.size()]) - distinct.begin();
      uses.emplace_back(place, rank, 1.0);
      if (rank == ranks.rank()) {
        places.push_back(static_cast<int>(place));
      }
    }
  }
  users = sparse_matrix(std::ssize(distinct), ranks.size(), uses);
}

Block Interface::summed(const Block& own) const {
  Block shared(size(), own.columns());
  shared.matrix()(places, Eigen::all) = own.matrix().bottomRows(std::ssize(places));
  ranks.sum(shared.values());
  return shared;
}

void Interface::hand_back(const Block& shared, Block& own) const {
  own.matrix().bottomRows(std::ssize(places)) = shared.matrix()(places, Eigen::all);
}

}  // namespace ohmlens
