#include "bindings.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/solver/finite_differences.h"
#include "ohmlens/solver/method_list.h"

namespace ohmlens::python {
namespace {

/// Calls function(x, terms, more...) with copies, since it may keep them.
template <class Answer>
Answer ask(const nb::object& function, const Vector& x, const Sample& terms, const auto&... more) {
  using Ids = Eigen::VectorX<std::uint64_t>;
  const nb::gil_scoped_acquire lock;
  return nb::cast<Answer>(
      function(array_of(x),
               array_of<Eigen::VectorX<std::int64_t>>(
                   Ids::Map(terms.ids.data(), std::ssize(terms.ids)).cast<std::int64_t>()),
               array_of(more)...));
}

Functions functions_of(const nb::object& value, const nb::object& gradient,
                       const nb::object& hessian_times, std::size_t n_terms) {
  Functions functions{.n_terms = n_terms};
  functions.value = [&](const Vector& x, const Sample& terms) {
    return ask<double>(value, x, terms);
  };
  if (!gradient.is_none()) {
    functions.gradient = [&](const Vector& x, const Sample& terms) {
      return ask<Vector>(gradient, x, terms);
    };
  }
  if (!hessian_times.is_none()) {
    functions.hessian_times = [&](const Vector& x, const Sample& terms, const Vector& v) {
      return ask<Vector>(hessian_times, x, terms, v);
    };
  }
  return functions;
}

/// A caller's function may be so steep at the start that a small share of that is no minimum, so
/// the gradient must also fall below a thousand times the tolerance.
Stopping stopping_for(const OptimizerOptions& options, const Objective& objective, const Vector& x,
                      std::optional<double> largest_gradient) {
  Stopping stop = options.stopping();
  if (!largest_gradient) {
    const double first =
        objective.at(options.tuning.penalty.project(x))->exact()->gradient().norm();
    largest_gradient = std::clamp(stop.gradient_reduction * first, stop.gradient_tolerance,
                                  1000 * options.tolerance);
  }
  stop.gradient_tolerance = *largest_gradient;
  stop.gradient_reduction = 0;
  return stop;
}

/// `observer` takes x and its value after each step, and may ask to stop.
nb::dict minimized(const Settings& settings, Vector x, const nb::object& value,
                   const nb::object& gradient, const nb::object& hessian_times, std::size_t n_terms,
                   const Vector& lower, const Vector& upper, const nb::object& observer,
                   std::optional<double> largest_gradient) {
  const std::vector<ListedMethod> methods = parse_methods(settings.training.method, method_names());
  if (methods.size() != 1) {
    throw InputError("minimize takes one method at a time");
  }
  OptimizerOptions options = methods[0].applied_to(settings.inversion.method.optimizer);
  options.tuning.penalty = {settings.training.problem.l1, lower, upper};
  const Penalty& penalty = options.tuning.penalty;
  penalty.validate(x.size());
  const FunctionObjective objective(
      with_differences(functions_of(value, gradient, hessian_times, n_terms), penalty));
  Controls controls{stopping_for(options, objective, x, largest_gradient),
                    static_cast<std::uint64_t>(settings.context.seed)};
  if (!observer.is_none()) {
    controls.observer = [&](const Iteration& row, const Vector& at) {
      const nb::gil_scoped_acquire lock;
      return row.index > 0 && nb::cast<bool>(observer(array_of(at), row.value)) ? Control::stop
                                                                                : Control::proceed;
    };
  }
  const Summary summary = released(settings.context.threads, [&] {
    return minimize(methods[0].name, objective, x, options.tuning, controls);
  });
  nb::dict result;
  result["jac"] = array_of(objective.at(x)->exact()->gradient());
  result["x"] = array_of(std::move(x));
  result["fun"] = summary.last().value;
  result["nit"] = summary.last().index;
  result["passes"] = summary.last().work;
  result["status"] = std::to_underlying(summary.reason);
  result["success"] = summary.reason == StopReason::converged;
  result["message"] = describe(summary.reason);
  result["method"] = resolve_method(methods[0].name, objective, options.tuning.penalty);
  return result;
}

}  // namespace

void bind_minimize(nb::module_& module) {
  using nb::arg;
  module.def("minimize", minimized, arg("settings"), arg("x"), arg("value"), arg("gradient").none(),
             arg("hessian_times").none(), arg("n_terms"), arg("lower"), arg("upper"),
             arg("observer").none(), arg("largest_gradient").none());
}

}  // namespace ohmlens::python
