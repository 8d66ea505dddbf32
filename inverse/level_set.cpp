#include "ohmlens/inverse/level_set.h"

#include <cmath>

#include "ohmlens/inverse/outliers.h"
#include "ohmlens/inverse/regularized_step.h"
#include "ohmlens/solver/line_search.h"

namespace ohmlens {
namespace {

// These were chosen on the simulated phantoms of experiments/ktc_phantoms.py.
constexpr int n_narrowing_steps = 8;
constexpr int n_last_steps = 2;
constexpr double first_width = 1;  // of the passage between phases, in units of the level set
constexpr double last_width = 0.05;
constexpr double width_in_cells = 0.55;
constexpr double step_damping = 0.5;  // Levenberg's, in units of the prior
constexpr double max_level_change = 3;
constexpr int order = 3;  // of the Matern prior's operator

// Standard deviations of what is known beforehand; the last three in log.
constexpr double spread_of_level_set = 2;
constexpr double spread_of_background = 0.1;
constexpr double spread_of_contrasts = 0.3;
constexpr double drift_of_contacts = 0.3;

// The unknowns z: the level set, the changes of any contacts, and these three, counted from the
// end.
enum Scalar { background = 3, resistive = 2, conductive = 1 };

double& at(Vector& z, Scalar scalar) { return z[z.size() - scalar]; }
double at(const Vector& z, Scalar scalar) { return z[z.size() - scalar]; }

/// Holds a field at zero on the boundary: a face without a neighbour is linked to that instead.
Roughness tied_to_boundary(Roughness roughness, const Mesh& mesh) {
  Eigen::ArrayXd weights = Eigen::ArrayXd::Zero(mesh.n_cells());
  Eigen::ArrayXd counts = weights;
  for (const auto& [first, second, weight] : roughness.links) {
    for (const int cell : {first, second}) {
      weights[cell] += weight;
      ++counts[cell];
    }
  }
  roughness.damping.array() += (mesh.dimension + 1 - counts) * weights / counts.max(1);
  return roughness;
}

/// The Gaussian prior of z. The level set has the precision K (M^-1 K)^(order - 1), for the
/// roughness K at the given length and its damping M.
class ShapePrior {
 public:
  ShapePrior(const Mesh& mesh, int n_model_cells, Index n_unknowns, double length,
             bool avoids_boundary)
      : ShapePrior(mesh, n_model_cells, n_unknowns, roughness_of(mesh, length), avoids_boundary) {}

  ShapePrior(const Mesh& mesh, int n_model_cells, Index n_unknowns, const Roughness& plain,
             bool avoids_boundary)
      : masses_(plain.damping),
        operator_(avoids_boundary ? tied_to_boundary(plain, mesh) : plain),
        n_cells_(mesh.n_cells()),
        variances_(Vector::Constant(n_unknowns, std::pow(drift_of_contacts, 2))) {
    variances_.head(n_cells_).setOnes();
    at(variances_, background) = std::pow(spread_of_background, 2);
    at(variances_, resistive) = at(variances_, conductive) = std::pow(spread_of_contrasts, 2);
    const Vector middle = Vector::Unit(n_unknowns, middle_cell(mesh, n_model_cells));
    variances_.head(n_cells_) *=
        std::pow(spread_of_level_set, 2) / middle.dot(covariance_times(middle));
  }

  const Roughness& roughness() const { return operator_.terms(); }

  Vector covariance_times(Vector z) const {
    for (int pass = 0; pass < order; ++pass) {
      z.head(n_cells_) = operator_.solve(pass == 0 ? Vector(z.head(n_cells_))
                                                   : masses_.cwiseProduct(z.head(n_cells_)));
    }
    return z.cwiseProduct(variances_);
  }

  Vector precision_times(Vector z) const {
    for (int pass = 0; pass < order; ++pass) {
      z.head(n_cells_) = operator_.times(pass == 0 ? Vector(z.head(n_cells_))
                                                   : z.head(n_cells_).cwiseQuotient(masses_));
    }
    return z.cwiseQuotient(variances_);
  }

 private:
  static Index middle_cell(const Mesh& mesh, int n_model_cells) {
    const Mesh model = submesh(mesh, first_numbers(n_model_cells));
    const auto [low, high] = model.bounds();
    Index cell = 0;
    at_cell_centres(model, [middle = Position((low + high) / 2)](const Position& point) {
      return (point - middle).norm();
    }).minCoeff(&cell);
    return cell;
  }

  Vector masses_;
  Smoothness operator_;
  Index n_cells_;
  Vector variances_;
};

/// The log conductivities of z, and their derivative. The phases mix by u = (s - 1) / (s + 1) for a
/// contrast s, in which the readings are nearly linear (Maxwell's rule).
struct Phases {
  Phases(const Vector& z, const Eigen::ArrayXd& widths, const Vector& start,
         const LevelSetOptions& options) {
    const Index n = widths.size();
    const auto share = [&](double sign) -> Eigen::ArrayXd {
      return 1 / (1 + (2 * (1 - sign * z.head(n).array()) / widths).min(200).exp());
    };
    const Eigen::ArrayXd below = share(-1);
    const Eigen::ArrayXd above = share(1);
    const double low = std::tanh((std::log(options.resistive) + at(z, resistive)) / 2);
    const double high = std::tanh((std::log(options.conductive) + at(z, conductive)) / 2);
    const Eigen::ArrayXd u = low * below + high * above;
    const Eigen::ArrayXd slope = 2 / (1 - u.square());
    x = start.array() + at(z, background);
    x.head(n).array() += ((1 + u) / (1 - u)).log();
    x.tail(x.size() - n) += z.segment(n, x.size() - n);
    by_own = Vector::Ones(x.size());
    by_own.head(n) = 2 * slope / widths * (high * above * (1 - above) - low * below * (1 - below));
    by_scalars = Matrix::Zero(x.size(), 3);
    by_scalars.col(0).setOnes();
    by_scalars.col(1).head(n) = slope * below * (1 - low * low) / 2;
    by_scalars.col(2).head(n) = slope * above * (1 - high * high) / 2;
  }

