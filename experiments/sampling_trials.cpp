// Tries ways of sampling on the second Gauss-Newton step of a survey, and prints what each gains.
// Usage: sampling_trials SURVEY...

#include <Eigen/Cholesky>

#include <print>

#include "ohmlens/base/by_columns.h"
#include "ohmlens/forward/site_forward.h"
#include "ohmlens/inverse/methods/gauss_newton.h"
#include "ohmlens/inverse/prior/smoothness.h"
#include "ohmlens/study/problem_parts.h"
#include "ohmlens/survey/io/load.h"

namespace ohmlens {
namespace {

constexpr double sampled_share = 0.25;  // of the readings
constexpr Index nystrom_rank = 160;
constexpr ConjugateGradientOptions tight{.max_iterations = 1500, .tolerance = 1e-4};

/// Minimizes |J d + r|^2 + weight (departure + d)' R (departure + d).
struct LinearStep {
  MisfitEvaluation& misfit;
  const Prior& prior;
  Vector departure;
  double weight;

  Vector descent(const Vector& shares) const {
    return -misfit.transpose_times(shares.cwiseProduct(misfit.weighted_residuals())) -
           weight * prior.times(departure);
  }
  Vector curvature_times(const Vector& shares, const Vector& v) const {
    return misfit.transpose_times(shares.cwiseProduct(misfit.jacobian_times(v))) +
           weight * prior.times(v);
  }

  /// How far the objective falls, at the best length, along the step with these shares of the
  /// readings in the gradient and in the curvature.
  double gain(const Vector& in_gradient, const Vector& in_curvature) const {
    const Vector all = Vector::Ones(in_gradient.size());
    const Vector step =
        conjugate_gradient([&](const Vector& v) { return curvature_times(in_curvature, v); },
                           [&](const Vector& v) { return prior.solve(v); }, descent(in_gradient),
                           tight)
            .x;
    return std::pow(descent(all).dot(step), 2) / step.dot(curvature_times(all, step));
  }

  /// The iterations and the seconds of CG on the readings.
  std::pair<int, double> cost(const LinearMap& precondition) const {
    const Stopwatch clock;
    const LinearMap apply = [&](const Vector& w) -> Vector {
      return misfit.jacobian_times(prior.solve(misfit.transpose_times(w))) + weight * w;
    };
    const Vector data = misfit.jacobian_times(departure) - misfit.weighted_residuals();
    const int count = conjugate_gradient(apply, precondition, data, {1500, 1e-3}).iterations;
    return {count, clock.seconds()};
  }
};

/// The inverse of weight + Nystrom's approximation of J R^-1 J', times the weight.
LinearMap nystrom_preconditioner(MisfitEvaluation& misfit, const Prior& prior, double weight) {
  Random random;
  const Matrix mixtures = normal_matrix(misfit.predicted().size(), nystrom_rank, random);
  const Matrix images = misfit.jacobian_times_columns(
      by_strips(misfit.transpose_times_columns(mixtures), [&](const Matrix& strip) {
        return prior.colour_strip(prior.colour_transposed_strip(strip));
      }));
  const Eigen::LLT<Matrix> core(images.transpose() * (images + weight * mixtures));
  return [=](const Vector& w) -> Vector { return w - images * core.solve(images.transpose() * w); };
}

void print_trials(const std::string& file) {
  const Problem problem = Problem::of_ground(load_survey(file));
  const Problem::Parts& parts = problem.parts();
  const Readings& readings = parts.series.reference;
  const Protocol& protocol = *readings.protocol;
  const ForwardModel model =
      with_coarse_model(parts.forward, parts.domain, parts.site.value(), *readings.survey);
  const Misfit misfit(model, protocol, readings.fitted.data, parts.prior.map,
                      {.plan = plan_coarse_steps(model, protocol, infinity)});
  const Smoothness prior(parts.prior.roughness);
  std::vector<Vector> models;
  double weight = missing;
  const OccamOptions options;
  gauss_newton(misfit, prior, parts.prior.reference, {}, options,
               [&](const FitIteration& iteration) {
                 models.push_back(*iteration.x);
                 weight = iteration.weight;
                 return iteration.index < 2 ? Control::proceed : Control::stop;
               });
  const auto first = misfit.estimate(models.at(0), {}, {});
  const auto second = misfit.estimate(models.at(1), {}, {});
  const LinearStep step{*second, prior, models[1] - models[0], weight};

  Random random;
  const Vector all = Vector::Ones(second->predicted().size());
  const Vector sample = all.unaryExpr(
      [&](double) { return uniform_fraction(random) < sampled_share ? 1 / sampled_share : 0; });
  const double whole = step.gain(all, all);
  std::print("| {} | {:.0f}% | {:.0f}% |", file, 100 * step.gain(sample, sample) / whole,
             100 * step.gain(all, sample) / whole);
  const LinearMap carried = nystrom_preconditioner(*first, prior, weight);
  const Stopwatch clock;
  const LinearMap fresh = nystrom_preconditioner(*second, prior, weight);
  const double making = clock.seconds();
  for (const auto& [precondition, before] :
       {std::pair(LinearMap(), 0.0), std::pair(fresh, making), std::pair(carried, 0.0)}) {
    const auto [count, seconds] = step.cost(precondition);
    std::print(" {} in {:.1f} s |", count, before + seconds);
  }
  std::print("\n");
}

}  // namespace
}  // namespace ohmlens

int main(int argc, char** argv) try {
  std::print(
      "| Survey | Gain of a sample | With the exact gradient | Plain CG | With a fresh Nyström "
      "preconditioner | With the last step's |\n|---|---|---|---|---|---|\n");
  for (int i = 1; i < argc; ++i) {
    ohmlens::run_on_threads(0, [&] { ohmlens::print_trials(argv[i]); });
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
