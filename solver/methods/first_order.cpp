#include "ohmlens/solver/methods/first_order.h"

#include <cmath>

#include "ohmlens/solver/descent.h"
#include "ohmlens/solver/loop.h"

namespace ohmlens {
namespace {

/// Searches along -g from `growth` times the last step length, and remembers the new one.
std::optional<Iterate> gradient_step(const Iterate& from, double& length, double growth,
                                     double sufficient_decrease) {
  const Vector& g = from.gradient();
  std::optional<Iterate> next =
      descend(from, -g,
              {.first_step = length > 0 ? growth * length : first_gradient_step(from),
               .sufficient_decrease = sufficient_decrease});
  if (next) {
    length = (next->x() - from.x()).blueNorm() / g.blueNorm();
  }
  return next;
}

double inverse(double largest_curvature) { return 1 / largest_curvature; }

}  // namespace

Summary gradient_descent(const Objective& objective, Vector& x, const Controls& controls) {
  double length = 0;
  return run_loop(objective, x, controls, {[&](const Iterate& current) {
                    return gradient_step(current, length, 2, 1e-4);
                  }});
}

Summary nesterov(const Objective& objective, Vector& x, const Controls& controls) {
  double length = 0;  // 1 / L: with c1 = 1/2, Armijo's rule is the quadratic upper bound
  Vector velocity = Vector::Zero(x.size());
  int streak = 0;
  const auto step = [&](const Iterate& current) {
    Iterate ahead = current.moved(streak / (streak + 3.0) * velocity);
    std::optional<Iterate> next =
        std::isfinite(ahead.value()) ? gradient_step(ahead, length, 1.05, 0.5) : std::nullopt;
    if (!next) {
      ahead = current;
      streak = 0;
      next = gradient_step(ahead, length, 1, 0.5);
    }
    if (next) {
      velocity = next->x() - current.x();
      streak = ahead.gradient().dot(velocity) > 0 ? 0 : streak + 1;
    }
    return next;
  };
  return run_loop(objective, x, controls, {.step = step, .uses_exact_gradient = false});
}

Summary sgd(const Objective& objective, Vector& x, const SgdOptions& options,
            const Controls& controls) {
  require(options.momentum >= 0 && options.momentum < 1, "sgd", "a momentum from 0 to below 1");
  const auto update = [&, velocity = Vector(Vector::Zero(x.size()))](Vector& point,
                                                                     const Batch& batch) mutable {
    velocity = options.momentum * velocity - batch.step * batch.gradient(point);
    point += velocity;
  };
  return run_epochs(objective, x, options.schedule, controls,
                    {.name = "sgd", .update = update, .first_guess_of_step = inverse});
}

Summary svrg(const Objective& objective, Vector& x, const Schedule& schedule,
             const Controls& controls) {
  const auto update = [](Vector& point, const Batch& batch) {
    point -= batch.step * batch.corrected_gradient(point);
  };
  return run_epochs(objective, x, schedule, controls,
                    {.name = "svrg",
                     .update = update,
                     .first_guess_of_step = inverse,
                     .is_variance_reduced = true});
}

Summary adam(const Objective& objective, Vector& x, const AdamOptions& options,
             const Controls& controls) {
  require(options.beta1 >= 0 && options.beta1 < 1 && options.beta2 >= 0 && options.beta2 < 1,
          "adam", "betas from 0 to below 1");
  const Eigen::ArrayXd zero = Eigen::ArrayXd::Zero(x.size());
  const auto update = [&, mean = zero, mean_square = zero, k = 0](Vector& point,
                                                                  const Batch& batch) mutable {
    const Eigen::ArrayXd g = batch.gradient(point);
    mean += (1 - options.beta1) * (g - mean);
    mean_square += (1 - options.beta2) * (g.square() - mean_square);
    ++k;
    point.array() -= batch.step / (1 - std::pow(options.beta1, k)) * mean /
                     ((mean_square / (1 - std::pow(options.beta2, k))).sqrt() + options.epsilon);
  };
  return run_epochs(
      objective, x, options.schedule, controls,
      {.name = "adam", .update = update, .first_guess_of_step = [](double) { return 1e-3; }});
}

}  // namespace ohmlens
