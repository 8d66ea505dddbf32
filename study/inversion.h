#pragma once

#include "ohmlens/base/dates.h"
#include "ohmlens/inverse/appraisal/appraisal.h"
#include "ohmlens/inverse/imaging/refit.h"
#include "ohmlens/inverse/methods/few_layers.h"
#include "ohmlens/inverse/methods/polarization_fit.h"
#include "ohmlens/study/history.h"
#include "ohmlens/study/problem.h"
#include "ohmlens/study/verdict.h"

namespace ohmlens {

struct InversionOptions {
  MethodOptions method;
  PolarizationOptions ip;
  AppraisalOptions appraisal;
  bool keeps_iterations = false;

  void declare(OptionList& list) {
    method.declare(list);
    ip.declare(list);
    appraisal.declare(list);
    list.flag("Output/Iterations", keeps_iterations,
              "Whether the model of each step of gauss-newton is written, with iterations.pvd.");
  }
};

/// The fit of a series' reference, or of one time step.
struct StepResult : Prediction {
  std::string name;
  Vector conductivity;  // of the model's cells
  Outcome outcome;
  int iterations = 0;
  double seconds = 0;
  Verdict verdict = {};
};

struct TankFindings {
  double uniform_misfit;      // relative, of the best uniform body
  Vector contact_impedances;  // ohm m^2
};

/// The model and the readings of a series are those of its last step. Fields such as `lower`,
/// `upper`, `ratio`, `chargeability` and `doi` are in `model.fields`.
struct Inversion : Result {
  Outcome outcome;
  Verdict verdict;
  double weight = missing;                   // of the prior in the last step, if there was one
  Vector parameters;                         // all conductivities, in the problem's layout
  PriorKind prior = PriorKind::smooth;       // that the model was made with
  std::vector<Vector> other_conductivities;  // of models that fit as well, to first order
  bool has_known_edges = false;              // interfaces or fixed places
  FitStopping stopping;
  int iterations = 0;
  std::string method;  // what `auto` chose, or the best of a comparison
  double method_seconds = 0;
  std::optional<double> one_step_weight;  // of the prior, if that was the method
  std::vector<Attempt> attempts;          // of all methods and time steps, in order
  bool is_comparison = false;
  std::size_t coverage_solves = 0;  // after the fit, and not among its solves
  std::optional<double> model_error;
  Vector level_set;  // of the model's cells, if that was the prior

  bool is_series = false;
  std::vector<StepResult> steps;                // from the reference on, once that has been fitted
  std::vector<Vector> iterated_conductivities;  // with `keeps_iterations`
  std::optional<TankFindings> tank;
  std::optional<PolarizationFit> ip;
  std::optional<Appraisal> appraisal;
  std::optional<FewLayers> few_layers;  // beside the smooth ones of a layered model
  /// The other soundings of its table, in the order of the survey's `sites`. The caller adds them.
  std::vector<Inversion> further_sites;
  /// Of the survey, or of the reference and each step. The caller adds them, if they are known.
  std::vector<Date> dates;
};

/// All that a series needs of the fit of its reference or of a time step.
struct FinishedFit {
  Fit fit;           // without its misfit
  Vector predicted;  // of the fitted readings
  std::vector<Attempt> attempts;
  std::size_t best = 0;  // of those
};

/// What a single fit by gauss-newton has reached, or the fits that a series has finished. Any other
/// fit starts again.
struct Checkpoint {
  std::optional<DescentState> state;
  Tally cost;
  std::vector<HistoryRow> history;
  std::vector<FinishedFit> steps;
  std::optional<RefitState> refit;  // of the smooth model that `state` ends with
};

/// Lets an inversion go on where another of the same problem and options was stopped.
struct Resumption {
  std::optional<Checkpoint> from;
  /// Called on rank 0 as a run starts to fit, and after each step that has a state.
  std::function<void(const Checkpoint&)> keep;
  /// Called there after each fit of a series, which belongs at the end of the last one's `steps`.
  std::function<void(const FinishedFit&)> keep_step;
};

/// Fits the problem's readings and then its time steps or IP values. A fit that misses its target
/// is returned too: look at its outcome.
Inversion invert(const Problem& problem, const InversionOptions& options = {},
                 const Context& context = {}, const Resumption& resumption = {});

/// Pixels over the square round the model, top row first: 0 background, 1 resistive, 2 conductive.
Eigen::MatrixXi segmentation_of(const Inversion& inversion, int side);

}  // namespace ohmlens
