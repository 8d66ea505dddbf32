#include "ohmlens/solver/loop.h"

#include <array>
#include <chrono>
#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/long_vectors.h"
#include "ohmlens/base/memory.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/device/device_vector.h"
#include "ohmlens/solver/remaining_gain.h"

namespace ohmlens {
namespace {

class Loop {
 public:
  Loop(const Objective& objective, const Controls& controls, const Method& method)
      : objective_(objective), controls_(controls), method_(method) {}

  Summary run(Vector& x) {
    Summary summary;
    try {
      summary.reason = advance(x);
    } catch (const NotFinite&) {
      summary.reason = StopReason::not_finite;
    }
    hand_over(x);
    summary.history = history_.empty() ? std::vector{Iteration()} : std::move(history_);
    return summary;
  }

 private:
  StopReason advance(Vector& x) {
    if (controls_.stop.max_work <= 0) {
      return StopReason::max_work;
    }
    std::optional<Iterate> current;
    charge(true, [&] { current.emplace(objective_, start_from(x)); });
    while (current) {
      Iteration iteration{.index = static_cast<int>(history_.size())};
      bool has_converged = false;
      charge(method_.uses_exact_gradient, [&] {
        const PlacedVector gradient = current->placed_gradient();
        if (!gradient.is_finite()) {
          throw NotFinite();
        }
        const PlacedVector& place = current->placed_x();
        const PlacedVector residual = method_.residual ? method_.residual(*current) : gradient;
        iteration.value =
            current->value() + (method_.penalty.l1 > 0 ? method_.penalty.value(current->x()) : 0);
        iteration.gradient_norm = residual.norm();
        iteration.step_norm = place.distance_to(reached_.value_or(PlacedVector::view_of(x)));
        iteration.lower_bound = method_.lower_bound ? method_.lower_bound() : -infinity;
        checked_finite(Eigen::Vector2d(iteration.value, iteration.gradient_norm));
        reached_ = place;
        if (place.is_on_host() || (controls_.observer && controls_.observes_x)) {
          hand_over(x);
        }
        history_.push_back(iteration);
        has_converged = is_converged(*current, residual);
      });
      history_.back().work = work_;
      history_.back().seconds = seconds_;
      const Control control =
          controls_.observer ? controls_.observer(history_.back(), x) : Control::proceed;
      if (has_converged) {
        return StopReason::converged;
      }
      if (const std::optional<StopReason> reason = forced_stop(control)) {
        return *reason;
      }
      charge(true, [&] { current = method_.step(*current); });
    }
    return StopReason::no_progress;
  }

  PlacedVector start_from(const Vector& x) {
    if (objective_.device() == nullptr || !method_.penalty.is_zero()) {
      return method_.penalty.project(x);
    }
    return reached_.emplace(DeviceVector(*objective_.device(), x));
  }

  /// Copies the last good iterate, if there is one.
  void hand_over(Vector& x) const {
    if (reached_) {
      const Vector& values = reached_->on_host();
      for_segments(x.size(), [&](Index first, Index count) {
        x.segment(first, count) = values.segment(first, count);
      });
    }
  }

  void charge(bool counts, const std::function<void()>& task) {
    using Clock = std::chrono::steady_clock;
    const double work = objective_.work();
    const Clock::time_point start = Clock::now();
    task();
    if (counts) {
      work_ += objective_.work() - work;
      seconds_ += std::chrono::duration<double>(Clock::now() - start).count();
    }
  }

  bool is_converged(const Iterate& current, const PlacedVector& residual) {
    const Stopping& stop = controls_.stop;
    const Iteration& first = history_.front();
    const Iteration& last = history_.back();
    if (last.value - last.lower_bound <= 1e-14 * std::abs(last.value)) {
      return true;
    }
    const double tolerance =
        std::max(stop.gradient_tolerance, stop.gradient_reduction * first.gradient_norm);
    if (last.gradient_norm > tolerance) {
      return false;
    }
    if (const auto* model = dynamic_cast<const LinearModel*>(&objective_)) {
      // This test can cost a Hessian, so a slow method does not take it at every step.
      if (last.index < next_test_) {
        return false;
      }
      next_test_ = static_cast<int>(1.1 * last.index);
      const double fraction =
          std::pow(100 * std::max(stop.gradient_tolerance, stop.gradient_reduction), 2);
      if (!is_within(100 * fraction * std::abs(last.value) + fraction * fraction * first.value,
                     *model, current, residual.on_host(), method_.penalty)) {
        return false;
      }
    }
    return !method_.is_minimum || method_.is_minimum(current, tolerance);
  }

