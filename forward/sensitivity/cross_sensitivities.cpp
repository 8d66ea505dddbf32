#include "ohmlens/forward/sensitivity/cross_sensitivities.h"

#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/sensitivity/patch_products.h"

namespace ohmlens {
namespace {

/// Row i of `sums` gets -sum_k w_k z_i' A_kp U.
OHMLENS_SIMD_KERNEL void cross(const Discretization& patches, Index p, const Fields& receivers,
                               const Fields& sources, Block& product, Block& sums) {
  sums.matrix().setZero();
  for (Index k = 0; k < patches.n_wavenumbers(); ++k) {
    for (int row = patches.first_row[p]; row < patches.first_row[p + 1]; ++row) {
      patch_row_times(patches, k, row, -patches.weights[k], sources[k], product.row(0));
      const double* z = receivers[k].row(patches.row_unknown[row]);
      for (Index i = 0; i < receivers[k].columns(); ++i) {
        for (Index lane = 0; lane < product.padded_columns() / n_lanes; ++lane) {
          as_lanes(sums.row(i))[lane] += z[i] * as_lanes(product.row(0))[lane];
        }
      }
    }
  }
}

}  // namespace

CompactMatrix cross_sensitivities(const Discretization& patches, const Fields& receivers,
                                  const Fields& sources) {
  const Index n_receivers = receivers[0].columns();
  const Index n_sources = sources[0].columns();
  CompactMatrix::Storage jacobian(n_receivers * n_sources, patches.n_parameters());
  parallel_ranges(jacobian.cols(), 32, [&](Index begin, Index end) {
    Block product(1, n_sources);
    Block sums(n_receivers, n_sources);
    Eigen::MatrixXf columns(jacobian.rows(), end - begin);
    for (Index p = begin; p < end; ++p) {
      cross(patches, p, receivers, sources, product, sums);
      columns.col(p - begin).reshaped(n_receivers, n_sources) = sums.matrix().cast<float>();
    }
    jacobian.middleCols(begin, end - begin) = columns;
  });
  return CompactMatrix(patches.interface.ranks.summed(std::move(jacobian)));
}

}  // namespace ohmlens
