#include "ohmlens/solver/matrix_inversion.h"

#include <cmath>

#include "ohmlens/base/dense.h"
#include "ohmlens/solver/lanczos.h"
#include "ohmlens/solver/loop.h"

namespace ohmlens {
namespace {

/// One step on the state: B, or M = B^-1, or the factor L.
using Step = std::function<void(Matrix& state, Random& random)>;

void update_by(void (*update)(Matrix&, const Secant&), Matrix& inverse, const Matrix& h,
               const Matrix& s) {
  if (const std::optional<Secant> secant = make_secant(s, h * s)) {
    update(inverse, *secant);
  }
}

/// Gower, Hanzely, Richtarik and Stich.
Step accelerated_step(const Matrix& h, const InversionOptions& options, Index size,
                      Random& generator) {
  const Index d = h.rows();
  const auto lowest = [&] {
    return lowest_eigenpair([&](const Vector& v) -> Vector { return h * v; }, d, 1e-10 * h.trace(),
                            d, generator)
        .value;
  };
  const double nu =
      options.nu > 0 ? options.nu : std::max(1.0, h.trace() / (size * h.diagonal().minCoeff()));
  const double mu = options.mu > 0 ? options.mu : std::min(1 / nu, size * lowest() / h.trace());
  const double beta = 1 - std::sqrt(mu / nu);
  const double gamma = 1 / std::sqrt(mu * nu);
  const double alpha = 1 / (1 + gamma * nu);
  return [=, &h, v = Matrix()](Matrix& b, Random& random) mutable {
    v = v.size() > 0 ? v : b;
    const Matrix w = b = alpha * v + (1 - alpha) * b;
    update_by(bfgs_update, b, h,
              Coordinates{d, draw_by_importance(h.diagonal(), size, random).ids}.unit_vectors());
    v = beta * v + (1 - beta) * w - gamma * (w - b);
  };
}

Step step_of(const Matrix& h, const InversionOptions& options, Sketcher& sketcher,
             Random& generator) {
  if (options.update == InverseUpdate::accelerated_rbfgs) {
    return accelerated_step(h, options, sketcher.size(), generator);
  }
  return [&](Matrix& state, Random& random) {
    const Matrix s = sketcher.draw(random);
    switch (options.update) {
      case InverseUpdate::adaptive_rbfgs:
        return adaptive_bfgs_update(state, h, s);
      case InverseUpdate::dfp:
        return update_by(dfp_update, state, h, s);
      case InverseUpdate::psb:
        return psb_update(state, s, h * s);
      case InverseUpdate::good_broyden:
        return good_broyden_update(state, s, h * s);
      case InverseUpdate::bad_broyden:
        return bad_broyden_update(state, s, h * s);
      default:
        return update_by(bfgs_update, state, h, s);
    }
  };
}

Matrix power_of(const Matrix& positive_definite, double exponent) {
  const auto [values, vectors] = spectrum_of(positive_definite);
  return vectors * values.array().pow(exponent).matrix().asDiagonal() * vectors.transpose();
}

/// S (S'S)^-1.
Matrix dual_columns(const Matrix& s) {
  return solve_square(s.transpose() * s, s.transpose()).transpose();
}

}  // namespace

void good_broyden_update(Matrix& estimate, const Matrix& s, const Matrix& y) {
  estimate += (y - estimate * s) * dual_columns(s).transpose();
}

void psb_update(Matrix& estimate, const Matrix& s, const Matrix& y) {
  const Matrix t = dual_columns(s);
  const Matrix e = y - estimate * s;
  const Matrix half = (e - t * (s.transpose() * e) / 2) * t.transpose();
  estimate += half + half.transpose();
}

void adaptive_bfgs_update(Matrix& factor, const Matrix& h, const Matrix& z) {
  const Matrix s = factor * z;
  const Matrix y = h * s;
  const Matrix r = power_of(s.transpose() * y, -0.5);
  factor +=
      s * r * (power_of(z.transpose() * z, -0.5) * z.transpose() - r * (y.transpose() * factor));
}

Inversion invert_matrix(const Matrix& h, const InversionOptions& options) {
  const Index d = h.rows();
  const std::string name = "matrix inversion";
  const bool is_broyden =
      options.update == InverseUpdate::good_broyden || options.update == InverseUpdate::bad_broyden;
  const bool keeps_h =
      options.update == InverseUpdate::good_broyden || options.update == InverseUpdate::psb;
  const bool keeps_factor = options.update == InverseUpdate::adaptive_rbfgs;
  require(d > 0 && h.cols() == d && h.allFinite(), name, "a square matrix of finite numbers");
  require(is_broyden || h.isApprox(h.transpose()), name,
          "a symmetric matrix, or one of Broyden's updates");
  require(is_broyden || keeps_h || h.diagonal().minCoeff() > 0, name,
          "a positive definite matrix for this update");
  require(options.start.size() == 0 || (options.start.rows() == d && options.start.cols() == d),
          name, "a start of the matrix's size");
  require_square_matrices(5, d, name);

  const Matrix identity = Matrix::Identity(d, d);
  Matrix state = options.start.size() > 0 ? options.start : identity * (std::sqrt(d) / h.norm());
  if (keeps_h || keeps_factor) {
    const bool is_scalar = options.start.size() == 0;
    state = is_scalar ? identity * std::pow(state(0, 0), keeps_h ? -1 : 0.5)
            : keeps_h ? solve_square(state, identity)
                      : power_of(state, 0.5);
  }
  const auto inverse_times = [&](const Matrix& columns) -> Matrix {
    return keeps_h        ? solve_square(state, columns)
           : keeps_factor ? Matrix(state * (state.transpose() * columns))
                          : state * columns;
  };
  Random random(options.seed);
  const Matrix probes = normal_matrix(d, 10, random);
  const auto residual = [&] { return (probes - h * inverse_times(probes)).norm(); };
  const double first = std::max(residual(), 1e-6 * probes.norm());  // a start may be exact

  Sketcher sketcher(options.sketch, d, options.sketch_size);
  const Step step = step_of(h, options, sketcher, random);
  const int period = (d + sketcher.size() - 1) / sketcher.size();
  Inversion result{{}, StopReason::max_iterations, 0, residual() / first};
  while (result.residual > options.tolerance && result.iterations < options.max_iterations) {
    Matrix last_good = state;
    const int count = std::min(period, options.max_iterations - result.iterations);
    for (int i = 0; i < count; ++i) {
      step(state, random);
    }
    const double reached = residual() / first;
    if (!std::isfinite(reached)) {
      state = std::move(last_good);
      result.reason = StopReason::not_finite;
      break;
    }
    result.iterations += count;
    result.residual = reached;
  }
  result.reason = result.residual <= options.tolerance ? StopReason::converged : result.reason;
  result.inverse = inverse_times(identity);
  return result;
}

}  // namespace ohmlens
