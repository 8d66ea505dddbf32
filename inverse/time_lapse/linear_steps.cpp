#include "ohmlens/inverse/time_lapse/linear_steps.h"

#include <algorithm>
#include <map>

#include "ohmlens/inverse/appraisal/linearization.h"

namespace ohmlens {
namespace {

constexpr Index max_linear_rank = 2000;

/// The steps in terms of the reference's readings.
struct PooledSteps {
  Matrix differences;
  Observations data;  // with the steps' mean variance
  /// Which readings some steps have, and those steps; the largest group first.
  std::vector<std::pair<std::vector<bool>, std::vector<Index>>> groups;
};

PooledSteps pooled(const Baseline& baseline, std::span<const TimeStep> steps,
                   Comparison comparison) {
  const Index n_readings = baseline.predicted.size();
  PooledSteps pool{Matrix(n_readings, std::ssize(steps))};
  Vector variances = Vector::Zero(n_readings);
  Vector n_uses = Vector::Zero(n_readings);
  std::map<std::vector<bool>, std::vector<Index>> groups;
  for (Index step = 0; step < std::ssize(steps); ++step) {
    const SparseMatrix back = steps[step].matches.transpose();
    const Observations data = corrected(steps[step], baseline, comparison).readings.fitted.data;
    const Eigen::ArrayXd is_used =
        Vector::NullaryExpr(data.values.size(), [&](Index i) { return data.used(i) ? 1.0 : 0.0; });
    const Vector mask = back.cwiseAbs() * is_used.matrix();
    pool.differences.col(step) =
        back * (is_used > 0).select(data.values, 0) - mask.cwiseProduct(baseline.predicted);
    variances += back.cwiseAbs() * (is_used > 0).select(data.errors.cwiseAbs2(), 0);
    n_uses += mask;
    groups[{mask.begin(), mask.end()}].push_back(step);
  }
  pool.data = {baseline.predicted, variances.cwiseQuotient(n_uses).cwiseSqrt()};
  for (const double uses : n_uses) {
    pool.data.flaws.push_back(uses > 0 ? Flaw::none : Flaw::no_value);
  }
  pool.groups.assign(groups.begin(), groups.end());
  std::ranges::stable_sort(pool.groups, std::greater(),
                           [](const auto& group) { return group.second.size(); });
  return pool;
}

}  // namespace

LinearSteps linear_steps(const InverseProblem& problem, const Baseline& baseline,
                         std::span<const TimeStep> steps, Comparison comparison,
                         double target_chi2) {
  const PooledSteps pool = pooled(baseline, steps, comparison);
  const Protocol& protocol = *problem.readings.protocol;
  const Smoothness prior(problem.prior.of_changes);
  LinearSteps result{std::make_shared<Misfit>(
      problem.forward, protocol, pool.data, problem.prior.map,
      MisfitOptions{.scale = DataScale::linear, .plan = problem.plan(true)})};
  result.evaluation = result.misfit->point(baseline.x)->all_readings();
  result.changes.resize(prior.size(), std::ssize(steps));
  result.responses.resizeLike(pool.differences);

  MisfitEvaluation& evaluation = *result.evaluation;
  for (const auto& [mask, members] : pool.groups) {
    evaluation.reweight(
        {Vector::NullaryExpr(std::ssize(mask), [&](Index i) { return mask[i] ? 1.0 : 0.0; })});
    const Linearization linear(evaluation, prior, std::min(max_rank_of(protocol), max_linear_rank),
                               problem.seed);
    const Matrix own = pool.differences(Eigen::all, members);
    result.weight = result.weight > 0 ? result.weight : linear.weight_for(own, target_chi2);
    const Matrix found = linear.reconstruction_matrix(result.weight) * own;
    result.changes(Eigen::all, members) = found;
    const Eigen::ArrayXd scales = evaluation.residual_scales();
    result.responses(Eigen::all, members) =
        (scales > 0).select(scales.inverse(), 0).matrix().asDiagonal() *
        evaluation.jacobian_times_columns(found);
  }
  return result;
}

}  // namespace ohmlens
