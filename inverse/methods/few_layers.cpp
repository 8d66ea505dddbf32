#include "ohmlens/inverse/methods/few_layers.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/layers/layered_model.h"

namespace ohmlens {
namespace {

constexpr Index max_layers = 8;
constexpr double equivalent_rise = 4;    // of the sum of squares: two standard deviations
constexpr double prior_deviation = 2.3;  // of each log about its start, which keeps it finite
constexpr double longest_step = 0.7;     // of any log

// The unknowns are the logs of the conductivities, of the thicknesses, and of any shifts.

Layers layers_at(const Vector& x, Index count) {
  Layers layers{x.segment(count, count - 1).array().exp(), x.head(count).array().exp()};
  std::partial_sum(layers.depths.begin(), layers.depths.end(), layers.depths.begin());
  return layers;
}

/// The steps that are nearest to a smooth model, in the least squares of its logs.
Vector steps_of(const Layers& smooth, const Vector& weights, Index count) {
  const Eigen::ArrayXd logs = smooth.conductivities.array().log();
  const Index size = logs.size();
  const auto mean_of = [&](Index begin, Index end) {
    return weights.segment(begin, end - begin).dot(logs.segment(begin, end - begin).matrix()) /
           weights.segment(begin, end - begin).sum();
  };
  Matrix costs =
      Matrix::Constant(size + 1, count + 1, infinity);  // of so many cells in so many steps
  Eigen::MatrixXi starts = Eigen::MatrixXi::Zero(size + 1, count + 1);
  costs(0, 0) = 0;
  for (int end = 1; end <= size; ++end) {
    Eigen::Array3d sums = Eigen::Array3d::Zero();
    for (int begin = end; begin-- > 0;) {
      sums += weights[begin] * Eigen::Array3d(1, logs[begin], logs[begin] * logs[begin]);
      for (Index step = 1; step <= count; ++step) {
        if (const double cost = costs(begin, step - 1) + sums[2] - sums[1] * sums[1] / sums[0];
            cost < costs(end, step)) {
          costs(end, step) = cost;
          starts(end, step) = begin;
        }
      }
    }
  }
  Vector x(2 * count - 1);
  for (Index step = count, end = size; step > 0; end = starts(end, step--)) {
    const Index begin = starts(end, step);
    x[step - 1] = mean_of(begin, end);
    if (step < count) {
      x[count + step - 1] =
          std::log(smooth.depths[end - 1] - (begin > 0 ? smooth.depths[begin - 1] : 0));
    }
  }
  return x;
}

/// The sum of squared residuals of one number of layers, with a weak pull to where it starts.
class LayerSearch {
 public:
  struct Place {
    Vector x;
    double squares = infinity;
    std::shared_ptr<MisfitEvaluation> misfit;
  };

  /// `scale` makes the misfit that sum.
  LayerSearch(const Misfit& misfit, double scale, Vector start, Index count)
      : misfit_(misfit), scale_(scale), start_(std::move(start)), n_layers_(count) {}

  Index n_layers() const { return n_layers_; }

  /// By Levenberg and Marquardt's method.
  Place best() const {
    constexpr int max_trials = 40;
    constexpr double least_gain = 0.02;
    Place place = at(start_);
    double damping = 1;
    Parabola parabola = parabola_at(place);
    for (int trial = 0; trial < max_trials; ++trial) {
      const Matrix damped =
          parabola.curvature + damping * Matrix::Identity(start_.size(), start_.size());
      Place next = at(place.x + shortened(-damped.llt().solve(parabola.slope)));
      const double gain = place.squares - next.squares;
      damping *= gain > 0 ? 0.2 : 10;
      if (gain > 0) {
        place = std::move(next);
        if (gain < least_gain * std::max(1.0, place.squares / 100)) {
          break;
        }
        parabola = parabola_at(place);
      }
    }
    return place;
  }

  /// The equivalent model with the lowest or highest of a conductivity or depth, by Jackson's most
  /// squares: each step goes to where the present parabola has it.
  Vector extreme(const Place& best, Index entry, double sign) const {
    constexpr int max_steps = 14;
    constexpr double settled = 0.02;  // of the entry's way so far
    constexpr double slack = 1.1;
    const auto gradient_at = [&](const Vector& x) {
      Vector gradient = Vector::Unit(x.size(), entry);
      if (entry >= n_layers_) {
        gradient.segment(n_layers_, entry - n_layers_ + 1) =
            x.segment(n_layers_, entry - n_layers_ + 1).array().exp();
      }
      return Vector(sign * gradient / gradient.sum());
    };
    const auto way_to = [&](const Vector& x) {
      const auto value = [&](const Vector& y) {
        return entry < n_layers_ ? y[entry]
                                 : std::log(layers_at(y, n_layers_).depths[entry - n_layers_]);
      };
      return sign * (value(x) - value(best.x));
    };
    Vector farthest = best.x;
    Place place = best;
    double boldness = 1;
    for (int count = 0; count < max_steps && place.misfit; ++count) {
      const Parabola parabola = parabola_at(place);
      const Eigen::LLT<Matrix> inverse(parabola.curvature);
      const Vector to_lowest = -inverse.solve(parabola.slope);
      const Vector gradient = gradient_at(place.x);
      const Vector outwards = inverse.solve(gradient);
      const double room =
          best.squares + equivalent_rise - place.squares - parabola.slope.dot(to_lowest);
      const Vector step =
          to_lowest + std::sqrt(std::max(0.0, room) / gradient.dot(outwards)) * outwards;
      place = at(place.x + boldness * shortened(step));
      if (place.squares > best.squares + slack * equivalent_rise) {
        boldness = std::max(0.3, 0.8 * boldness);
      } else if (const double gain = way_to(place.x) - way_to(farthest);
                 gain > -settled * way_to(farthest)) {
        farthest = gain > 0 ? place.x : farthest;
        if (gain < settled * way_to(farthest) &&
            place.squares > best.squares + equivalent_rise / slack) {
          break;
        }
      }
    }
    return farthest;
  }

