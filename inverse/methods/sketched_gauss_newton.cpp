#include "ohmlens/inverse/methods/sketched_gauss_newton.h"

#include <algorithm>

#include "ohmlens/base/dense.h"
#include "ohmlens/forward/sensitivity/cross_sensitivities.h"
#include "ohmlens/forward/superposition.h"
#include "ohmlens/inverse/data/source_sampler.h"
#include "ohmlens/inverse/methods/sketch_model.h"
#include "ohmlens/solver/trace.h"

namespace ohmlens {
namespace {

constexpr Index first_size = 4;  // or up to twice that, until it holds `first_share` of the data
constexpr double first_share = 0.98;
constexpr Index growth = 2;
constexpr Index max_size = 32;
constexpr double reduction = 0.005;  // of the sketched misfit, that a step aims at
constexpr double memory = 0.5;       // of the earlier steps, whose roughness a step may undo
constexpr double safe_share = 0.7;   // of the room below the target, that the sketch may take up
/// A direction that is chosen from noisy residuals holds up to a whole row and column of their
/// noise. This share of that is left unfitted; with none, large tables give rough models.
constexpr double chosen_noise = 0.1;
constexpr Index n_probes = 10;
constexpr double probe_margin = 0.2;  // of the room, for their scatter
constexpr int max_retreats = 4;

Matrix side_by_side(const Matrix& left, const Matrix& right) {
  Matrix both(left.rows(), left.cols() + right.cols());
  both.reshaped() << left.reshaped(), right.reshaped();
  return both;
}

/// Adds the leading directions of `candidates` that lie outside the orthonormal `basis`.
void extend(Matrix& basis, const Matrix& candidates, Index size) {
  const Index count = size - basis.cols();
  if (count > 0) {
    const Matrix fresh =
        leading_directions(candidates - basis * (basis.transpose() * candidates), count).left;
    basis = orthonormal_columns(side_by_side(basis, fresh));
  }
}

class SketchedDescent {
 public:
  SketchedDescent(const Misfit& misfit, const DataTable& table, const Prior& prior, Vector start,
                  double target, std::uint64_t seed)
      : misfit_(misfit),
        table_(table),
        prior_(prior),
        target_(target),
        x_(std::move(start)),
        start_(x_),
        currents_(misfit.protocol().currents * table.source_scales.asDiagonal()),
        measurements_(misfit.protocol().measurements * table.measurement_scales.asDiagonal()),
        random_(probe_stream(seed)) {
    const Span span = span_of(currents_);
    if (span.size() < currents_.cols()) {
      span_basis_ = orthonormal_columns(span.combinations.transpose());
    }
    rank_ = span.size();
    const Index receiver_rank = span_of(measurements_).size();
    check_cost_ = std::min(rank_, receiver_rank);
    max_size_ = std::min(max_size, check_cost_);
    const Matrix data = in_span(table.values.transpose());
    outside_span_ = (table.values.transpose() - data).squaredNorm();
    const Directions leading = leading_directions(data, std::min(2 * first_size, max_size_));
    Index k = std::min(first_size, max_size_);
    while (k < leading.left.cols() && (leading.left.leftCols(k).transpose() * data).squaredNorm() <
                                          first_share * data.squaredNorm()) {
      ++k;
    }
    sources_ = leading.left.leftCols(k);
    receivers_ = leading.right.leftCols(k);
    here_ = look_at(x_);
    if (!here_.point) {
      throw std::invalid_argument("the start model has no valid conductivities");
    }
  }

  const Vector& x() const { return x_; }
  Index size() const { return sources_.cols(); }

  /// The misfit if all that has not been solved for were fitted to its errors.
  double hoped_chi2() const {
    return outside_span_ + here_.residual.squaredNorm() + noise(rank_ - size());
  }

  /// While steps gain much, they may cost as much as the check, since they improve the model too.
  bool is_worth_a_check() {
    const double room = target_ - outside_span_ - noise(rank_);
    const double excess = excess_of(here_.residual);
    const bool can_afford_step = solves_ + 2 * size() + growth <= check_cost_;
    const bool is_promising =
        excess < std::max((gain_ < 1.5 ? 1 : safe_share) * room, 0.2 * noise(size()));
    if (!is_promising || (can_afford_step && gain_ > 2 && excess > noise(size()))) {
      return false;
    }
    return rank_ < size() + 2 * n_probes || room <= 0 ||
           probed_chi2() <= target_ - probe_margin * room;
  }

