#include "ohmlens/solver/methods/subspace.h"

#include <cmath>

#include "ohmlens/solver/descent.h"
#include "ohmlens/solver/loop.h"
#include "ohmlens/solver/proximal_model.h"
#include "ohmlens/solver/subproblem.h"

namespace ohmlens {
namespace {

constexpr int max_doublings = 200;

Index checked_size(Index size, Index d, const std::string& method) {
  require(size >= 0, method, "a block size of at least 0");
  size = std::min<Index>(d, size > 0 ? size : std::ceil(std::min(4 * std::sqrt(d), d / 2.0)));
  require_square_matrices(4, size, method);
  return size;
}

/// The minimum of g'h + h'Bh / 2 + (sigma / 3) |h|^3 + r(x + h) - r(x) has the shift sigma |h| that
/// it takes to get it from a quadratic model. Returns x + h.
Vector minimize_with_penalty(const Matrix& b, const Vector& x, const Vector& g,
                             const Penalty& penalty, double sigma) {
  const auto solve = [&](double shift) {
    const Vector roots = (b.diagonal().array() + shift).rsqrt();
    const Matrix shifted = b + shift * Matrix::Identity(b.rows(), b.cols());
    const double bound = (roots.asDiagonal() * shifted * roots.asDiagonal()).norm();
    const ProximalModel model{x,
                              g,
                              [&](const Vector& v) -> Vector { return shifted * v; },
                              penalty,
                              roots.cwiseAbs2() / bound,
                              shifted};
    return model.minimize(1e-6, 1000);
  };
  // |h| falls as the shift grows, so any shift and sigma |h| bracket the root.
  double high = std::sqrt(sigma * (g.norm() + penalty.l1 * std::sqrt(g.size())));
  Vector z = high > 0 ? solve(high) : x;
  for (double low = sigma * (z - x).norm();
       low > 0 && high > 1.001 * low && high - low > 1e-6 * b.diagonal().minCoeff();) {
    const double shift = std::sqrt(low * high);
    z = solve(shift);
    const double wanted = sigma * (z - x).norm();
    low = std::max(low, std::min(shift, wanted));
    high = std::min(high, std::max(shift, wanted));
  }
  return z;
}

Summary cubic_on_blocks(const std::string& name, Curvature curvature, const Objective& objective,
                        Vector& x, const BlockCubicOptions& options, const Controls& controls) {
  require_curvature(objective, curvature, name);
  require(options.block.first_c > 0, name, "a positive first C");
  const Index size = checked_size(options.block.sketch_size, x.size(), name);
  Random random(controls.seed);
  double c = options.block.first_c;
  const auto step = [&](const Iterate& current) -> Iterate {
    const Coordinates block = draw_coordinates(x.size(), size, random);
    const Vector g = current.gradient()(block.ids);
    const Vector part = current.x()(block.ids);
    const Matrix b = checked_finite(current.exact()->submatrix(curvature, block));
    const Spectrum spectrum = options.penalty.is_zero() ? spectrum_of(b) : Spectrum();
    double change = 0;
    for (int doublings = 0; doublings < max_doublings; ++doublings, c *= 2) {
      Vector moved = current.x();
      moved(block.ids) =
          options.penalty.is_zero()
              ? part + minimize_model(spectrum, g, {.sigma = c / 2}).s
              : minimize_with_penalty(b, part, g, options.penalty.on(block.ids), c / 2);
      const Vector h = moved(block.ids) - part;
      Iterate trial(objective, moved);
      change = change_of_value(current, trial);
      // Near the optimum the cubic term is below rounding, and a bound that is almost met must do.
      const double quadratic = h.dot(b * h) / 2;
      if (std::isfinite(change) && change <= g.dot(h) + quadratic + 1e-3 * std::abs(quadratic) +
                                                 c / 6 * std::pow(h.norm(), 3)) {
        c = std::max(c / 2, 1e-12);
        return trial;
      }
      if (std::isfinite(change) && h.norm() <= 1e-14 * part.norm()) {
        break;
      }
    }
    checked_finite(change);
    c = options.block.first_c;
    return current;
  };
  Method method{step, options.penalty};
  if (!options.penalty.is_zero()) {
    method.residual = ProximalResidual(options.penalty, random, curvature);
  }
  return run_loop(objective, x, controls, method);
}

}  // namespace

Summary rsn(const Objective& objective, Vector& x, const RsnOptions& options,
            const Controls& controls) {
  require_curvature(objective, Curvature::hessian, "rsn");
  const Index d = x.size();
  const Index size = checked_size(options.sketch_size, d, "rsn");
  Random random(controls.seed);
  const auto step = [&](const Iterate& current) {
    const Vector& g = current.gradient();
    Vector direction = Vector::Zero(d);
    if (options.is_gaussian) {
      const Matrix s = normal_matrix(d, size, random);
      const Matrix y = checked_finite(current.exact()->apply_to_columns(Curvature::hessian, s));
      direction = -s * ShiftedCholesky(s.transpose() * y).solve(s.transpose() * g);
    } else {
      const Coordinates block = draw_coordinates(d, size, random);
      direction(block.ids) =
          -ShiftedCholesky(checked_finite(current.exact()->submatrix(Curvature::hessian, block)))
               .solve(g(block.ids));
    }
    return descend(current, direction).value_or(current);  // the next block may do better
  };
  return run_loop(objective, x, controls, {step});
}

Summary sscn(const Objective& objective, Vector& x, const SubspaceCubicOptions& options,
             const Controls& controls) {
  return cubic_on_blocks("sscn", Curvature::hessian, objective, x, {options}, controls);
}

Summary block_cubic_newton(const Objective& objective, Vector& x, const BlockCubicOptions& options,
                           const Controls& controls) {
  return cubic_on_blocks("block-cubic-newton", Curvature::upper_bound, objective, x, options,
                         controls);
}

}  // namespace ohmlens
