#include "ohmlens/study/training.h"

#include <cmath>
#include <numbers>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/base/stopwatch.h"
#include "ohmlens/device/device.h"
#include "ohmlens/solver/method_list.h"

namespace ohmlens {
namespace {

OptimizerOptions options_for(const ListedMethod& method, const OptimizerOptions& common,
                             const LearningProblem& problem) {
  OptimizerOptions options = method.applied_to(common);
  options.tuning.penalty = problem.penalty;
  return options;
}

OptimizerRun run_optimizer(const LearningProblem& problem, const ListedMethod& method,
                           const OptimizerOptions& options, const Context& context,
                           const TrainingObserver& observer, Vector& x) {
  const std::string label =
      resolve_method(method.name, *problem.objective, problem.penalty) + method.suffix;
  const auto watch = [&](const Iteration& row, const Vector&) {
    if (observer) {
      observer(label, row);
    }
    return context.control();
  };
  Summary summary =
      minimize(method.name, *problem.objective, x, options.tuning,
               {options.stopping(), static_cast<std::uint64_t>(context.seed), watch, false});
  if (std::isnan(summary.last().value)) {
    throw InputError(
        problem.title,
        "the objective or its gradient overflows at the start; scale the numbers down");
  }
  return {label, std::move(summary.history), outcome_of(summary.reason)};
}

/// Lower, or as low to rounding and converged.
bool ends_better(const OptimizerRun& one, const OptimizerRun& other) {
  const double gain = other.last().value - one.last().value;
  return std::abs(gain) > 1e-12 * std::abs(other.last().value)
             ? gain > 0
             : one.outcome.status < other.outcome.status;
}

void warn_of_weights(const LearningProblem& problem, const OptimizerRun& best, Remarks& remarks) {
  if (best.last().value > best.history[0].value) {
    remarks.warn(
        "The weights are worse than those of the start; the default method suits these data "
        "better.");
  }
  // A row on the wrong side costs at least log 2.
  if (!problem.classes.empty() && problem.ridge == 0 && problem.penalty.is_zero() &&
      best.last().value * problem.objective->n_terms().value_or(0) < std::numbers::ln2) {
    remarks.warn(
        "The classes are separable, so without a ridge the weights have no finite optimum.");
  }
}

}  // namespace

Training train(std::optional<NamedDataset> data, const TrainingOptions& options,
               const OptimizerOptions& optimizer, const Context& context,
               const TrainingObserver& observer) {
  check_options(options);
  check_options(optimizer);
  check_options(context);
  const std::vector<ListedMethod> methods = parse_methods(options.method, method_names());
  return on_threads(context.threads, [&] {
    const Stopwatch clock;
    Remarks remarks(context.log);
    const Device* const device = device_of(context.device);
    if (device != nullptr) {
      remarks.note(std::format("Device: {}.", device->name()));
    }
    const LearningProblem problem =
        learning_problem(std::move(data), options.problem, context.seed, remarks, device);
    Training result{problem.title,
                    problem.start,
                    problem.n_outputs,
                    problem.classes,
                    problem.objective->n_terms().value_or(0),
                    problem.ridge,
                    problem.has_floor_of_zero};
    result.load_seconds = clock.seconds();
    result.is_comparison = methods.size() > 1;
    result.seed = context.seed;
    for (const ListedMethod& method : methods) {
      check_method(method.name, *problem.objective, problem.start,
                   options_for(method, optimizer, problem).tuning);
    }

    for (const ListedMethod& method : methods) {
      Vector x = problem.start;
      const OptimizerRun& run = result.runs.emplace_back(run_optimizer(
          problem, method, options_for(method, optimizer, problem), context, observer, x));
      if (result.runs.size() == 1 || ends_better(run, result.runs[result.best])) {
        result.best = result.runs.size() - 1;
        result.weights = std::move(x);
        result.outcome = run.outcome;
      }
      if (run.outcome.status == Status::interrupted) {
        result.outcome = run.outcome;
        break;
      }
    }
    warn_of_weights(problem, result.runs[result.best], remarks);
    result.notes = remarks.kept();
    result.seconds = clock.seconds();
    return result;
  });
}

}  // namespace ohmlens
