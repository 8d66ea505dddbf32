#include "ohmlens/inverse/methods/polarization_fit.h"

#include <algorithm>
#include <format>

#include "ohmlens/base/statistics.h"
#include "ohmlens/inverse/data/polarization.h"

namespace ohmlens {
namespace {

constexpr int max_ip_steps = 30;
constexpr double share_within_scatter =
    0.85;  // of the misses; a normal one has 68%, but these have tails

std::vector<double> of_used(const Observations& rows, const Vector& values) {
  std::vector<double> used;
  for (Index i = 0; i < values.size(); ++i) {
    if (rows.used(i)) {
      used.push_back(values[i]);
    }
  }
  return used;
}

PolarizationFit fit_rows(const InverseProblem& problem, const Fit& resistivity, Observations rows,
                         const MethodOptions& method, const FitObserver& observer) {
  // The model has the sign of most readings. Merging turns the rows of the other polarity, which IP
  // values must not feel.
  const Readings& readings = problem.readings;
  const double typical = median(of_used(rows, rows.values));
  const double sign = std::copysign(1, typical);
  const Vector signs =
      sign * readings.fitted.for_rows(Vector::Ones(readings.fitted.data.values.size()));
  Observations turned = rows;
  turned.values.array() *= signs.array();
  const DistinctReadings fitted(*readings.survey, turned);

  const PriorModel& prior = problem.prior;
  const Misfit misfit(
      problem.forward, *readings.protocol, fitted.data, polarization_map(std::abs(typical)),
      {.scale = DataScale::linear,
       .plan = MemoryPlan(),
       .response = polarization_response(resistivity, prior.map.values(resistivity.x))});
  const FitStopping stopping{method.stopping.target_chi2,
                             std::min(method.stopping.max_iterations, max_ip_steps)};
  OccamOptions occam;
  occam.noise.norm = method.norm_in_effect();
  const Fit fit = gauss_newton(misfit, Smoothness(prior.structure),
                               Vector::Zero(prior.reference.size()), stopping.for_rough_errors(),
                               occam, observer, {}, {}, prior.sharp(prior.structure));
  fitted.set_aside(fit.outliers, Flaw::outlier, rows);
  return {rows, signs.cwiseProduct(fitted.for_rows(fit.misfit->predicted())),
          sign * problem.domain.layout().model(misfit.map().values(fit.x)), fit.outcome,
          fit.iterations};
}

}  // namespace

bool has_polarization(const Readings& readings) {
  return polarizations_of(*readings.survey, readings.rows, 0, 0).n_used() > 0;
}

PolarizationFit fit_polarization(const InverseProblem& problem, const Fit& resistivity,
                                 const PolarizationOptions& options, const MethodOptions& method,
                                 const std::function<Control()>& control, Remarks& remarks) {
  const auto rows_with = [&](std::optional<double> floor) {
    return polarizations_of(*problem.readings.survey, problem.readings.rows, options.relative_error,
                            floor);
  };
  // In noisy data, errors that follow the values let those near zero rule. So automatic errors are
  // given up once a step fails to halve a poor misfit.
  const Observations stated = rows_with(options.absolute_error);
  double before = infinity;
  bool is_given_up = false;
  PolarizationFit trial =
      fit_rows(problem, resistivity, stated, method, [&](const FitIteration& iteration) {
        is_given_up = !options.absolute_error && iteration.index > 1 &&
                      iteration.chi2 > std::max(2 * method.stopping.target_chi2, 0.5 * before);
        before = iteration.chi2;
        return is_given_up ? Control::stop : control();
      });
  if (!is_given_up) {
    return trial;
  }
  const double scatter = std::max(
      quantile(of_used(stated, (trial.predicted - stated.values).cwiseAbs()), share_within_scatter),
      std::ranges::min(of_used(stated, stated.errors)));
  remarks.note(std::format("The IP values scatter by {:.2g}, which is taken as IP/Absolute error.",
                           scatter));
  return fit_rows(problem, resistivity, rows_with(scatter), method,
                  [&](const FitIteration&) { return control(); });
}

}  // namespace ohmlens
