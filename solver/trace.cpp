#include "ohmlens/solver/trace.h"

#include <boost/math/special_functions/gamma.hpp>

#include <cmath>
#include <numbers>

#include "ohmlens/base/dense.h"
#include "ohmlens/solver/loop.h"

namespace ohmlens {
namespace {

double mean_quadratic_form(const Matrix& vectors, const Matrix& images) {
  return vectors.cwiseProduct(images).sum() / vectors.cols();
}

Matrix sign_matrix(Index rows, Index columns, Random& random) {
  return sign_vector(rows * columns, random).reshaped(rows, columns);
}

double hutch_plus_plus(const BlockMap& apply, Index d, Index n_products, Random& random) {
  const Index k = n_products / 3;
  const Matrix q = orthonormal_columns(apply(normal_matrix(d, k, random)));
  const Matrix probes = probes_outside(q, n_products - 2 * k, random);
  return q.cwiseProduct(apply(q)).sum() + probes.cwiseProduct(apply(probes)).sum();
}

/// With AW = QR, leaving out column i takes the direction Q s_i out of the range, where s_i is
/// column i of R^-T, normalized. So all k estimates share the products AW and AQ.
double xtrace(const BlockMap& apply, Index d, Index n_products, Random& random) {
  const Index k = n_products / 2;
  const Matrix w = normal_matrix(d, k, random);
  const Matrix aw = apply(w);
  const Matrix q = orthonormal_columns(aw);
  const Matrix aq = apply(q);
  Matrix r = (q.transpose() * aw).triangularView<Eigen::Upper>();
  r.diagonal().array() += 1e-14 * r.norm() + 1e-100;  // A may have a lower rank than k
  const Matrix s = solve_square(r.transpose(), Matrix::Identity(k, k)).colwise().normalized();
  Matrix inside = q.transpose() * w;
  const Vector along = s.cwiseProduct(inside).colwise().sum();
  inside -= s * along.asDiagonal();
  const Matrix core = q.transpose() * aq;
  return core.trace() - mean_quadratic_form(s, core * s) +
         mean_quadratic_form(w - q * inside, aw - aq * inside);
}

/// The least size from `first` on at which `suffices` holds, as it then does for all larger ones.
Index least_size(Index first, const std::function<bool(Index)>& suffices) {
  Index low = first - 1;
  Index high = first;
  for (; !suffices(high); high *= 2) {
    low = high;
  }
  while (high - low > 1) {
    const Index middle = (low + high) / 2;
    (suffices(middle) ? high : low) = middle;
  }
  return high;
}

void validate(const TraceGuarantee& guarantee) {
  require(guarantee.epsilon >= 1e-4 && guarantee.epsilon < 1 && guarantee.delta >= 1e-15 &&
              guarantee.delta < 1,
          "a sample size", "an epsilon from 1e-4 and a delta from 1e-15, both below 1");
}

}  // namespace

Matrix probes_outside(const Matrix& basis, Index count, Random& random) {
  const Matrix signs = sign_matrix(basis.rows(), count, random) / std::sqrt(count);
  return signs - basis * (basis.transpose() * signs);
}

double estimate_trace(const BlockMap& apply, Index dimension, TraceEstimator estimator,
                      Index n_products, Random& random) {
  using enum TraceEstimator;
  require(n_products >= (estimator == hutch_plus_plus ? 3
                         : estimator == xtrace        ? 2
                                                      : 1),
          "a trace estimate", "at least 1 product, or 2 for XTrace and 3 for Hutch++");
  if (estimator == unit_vectors || n_products >= dimension) {
    const Matrix units = draw_coordinates(dimension, n_products, random).unit_vectors();
    return dimension * mean_quadratic_form(units, apply(units));
  }
  if (estimator == hutchinson || estimator == gaussian) {
    const Matrix vectors =
        (estimator == gaussian ? normal_matrix : sign_matrix)(dimension, n_products, random);
    return mean_quadratic_form(vectors, apply(vectors));
  }
  return (estimator == xtrace ? ohmlens::xtrace : ohmlens::hutch_plus_plus)(apply, dimension,
                                                                            n_products, random);
}

Index loose_sample_size(TraceEstimator estimator, const TraceGuarantee& guarantee, Index dimension,
                        double spread) {
  validate(guarantee);
  const double c =
      std::log((guarantee.side == TraceGuarantee::Side::both ? 2 : 1) / guarantee.delta) /
      std::pow(guarantee.epsilon, 2);
  const double deviation = guarantee.epsilon * std::sqrt(guarantee.delta);  // that Chebyshev allows
  // Beyond rank r, the 2-norm of A is at most tr / (r + 1), and its Frobenius norm tr / (2 sqrt r).
  switch (estimator) {
    case TraceEstimator::hutchinson:
      return std::ceil(6 * c);
    case TraceEstimator::gaussian:
      return std::ceil(8 * c);
    case TraceEstimator::unit_vectors:
      require(dimension > 0, "the sample size of unit vectors",
              "the dimension and the diagonal's spread");
      return std::clamp<Index>(
          std::ceil((dimension + 1) / (1 + (dimension - 1) / (spread * spread * c / 2 + 1e-9))), 1,
          dimension);
    case TraceEstimator::hutch_plus_plus:
      // A sketch of k = 2r + 1 leaves twice the squared tail, so k probes have a variance of tr^2 /
      // (k r).
      return 3 *
             (2 * least_size(
                      1, [&](Index r) { return std::sqrt((2.0 * r + 1) * r) * deviation >= 1; }) +
              1);
    default:
      // The bound of Epperly, Tropp and Webber, for m = 4r + 6 products.
      return 6 + 4 * least_size(1, [&](Index r) {
                   return std::sqrt((4.0 * r + 6) / r) * (2.0 / (r + 1) + std::numbers::e / r) <=
                          deviation;
                 });
  }
}

Index tight_sample_size(const TraceGuarantee& guarantee) {
  validate(guarantee);
  using Side = TraceGuarantee::Side;
  // For rank 1, the estimate over the trace is chi^2_s / s.
  const auto suffices = [&](Index s) {
    const double below = boost::math::gamma_p(s / 2.0, s * (1 - guarantee.epsilon) / 2);
    const double above = boost::math::gamma_q(s / 2.0, s * (1 + guarantee.epsilon) / 2);
    return (guarantee.side == Side::not_above ? 0 : below) +
               (guarantee.side == Side::not_below ? 0 : above) <=
           guarantee.delta;
  };
  return least_size(
      guarantee.side == Side::not_below ? 1 : static_cast<Index>(1 / guarantee.epsilon) + 1,
      suffices);
}

}  // namespace ohmlens