  std::optional<StopReason> forced_stop(Control control) {
    const Stopping& stop = controls_.stop;
    const Iteration& last = history_.back();
    if (last.value < lowest_value_ - 1e-13 * std::abs(last.value) ||
        last.gradient_norm < lowest_gradient_ || last.lower_bound > highest_bound_) {
      highest_bound_ = std::max(highest_bound_, last.lower_bound);
      lowest_value_ = std::min(lowest_value_, last.value);
      lowest_gradient_ = std::min(lowest_gradient_, last.gradient_norm);
      last_gain_ = last.index;
    }
    for (const auto& [holds, reason] :
         {std::pair(control == Control::stop, StopReason::observer),
          std::pair(last.index >= stop.max_iterations.value_or(method_.max_iterations),
                    StopReason::max_iterations),
          std::pair(last.work >= stop.max_work, StopReason::max_work),
          std::pair(last.seconds >= stop.max_seconds, StopReason::max_seconds),
          std::pair(last.index > 1.1 * last_gain_ + 500, StopReason::no_progress)}) {
      if (holds) {
        return reason;
      }
    }
    return std::nullopt;
  }

  const Objective& objective_;
  const Controls& controls_;
  const Method& method_;
  std::optional<PlacedVector> reached_;
  std::vector<Iteration> history_;
  double work_ = 0;
  double seconds_ = 0;
  double lowest_value_ = infinity;
  double lowest_gradient_ = infinity;
  double highest_bound_ = -infinity;
  int last_gain_ = 0;
  int next_test_ = 0;
};

}  // namespace

const char* describe(StopReason reason) {
  constexpr std::array texts{"the optimality test was met",
                             "the iteration limit was reached",
                             "the work limit was reached",
                             "the time limit was reached",
                             "no step lowers the objective any further",
                             "the objective or a derivative was NaN or infinite",
                             "the run was interrupted"};
  return texts.at(static_cast<std::size_t>(reason));
}

Summary run_loop(const Objective& objective, Vector& x, const Controls& controls,
                 const Method& method) {
  const SerialBlas serial;
  require(x.size() > 0, "an optimizer", "at least one unknown");
  method.penalty.validate(x.size());
  return Loop(objective, controls, method).run(x);
}

void require(bool holds, const std::string& method, const std::string& need) {
  if (!holds) {
    throw InputError(std::format("{} needs {}", method, need));
  }
}

void require_curvature(const Objective& objective, Curvature curvature, const std::string& method) {
  constexpr std::array names{"the Hessian", "a Gauss-Newton matrix", "the Fisher matrix",
                             "the empirical Fisher matrix", "an upper bound on the Hessian"};
  require(objective.provides(curvature), method,
          std::format("products with {}, which this objective does not provide",
                      names.at(static_cast<std::size_t>(curvature))));
}

std::size_t require_finite_sum(const Objective& objective, const std::string& method) {
  require(objective.n_terms().value_or(0) > 0, method,
          "an objective with a finite number of terms");
  return objective.n_terms().value();
}

const LinearModel& require_linear_model(const Objective& objective, std::string_view method) {
  const auto* model = dynamic_cast<const LinearModel*>(&objective);
  require(model != nullptr, std::string(method),
          "the rows of a linear model, which this objective is not");
  return *model;
}

void require_square_matrices(double count, Index dimension, const std::string& method) {
  require_memory(count * dimension * dimension,
                 std::format("the {0} x {0} matrices of {1}", dimension, method));
}

}  // namespace ohmlens