  /// What is left then has too high a rank for a sketch, or is noise.
  bool is_stuck() const { return n_slow_steps_ >= 2; }

  std::unique_ptr<MisfitEvaluation> check() const {
    KnownFields known{side_by_side(sources_, here_.probes), here_.fields};
    for (std::size_t k = 0; k < here_.probe_fields.size(); ++k) {
      known.fields[k] = Block(here_.fields[k].matrix().rows(), known.mixtures.cols());
      known.fields[k].matrix() << here_.fields[k].matrix(), here_.probe_fields[k].matrix();
    }
    known.mixtures = table_.source_scales.asDiagonal() * known.mixtures;
    return here_.point->all_readings(std::move(known));
  }

  /// A failed check shows the whole residual.
  void learn_from(const MisfitEvaluation& exact) {
    Matrix residual = Matrix::Zero(table_.values.rows(), table_.values.cols());
    for (Index i = 0; i < exact.predicted().size(); ++i) {
      const auto [source, measurement] = misfit_.protocol().readings[i];
      residual(measurement, source) = table_.measurement_scales[measurement] *
                                          exact.predicted()[i] * table_.source_scales[source] -
                                      table_.values(measurement, source);
    }
    extend(sources_, in_span(residual.transpose()), std::min(size() + 2 * growth, max_size_));
    here_ = look_at(x_, std::move(here_.point));
  }

  /// None if no step lowers the misfit of the sketched sources.
  std::optional<FitIteration> advance() {
    const Index k = size();
    extend(receivers_, side_by_side(here_.residual, here_.probe_residual), k);
    const Fields adjoints = solve_for(*here_.point, measurements_ * receivers_);
    const ForwardModel& forward = here_.point->system().model();
    const Matrix observed = receivers_.transpose() * table_.values;
    const Matrix predicted = forward.electrode_potentials(adjoints).transpose() * currents_;
    const SketchModel model(misfit_.map(), x_,
                            cross_sensitivities(forward.discretization(), adjoints, here_.fields),
                            (predicted * sources_).reshaped(), (observed * sources_).reshaped());
    const double floor =
        noise(k) * (k + chosen_noise * (rank_ + receivers_.rows())) / receivers_.rows();
    const SketchModel::Step step = model.step_towards(
        std::max(reduction * ((predicted - observed) * sources_).squaredNorm(), floor), prior_,
        memory * (x_ - start_));

    const Matrix earlier_sources = sources_;
    extend(sources_, in_span((predicted - observed).transpose()), std::min(k + growth, max_size_));
    double length = 1;
    for (int retreats = 0; retreats < max_retreats && !step.change.isZero(0);
         ++retreats, length *= 0.4) {
      View trial = look_at(x_ + length * step.change);
      // Orthonormalizing keeps the first k columns, up to their signs.
      if (trial.point && trial.residual.leftCols(k).squaredNorm() < here_.residual.squaredNorm()) {
        gain_ = excess_of(here_.residual) /
                std::max(excess_of(trial.residual.leftCols(k)), 1e-3 * noise(k));
        n_slow_steps_ = gain_ < 1.2 ? n_slow_steps_ + 1 : 0;
        here_ = std::move(trial);
        x_ += length * step.change;
        return FitIteration{
            .weight = step.weight, .step_length = length, .cg_iterations = step.cg_iterations};
      }
    }
    sources_ = earlier_sources;
    return std::nullopt;
  }

 private:
  /// One model under the sketched sources, with the residual of every receiver.
  struct View {
    std::unique_ptr<MisfitPoint> point;
    Fields fields;
    Matrix residual;
    Matrix probes;  // the same for random mixtures outside the sketch, if it was probed
    Fields probe_fields;
    Matrix probe_residual;
  };

  View look_at(const Vector& x, std::unique_ptr<MisfitPoint> point = nullptr) {
    View view{point ? std::move(point) : misfit_.point(x)};
    if (view.point) {
      view.fields = solve_for(*view.point, currents_ * sources_);
      view.residual = residual_of(*view.point, view.fields, sources_);
    }
    return view;
  }

  /// Adds Hutchinson's estimate for the sources outside the sketch. A check reuses its solves.
  double probed_chi2() {
    here_.probes = in_span(probes_outside(sources_, n_probes, random_));
    here_.probe_fields = solve_for(*here_.point, currents_ * here_.probes);
    here_.probe_residual = residual_of(*here_.point, here_.probe_fields, here_.probes);
    return outside_span_ + here_.residual.squaredNorm() + here_.probe_residual.squaredNorm();
  }

