#include "ohmlens/inverse/subsampled_gauss_newton.h"

#include <algorithm>

#include "ohmlens/solver/line_search.h"

namespace ohmlens {
namespace {

constexpr double max_change = 1;  // of any unknown; a small sample would pull too far
constexpr double least_gain = 0.005;

class SubsampledGaussNewton {
 public:
  SubsampledGaussNewton(const Misfit& misfit, const Smoothness& smoothness, const Vector& start,
                        const SubsampledOptions& options)
      : misfit_(misfit),
        smoothness_(smoothness),
        options_(options),
        random_(options.seed),
        x_(start),
        point_(misfit.point(start)) {
    if (!point_) {
      throw std::invalid_argument("the start model has no valid conductivities");
    }
  }

  Fit run(const FitStopping& stopping, const FitObserver& observer) {
    FitIteration iteration{.n_sources = size_};
    while (true) {
      std::unique_ptr<MisfitEvaluation> exact;
      iteration.chi2 = uses_all() ? 0 : evaluate(*point_, draw())->value();
      const bool looks_done = iteration.chi2 <= stopping.target_chi2;
      iteration.chi2_is_exact = looks_done;
      if (looks_done) {
        exact = point_->all_readings();
        iteration.chi2 = exact->chi2();
      }
      std::optional<Outcome> outcome = forced_end(observer(iteration), iteration.index, stopping);
      if (looks_done && iteration.chi2 <= stopping.target_chi2) {
        outcome = {Status::converged, "the misfit of all readings meets the stopping rule"};
      } else if (is_stalled_) {
        outcome = {Status::stalled, "steps on all sources no longer improve the fit"};
      }
      if (outcome) {
        return {*outcome, iteration.index, x_, exact ? std::move(exact) : point_->all_readings()};
      }
      if (!looks_done && iteration.index > 0) {
        size_ = std::min(2 * size_, misfit_.n_sources());
      }
      const Sample sample = draw();
      std::unique_ptr<Evaluation> current =
          exact && uses_all() ? std::move(exact) : evaluate(*point_, sample);
      advance(*current, sample, iteration);
    }
  }

 private:
  bool uses_all() const { return size_ >= misfit_.n_sources(); }

  Sample draw() { return draw_sample(misfit_.n_terms(), size_, random_); }

  std::unique_ptr<Evaluation> evaluate(const Point& point, const Sample& sample) const {
    return uses_all() ? point.exact() : point.on(sample);
  }

  void advance(Evaluation& current, const Sample& sample, FitIteration& iteration) {
    const ConjugateGradientResult step = conjugate_gradient(
        [&](const Vector& v) { return current.apply(Curvature::gauss_newton, v); },
        [&](const Vector& v) { return smoothness_.solve(v); }, -current.gradient(), options_.cg);
    std::unique_ptr<MisfitPoint> trial;
    double trial_value = infinity;
    const auto value_at = [&](double length) {
      trial = misfit_.point(x_ + length * step.x);
      return trial_value = trial ? evaluate(*trial, sample)->value() : infinity;
    };
    const std::optional<double> length = armijo_search(
        value_at, current.value(), current.gradient().dot(step.x),
        {.first_step = std::min(1.0, max_change / step.x.cwiseAbs().maxCoeff()), .max_trials = 8});
    if (length) {
      x_ += *length * step.x;
      point_ = std::move(trial);
    }
    is_stalled_ = uses_all() && !(length && trial_value < (1 - least_gain) * current.value());
    iteration = {.index = iteration.index + 1,
                 .step_length = length.value_or(0),
                 .cg_iterations = step.iterations,
                 .n_sources = size_};
  }

  const Misfit& misfit_;
  const Smoothness& smoothness_;
  SubsampledOptions options_;
  Random random_;
  Vector x_;
  std::unique_ptr<MisfitPoint> point_;
  std::size_t size_ = 1;
  bool is_stalled_ = false;
};

}  // namespace

Fit subsampled_gauss_newton(const Misfit& misfit, const Smoothness& smoothness, const Vector& start,
                            const FitStopping& stopping, const SubsampledOptions& options,
                            const FitObserver& observer) {
  return SubsampledGaussNewton(misfit, smoothness, start, options).run(stopping, observer);
}

}  // namespace ohmlens