 private:
  /// Half the gradient and half the Gauss-Newton matrix.
  struct Parabola {
    Vector slope;
    Matrix curvature;
  };

  static Vector shortened(const Vector& step) {
    return step / std::max(1.0, step.cwiseAbs().maxCoeff() / longest_step);
  }

  Place at(const Vector& x) const {
    Place place{x, infinity, misfit_.evaluate(x, {})};
    if (place.misfit) {
      place.squares =
          scale_ * place.misfit->value() + ((x - start_) / prior_deviation).squaredNorm();
    }
    return place;
  }

  Parabola parabola_at(const Place& place) const {
    constexpr double pull = 1 / (prior_deviation * prior_deviation);
    const Matrix identity = Matrix::Identity(start_.size(), start_.size());
    const Matrix jacobian = place.misfit->jacobian_times_columns(identity);
    return {scale_ * jacobian.transpose() * place.misfit->weighted_residuals() +
                pull * (place.x - start_),
            scale_ * jacobian.transpose() * jacobian + pull * identity};
  }

  const Misfit& misfit_;
  double scale_;
  Vector start_;
  Index n_layers_;
};

}  // namespace

FewLayers fit_few_layers(const InverseProblem& problem, const Fit& smooth) {
  const LayeredModel& model = *problem.forward.layers();
  const Protocol& protocol = *problem.readings.protocol;
  const Vector parameters = problem.prior.map.values(smooth.x);
  const Layers stack = model.layers_of(parameters);
  Observations data = problem.readings.fitted.data;
  for (const Index outlier : smooth.outliers) {
    data.flaws[outlier] = Flaw::outlier;
  }
  if (data.counts.size() > 0) {
    data.counts(smooth.outliers).setZero();
  }
  const Misfit misfit(problem.forward, protocol, data, logarithmic_map(),
                      {.plan = MemoryPlan(), .response = model.response_of_few(protocol)});
  const Vector shifts = problem.domain.layout().contacts(parameters).array().log();
  const auto n_readings = static_cast<double>(misfit.n_used());
  // Where even the smooth model misses the readings, their errors are too small.
  const double scale = n_readings / std::max(1.0, smooth.misfit->chi2());
  const Vector weights = (smooth.misfit->sensitivity()
                              .cwiseProduct(parameters)
                              .head(stack.conductivities.size())
                              .array() +
                          1e-9)
                             .sqrt();

  // Schwarz's criterion: each further unknown must lower the squares by the log of the count.
  std::optional<LayerSearch> chosen;
  LayerSearch::Place best;
  double best_score = infinity;
  const Index most =
      std::min({max_layers, std::max<Index>(1, misfit.n_used() / 2), weights.size()});
  for (Index count = 1; count <= most; ++count) {
    const double penalty = static_cast<double>(2 * count - 1) * std::log(n_readings);
    if (penalty + 0.7 * scale * smooth.misfit->chi2() > best_score) {
      break;  // no layers fit much better than the smooth model
    }
    Vector start(2 * count - 1 + shifts.size());
    start << steps_of(stack, weights, count), shifts;
    const LayerSearch search(misfit, scale, start, count);
    if (LayerSearch::Place place = search.best(); place.squares + penalty < best_score) {
      best_score = place.squares + penalty;
      best = std::move(place);
      chosen.emplace(search);
    }
  }

  const Index n_layers = chosen.value().n_layers();
  const Layers layers = layers_at(best.x, n_layers);
  FewLayers few{layers, best.misfit->chi2(), std::vector<Layers>(2 * (2 * n_layers - 1)), layers,
                layers};
  best.misfit->gradient();  // forms the Jacobian, before threads share it
  parallel_for(std::ssize(few.equivalents), [&](Index i) {
    few.equivalents[i] =
        layers_at(chosen.value().extreme(best, i / 2, i % 2 == 0 ? -1 : 1), n_layers);
  });
  for (const auto& [depths, conductivities] : few.equivalents) {
    few.lowest = {few.lowest.depths.cwiseMin(depths),
                  few.lowest.conductivities.cwiseMin(conductivities)};
    few.highest = {few.highest.depths.cwiseMax(depths),
                   few.highest.conductivities.cwiseMax(conductivities)};
  }
  return few;
}

}  // namespace ohmlens