  Matrix residual_of(const MisfitPoint& point, const Fields& fields, const Matrix& mixtures) const {
    return measurements_.transpose() * point.system().model().electrode_potentials(fields) -
           table_.values * mixtures;
  }

  Fields solve_for(const MisfitPoint& point, const Matrix& currents) {
    solves_ += currents.cols();
    return point.system().fields(currents.sparseView());
  }

  /// Mixtures outside the span of the sources drive no current, so their data are pure noise.
  Matrix in_span(const Matrix& mixtures) const {
    return span_basis_.size() > 0 ? span_basis_ * (span_basis_.transpose() * mixtures) : mixtures;
  }

  /// What noise adds to the misfit under so many mixtures of the sources.
  double noise(Index n_mixtures) const {
    return std::min(1.0, target_) * n_mixtures / currents_.cols();
  }
  double excess_of(const Matrix& residual) const {
    return residual.squaredNorm() - noise(residual.cols());
  }

  const Misfit& misfit_;
  const DataTable& table_;
  const Prior& prior_;
  double target_;
  Vector x_;
  Vector start_;
  SparseMatrix currents_;  // both scaled like the table
  SparseMatrix measurements_;
  Matrix span_basis_;  // empty if the sources are independent
  Index rank_;
  Index check_cost_;
  Index max_size_;
  double outside_span_;  // the part of the misfit that no model changes
  Matrix sources_;       // orthonormal mixtures
  Matrix receivers_;
  View here_;
  double gain_ = infinity;  // the last step's factor on the misfit above noise
  int n_slow_steps_ = 0;
  Index solves_ = 0;
  Random random_;
};

}  // namespace

Fit sketched_gauss_newton(const Misfit& misfit, const DataTable& table, const Prior& prior,
                          const Vector& start, const FitStopping& stopping,
                          const OccamOptions& options, const FitObserver& observer,
                          std::uint64_t seed) {
  SketchedDescent descent(misfit, table, prior, start, stopping.target_chi2, seed);
  int index = 0;
  bool has_checked = false;
  for (std::optional<FitIteration> iteration = FitIteration(); iteration; ++index) {
    const bool is_due = descent.is_worth_a_check();
    std::unique_ptr<MisfitEvaluation> exact = is_due && !has_checked ? descent.check() : nullptr;
    iteration->index = index;
    iteration->chi2 = exact ? exact->chi2() : descent.hoped_chi2();
    iteration->chi2_is_exact = exact != nullptr;
    iteration->n_sources = descent.size();
    const std::optional<Outcome> end = forced_end(observer(*iteration), index, stopping);
    if (end && !exact) {
      exact = descent.check();
    }
    const std::optional<Outcome> met =
        exact ? convergence(exact->chi2(), stopping.strictly()) : std::nullopt;
    if (met || end) {
      return {met ? *met : *end, index, descent.x(), std::move(exact)};
    }
    // A second check is the first evaluation of the exact method, which goes on if that fails too.
    const bool hands_over = (is_due && has_checked) || descent.is_stuck();
    if (exact && !hands_over) {
      descent.learn_from(*exact);
      has_checked = true;
    }
    iteration = hands_over ? std::nullopt : descent.advance();
  }

  --index;  // the last round made no step
  FitStopping rest = stopping;
  rest.target_chi2 /= 1 + rest.tolerance;  // that method may end so far above its target
  rest.aim = std::min(1.0, rest.aim * (1 + rest.tolerance));
  rest.max_iterations -= index;
  Fit fit = gauss_newton(
      misfit, prior, start, rest, options,
      [&](FitIteration iteration) {
        iteration.index += index;
        return observer(iteration);
      },
      descent.x());
  fit.iterations += index;
  fit.outcome = final_outcome(fit.misfit->chi2(), stopping.strictly(), fit.outcome);
  return fit;
}

bool sketching_pays(const Protocol& protocol, const DataTable& table) {
  // Where a few directions hold the data, either takes about five steps. One solves for both spans
  // in each, the other for its sketches and then for the smaller span.
  const Index sources = span_of(protocol.currents).size();
  const Index receivers = span_of(protocol.measurements).size();
  const Index sketches = 5 * 2 * (first_size + 2 * growth);
  return 2 * (sketches + std::min(sources, receivers)) < 5 * (sources + receivers) &&
         std::min(sources, receivers) >= 1.5 * max_size &&
         (table.values * leading_directions(table.values, 2 * first_size).right).squaredNorm() >=
             first_share * table.values.squaredNorm();
}

}  // namespace ohmlens
