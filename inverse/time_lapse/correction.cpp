#include "ohmlens/inverse/time_lapse/correction.h"

#include <numbers>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/quality/errors.h"

namespace ohmlens {

Baseline baseline_of(const Observations& fitted, Vector x, Vector predicted,
                     const std::vector<Index>& outliers) {
  Vector observed = Vector::NullaryExpr(
      fitted.values.size(), [&](Index i) { return fitted.used(i) ? fitted.values[i] : missing; });
  observed(outliers).setConstant(missing);
  return {std::move(x), std::move(observed), std::move(predicted)};
}

double uniform_change(const CorrectedStep& step, double target_chi2) {
  constexpr double significance = 4;  // standard errors
  const Observations& data = step.readings.fitted.data;
  std::vector<double> logs;
  std::vector<double> errors;
  for (Index i = 0; i < data.values.size(); ++i) {
    if (data.used(i) && data.values[i] * step.unchanged[i] > 0) {
      logs.push_back(std::log(data.values[i] / step.unchanged[i]));
      errors.push_back(data.errors[i] / std::abs(data.values[i]));
    }
  }
  const double change = median(logs);
  std::vector<double> misses(logs.size());
  std::vector<double> in_errors(logs.size());
  for (std::size_t i = 0; i < logs.size(); ++i) {
    misses[i] = std::abs(logs[i] - change);
    in_errors[i] = misses[i] / errors[i];
  }
  // That of a median is sqrt(pi / 2) times that of a mean.
  const double standard_error = deviation_over_median * median(misses) *
                                std::sqrt(std::numbers::pi / 2 / static_cast<double>(logs.size()));
  const bool fits = std::pow(deviation_over_median * median(in_errors), 2) < 1.5 * target_chi2;
  return fits && std::abs(change) > significance * standard_error ? change : 0;
}

CorrectedStep corrected(const TimeStep& step, const Baseline& baseline, Comparison comparison) {
  CorrectedStep result{step.readings, step.matches * baseline.predicted};
  const Eigen::ArrayXd observed = step.matches * baseline.observed;
  const Eigen::ArrayXd modelled = result.unchanged;
  const auto is_known = observed.abs() > 0 && modelled.abs() > 0;
  result.gains = Eigen::ArrayXd::Ones(observed.size());
  if (comparison == Comparison::ratio) {
    result.gains = is_known.select(modelled / observed, 1);
  }
  result.offsets = is_known.select(modelled - result.gains * observed, 0);

  Observations& data = result.readings.fitted.data;
  if (baseline.errors.size() > 0) {
    Eigen::ArrayXd of_reference = step.matches.cwiseAbs() * baseline.errors;
    if (comparison == Comparison::ratio) {
      of_reference *= (data.values.array() / observed).abs();
    }
    const Eigen::ArrayXd both = (data.errors.array().square() + of_reference.square()).sqrt();
    result.readings.fitted.adopt_errors(is_known.select(both, data.errors), result.readings.rows);
  }
  data.values = result.gains * data.values.array() + result.offsets;
  data.errors.array() *= result.gains.abs();
  if (data.least_errors.values.size() > 0) {
    data.least_errors.values.array() *= result.gains.abs();
  }
  if (data.variances.size() > 0) {
    data.variances.array() *= result.gains.square();
  }
  std::vector<Index> unknown;
  for (Index i = 0; i < observed.size(); ++i) {
    if (data.used(i) && !is_known(i)) {
      data.flaws[unknown.emplace_back(i)] = Flaw::no_reference;
    }
  }
  if (data.counts.size() > 0) {
    data.counts(unknown).setZero();
  }
  result.readings.set_aside(unknown, Flaw::no_reference);
  if (data.n_used() == 0) {
    throw InputError(step.readings.name, "it shares no usable reading with the reference");
  }
  return result;
}

}  // namespace ohmlens
