#include "ohmlens/solver/epochs.h"

#include <cmath>

#include "ohmlens/solver/loop.h"

namespace ohmlens {
namespace {

constexpr std::size_t least_steps = 50;  // of an epoch
constexpr int max_trials = 30;

/// By power iteration on differences of sampled gradients, so that it needs no Hessian.
double estimate_largest_curvature(const Iterate& at, Random& random) {
  const Sample sample = draw_sample(at.objective().n_terms(), 500, random);
  const Vector gradient = at.on(sample)->gradient();
  const double length = 1e-6 * (1 + at.x().norm());
  Vector image = gradient;
  for (int iteration = 0; iteration < 4; ++iteration) {
    image = (at.moved(length * image.normalized()).on(sample)->gradient() - gradient) / length;
  }
  return image.norm() > 0 ? image.norm() : 1;
}

class Epochs {
 public:
  Epochs(std::size_t n_terms, const Schedule& schedule, const StochasticMethod& method,
         std::uint64_t seed)
      : method_(method),
        random_(seed),
        n_terms_(n_terms),
        is_automatic_(schedule.step == 0),
        step_(schedule.step),
        update_(method.update) {
    const std::size_t size = schedule.batch_size == 0 && method.batch_size > 0
                                 ? method.batch_size
                                 : batch_size_or_root(schedule, n_terms);
    n_batches_ = (n_terms + size - 1) / size;
    n_passes_ = (least_steps + n_batches_ - 1) / n_batches_;
    decay_steps_ = schedule.decay_steps > 0 ? schedule.decay_steps
                                            : method.decay_epochs * n_batches_ * n_passes_;
  }

  std::size_t terms_visited() const { return n_terms_ * n_passes_; }

  std::optional<Iterate> operator()(const Iterate& anchor) {
    if (n_steps_ == 0) {
      curvature_ = estimate_largest_curvature(anchor, random_);
    }
    // A noisy method must be free to rise a little, or its steps would shrink to nothing.
    first_value_ = n_steps_ == 0 ? anchor.value() : first_value_;
    const double allowed_rise =
        method_.is_variance_reduced ? 0 : 0.02 * (first_value_ - anchor.value());
    Trial trial = step_ > 0 ? attempt(anchor, step_) : best_first_epoch(anchor);
    for (int failures = 0; is_automatic_ && !(trial.change(anchor) < allowed_rise); ++failures) {
      if (failures == max_trials) {
        return std::isfinite(trial.change(anchor)) ? std::nullopt : std::optional(trial.end);
      }
      trial = attempt(anchor, trial.step / 2);
    }
    longest_step_ = std::max(longest_step_, trial.step);
    step_ = std::min(longest_step_, 1.2 * trial.step);
    n_rises_ += is_automatic_ && trial.change(anchor) > 0 ? 1 : 0;
    update_ = std::move(trial.update);
    n_steps_ += n_passes_ * n_batches_;
    return trial.end;
  }

 private:
  struct Trial {
    Iterate end;
    double step;
    decltype(StochasticMethod::update) update;

    double change(const Iterate& anchor) const {
      const double difference = change_of_value(anchor, end);
      return std::isfinite(difference) ? difference : infinity;
    }
  };

  Trial attempt(const Iterate& anchor, double step) {
    auto update = update_;
    Vector x = anchor.x();
    try {
      std::size_t k = n_steps_;
      for (std::size_t pass = 0; pass < n_passes_; ++pass) {
        for (const Sample& terms : shuffled_batches(n_terms_, n_batches_, random_)) {
          update(x, {anchor, terms, step / std::max(1 + k++ / decay_steps_, 1.0 + n_rises_),
                     curvature_, random_});
        }
      }
    } catch (const NotFinite&) {
      x.setConstant(missing);
    }
    return {Iterate(anchor.objective(), x), step, std::move(update)};
  }

  /// Walks along a logarithmic grid of lengths for as long as the epoch ends lower.
  Trial best_first_epoch(const Iterate& start) {
    const double guess = method_.first_guess_of_step(curvature_);
    Trial best = attempt(start, guess);
    for (const double factor : {3.0, 1 / 3.0}) {
      for (int trials = 0; trials < max_trials; ++trials) {
        Trial trial = attempt(start, factor * best.step);
        const bool is_too_long = factor < 1 && !(best.change(start) < 0);
        if (!is_too_long && !(trial.change(start) < std::min(0.0, best.change(start)))) {
          break;
        }
        best = std::move(trial);
      }
      if (best.step != guess) {
        break;
      }
    }
    return best;
  }

  const StochasticMethod& method_;
  Random random_;
  std::size_t n_terms_;
  bool is_automatic_;
  double step_;
  decltype(StochasticMethod::update) update_;
  std::size_t n_batches_;
  std::size_t n_passes_;
  double decay_steps_;
  std::size_t n_steps_ = 0;
  int n_rises_ = 0;  // each shortens the steps (Kesten's rule)
  double first_value_ = 0;
  double longest_step_ = 0;
  double curvature_ = 0;
};

}  // namespace

Vector Batch::gradient(const Vector& x, const Sample& other_terms) const {
  return Iterate(anchor.objective(), x).on(other_terms)->gradient();
}

Vector Batch::corrected_gradient(const Vector& x) const {
  return gradient(x) - anchor.on(terms)->gradient() + anchor.gradient();
}

Matrix Batch::sampled_hessian_times(const Vector& x, std::size_t size,
                                    const Matrix& columns) const {
  const Sample sample = draw_sample(anchor.objective().n_terms(), size, random);
  return checked_finite(
      Iterate(anchor.objective(), x).on(sample)->apply_to_columns(Curvature::hessian, columns));
}

Summary run_epochs(const Objective& objective, Vector& x, const Schedule& schedule,
                   const Controls& controls, const StochasticMethod& method) {
  require(schedule.step >= 0 && schedule.decay_steps >= 0, method.name,
          "a step and a decay of at least 0");
  const Epochs epochs(require_finite_sum(objective, method.name), schedule, method, controls.seed);
  Method loop{epochs};
  if (!method.is_variance_reduced) {
    loop.uses_exact_gradient = false;
    loop.max_iterations =
        static_cast<int>(std::clamp<std::size_t>(3'000'000 / epochs.terms_visited(), 100, 1000));
  }
  return run_loop(objective, x, controls, loop);
}

std::size_t batch_size_or_root(const Schedule& schedule, std::size_t n_terms) {
  return schedule.batch_size > 0 ? schedule.batch_size
                                 : static_cast<std::size_t>(std::ceil(std::sqrt(n_terms)));
}

}  // namespace ohmlens