  Vector times(const Vector& v) const {
    return by_own.cwiseProduct(v.head(x.size())) + by_scalars * v.tail(3);
  }
  Vector transpose_times(const Vector& w) const {
    Vector product(x.size() + 3);
    product << by_own.cwiseProduct(w), by_scalars.transpose() * w;
    return product;
  }

  Vector x;
  Vector by_own;
  Matrix by_scalars;
};

/// The misfit as a function of z.
class InPhases : public Evaluation {
 public:
  InPhases(MisfitEvaluation& misfit, const Phases& phases)
      : misfit_(misfit), phases_(phases), gradient_(phases.transpose_times(misfit.gradient())) {}

  double value() override { return misfit_.value(); }
  const Vector& gradient() override { return gradient_; }
  Vector apply(Curvature curvature, const Vector& v) override {
    return phases_.transpose_times(misfit_.apply(curvature, phases_.times(v)));
  }

 private:
  MisfitEvaluation& misfit_;
  const Phases& phases_;
  Vector gradient_;
};

/// Never narrower than the level set changes across a cell, or the readings would not feel it move.
Eigen::ArrayXd widths_of(const Vector& z, const Roughness& roughness, double least) {
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(roughness.damping.size());
  Eigen::ArrayXd counts = squares;
  for (const auto& [first, second, weight] : roughness.links) {
    for (const int cell : {first, second}) {
      squares[cell] += std::pow(z[first] - z[second], 2);
      ++counts[cell];
    }
  }
  return (least * least + 2 * std::pow(width_in_cells, 2) * squares / counts.max(1)).sqrt();
}

}  // namespace

Fit level_set_inversion(const Misfit& misfit, const Mesh& mesh, int n_model_cells,
                        const Vector& start, const LevelSetOptions& options,
                        const FitStopping& stopping, const FitObserver& observer) {
  const auto [low, high] = submesh(mesh, first_numbers(n_model_cells)).bounds();
  Vector z = Vector::Zero(start.size() + 3);
  const ShapePrior prior(mesh, n_model_cells, z.size(),
                         options.size > 0 ? options.size : 0.1 * (high - low).norm(),
                         options.avoids_boundary);
  Vector confidence;
  const auto evaluate = [&](const Phases& phases) { return misfit.evaluate(phases.x, confidence); };
  Fit fit{{}, 0, start, misfit.point(start)->all_readings()};
  Control control =
      observer({.chi2 = fit.misfit->chi2(), .n_sources = misfit.n_sources(), .x = &fit.x});
  for (int stage = 0; stage < n_narrowing_steps + n_last_steps; ++stage) {
    if (const auto outcome = forced_end(control, fit.iterations, stopping)) {
      fit.outcome = *outcome;
      break;
    }
    const double share = std::min(1.0, stage / (n_narrowing_steps - 1.0));
    const Eigen::ArrayXd widths =
        widths_of(z, prior.roughness(), first_width * std::pow(last_width / first_width, share));
    const Phases phases(z, widths, start, options);
    const double reached = fit.misfit->value();
    if (stage > 1) {
      confidence = cauchy_weights(fit.misfit->residuals(), stopping.target_chi2);
    }
    fit.misfit.reset();
    fit.misfit = evaluate(phases);
    fit.x = phases.x;
    if (!fit.misfit) {
      throw std::runtime_error("the contrasts of the level set are too large");
    }
    // The errors count as large as the residuals, which also damps the first steps.
    const double weight = std::max(stopping.target_chi2, reached) / misfit.n_used();
    InPhases linearized(*fit.misfit, phases);
    const RegularizedStep step = regularized_step(
        linearized, [&](const Vector& v) { return prior.covariance_times(v); },
        z / (1 + step_damping),
        {.misfit = 0, .least_weight = weight * (1 + step_damping), .tolerance = 0.05});
    std::unique_ptr<MisfitEvaluation> trial;
    const auto objective_at = [&](double length) {
      const Vector moved = z + length * step.direction;
      trial.reset();
      trial = evaluate(Phases(moved, widths, start, options));
      return trial ? trial->value() + weight * moved.dot(prior.precision_times(moved)) : infinity;
    };
    const Vector pull = weight * prior.precision_times(z);
    const std::optional<double> length = armijo_search(
        objective_at, linearized.value() + pull.dot(z),
        (linearized.gradient() + 2 * pull).dot(step.direction),
        {.first_step = std::min(1.0, max_level_change / step.direction.cwiseAbs().maxCoeff()),
         .sufficient_decrease = 0.01,
         .max_trials = 4});
    if (length) {
      z += *length * step.direction;
      fit.x = Phases(z, widths, start, options).x;
      fit.misfit = std::move(trial);
    }
    control = observer({++fit.iterations, fit.misfit->chi2(), true, weight, length.value_or(0),
                        step.cg_iterations, misfit.n_sources(), &fit.x});
  }
  fit.misfit->reweight(Vector::Ones(fit.misfit->predicted().size()));
  if (fit.outcome.reason.empty()) {
    fit.outcome = fit.misfit->chi2() <= 1.05 * stopping.target_chi2
                      ? Outcome{Status::converged, "bodies of the two phases fit the readings"}
                      : Outcome{Status::stalled,
                                "bodies of the two phases do not fit the readings to their errors"};
  }
  fit.level_set = z.head(mesh.n_cells());
  return fit;
}

}  // namespace ohmlens
