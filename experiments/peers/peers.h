#pragma once

#include <string>

#include "ohmlens/solver/iterate.h"

namespace ohmlens {

/// Serves an objective to a library that passes x anew with every call.
class PeerObjective {
 public:
  /// `watch` sees the value of every point that is asked about.
  explicit PeerObjective(
      const Objective& objective, std::function<void(double)> watch = [](double) {})
      : objective_(objective), watch_(std::move(watch)) {}

  double value(const Eigen::Ref<const Vector>& x) { return at(x).value(); }
  const Vector& gradient(const Eigen::Ref<const Vector>& x) { return at(x).gradient(); }
  Vector hessian_times(const Eigen::Ref<const Vector>& x, const Vector& v) {
    return at(x).apply(Curvature::hessian, v);
  }

 private:
  Evaluation& at(const Eigen::Ref<const Vector>& x) {
    if (!last_ || last_->x() != x) {
      last_.emplace(objective_, x);
      last_->gradient();  // in the same pass as the value
    }
    watch_(last_->value());
    return *last_->exact();
  }

  const Objective& objective_;
  std::function<void(double)> watch_;
  std::optional<Iterate> last_;
};

/// Trilinos ROL: "lbfgs" or "newton-krylov" with a line search, or "trust-region".
void minimize_with_rol(PeerObjective& objective, Vector& x, const std::string& method,
                       double gradient_tolerance);

/// Starts PETSc and MPI for the rest of the process.
void start_petsc();

/// PETSc TAO: "lmvm", "nls" or "ntr"; the last two also with "-lmvm" for that preconditioner.
void minimize_with_tao(PeerObjective& objective, Vector& x, const std::string& method,
                       double gradient_tolerance);

}  // namespace ohmlens
