#include "ohmlens/forward/linear/inverse_form.h"

#include <algorithm>

#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/linear/sweeps.h"

namespace ohmlens {
namespace {

constexpr Index loads_per_strip = 32;

/// Some neighbouring columns of Y, without their rows of zeros.
struct Strip {
  /// Rows that follow each other in Y too.
  struct Stretch {
    int begin;  // in Y
    int end;
    int own;  // the row of the block where it starts
  };

  Strip() = default;
  Strip(const Panels& panels, const Vector& factor, const SparseMatrix& loads) {
    const PrunedLoads pruned(panels, loads);
    block = Block(pruned.loads.rows(), loads.cols());
    block.matrix() += pruned.loads;
    sweep(pruned.panels, factor, Sweep::down, block);
    for (const Panel& panel : panels.eliminated()) {
      if (const int own = pruned.numbers[panel.first]; own >= 0) {
        if (stretches.empty() || stretches.back().end != panel.first) {
          stretches.push_back({panel.first, panel.first, own});
        }
        stretches.back().end += panel.width;
      }
    }
  }

  Matrix transpose_times(const Strip& other) const {
    Matrix product = Matrix::Zero(block.columns(), other.block.columns());
    auto one = stretches.begin();
    auto two = other.stretches.begin();
    while (one != stretches.end() && two != other.stretches.end()) {
      const int begin = std::max(one->begin, two->begin);
      if (const int count = std::min(one->end, two->end) - begin; count > 0) {
        product.noalias() +=
            block.matrix().middleRows(one->own + begin - one->begin, count).transpose() *
            other.block.matrix().middleRows(two->own + begin - two->begin, count);
      }
      ++(one->end < two->end ? one : two);
    }
    return product;
  }

  Block block;
  std::vector<Stretch> stretches;
};

}  // namespace

PrunedLoads::PrunedLoads(const Panels& all, const SparseMatrix& original)
    : panels(all.pruned({original.innerIndexPtr(), static_cast<std::size_t>(original.nonZeros())},
                        numbers)),
      loads(original) {
  for (int& unknown : std::span(loads.innerIndexPtr(), loads.nonZeros())) {
    unknown = numbers[unknown];
  }
  loads.conservativeResize(panels.n_columns(), original.cols());
}

InverseForm::InverseForm(const Panels& panels, const Vector& factor, const SparseMatrix& loads)
    : form(loads.cols(), loads.cols()),
      remainder(panels.remaining().empty() ? 0 : panels.n_columns() - panels.remaining()[0].first,
                loads.cols()) {
  std::vector<int> order = first_numbers(loads.cols());
  std::ranges::stable_sort(
      order, {}, [&](int column) { return SparseMatrix::InnerIterator(loads, column).index(); });
  const auto columns_of = [&](Index strip) {
    const Index first = strip * loads_per_strip;
    return std::span(order).subspan(first, std::min(Index{loads_per_strip}, loads.cols() - first));
  };
  std::vector<Strip> strips((loads.cols() + loads_per_strip - 1) / loads_per_strip);
  parallel_for(std::ssize(strips), [&](Index i) {
    strips[i] = Strip(panels, factor, loads * selection(loads.cols(), columns_of(i)));
    remainder(Eigen::all, columns_of(i)) = strips[i].block.matrix().bottomRows(remainder.rows());
  });
  parallel_for(std::ssize(strips), [&](Index i) {
    for (Index j = 0; j <= i; ++j) {
      const Matrix product = strips[i].transpose_times(strips[j]);
      form(columns_of(i), columns_of(j)) = product;
      form(columns_of(j), columns_of(i)) = product.transpose();
    }
  });
}

}  // namespace ohmlens
