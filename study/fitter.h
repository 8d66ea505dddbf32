#pragma once

#include "ohmlens/inverse/imaging/final_model.h"
#include "ohmlens/inverse/methods/method_catalogue.h"
#include "ohmlens/study/inversion.h"
#include "ohmlens/study/problem_parts.h"

namespace ohmlens {

/// The fit of one set of readings by the best of the listed methods.
struct Solution {
  Readings readings;
  Fit fit = {};
  std::shared_ptr<const Misfit> misfit;
  Vector predicted;  // of the fitted readings
  Tally cost = {};
  std::string method;
  double seconds = 0;
  double weight = missing;  // of the prior
  bool is_exact = false;    // each step took all readings
};

/// The state of one call of `invert`. It runs the methods, and records them in the result.
class Fitter {
 public:
  Fitter(const Problem& problem, const InversionOptions& inversion_options, const Context& context,
         const Resumption& resumption);

  InverseProblem problem_of(const Readings& readings) const { return problem_of(readings, prior); }
  InverseProblem problem_of(const Readings& readings, const PriorModel& known) const {
    return {readings,
            known,
            parts.domain,
            forward,
            parts.resources,
            parts.scale,
            static_cast<std::uint64_t>(context_.seed),
            parts.site ? &*parts.site : nullptr};
  }
  /// Of the model's cells.
  Vector conductivity_at(const Vector& x) const;

  /// Tells the resumption that the run has begun, and with what.
  void mark_start() const;
  /// `time_step` numbers a fit of a series. `at_first_guess` may save the first solves.
  Solution solve(Readings readings, const FitStopping& stopping, std::optional<int> time_step = {},
                 std::shared_ptr<MisfitEvaluation> at_first_guess = nullptr);
  bool is_told_to_stop() const { return context_.control() == Control::stop; }
  Verdict verdict_on(const Solution& solution) const;
  /// Says what errors the fit has estimated, if any.
  void note_errors(const Solution& solution);

  const Problem::Parts& parts;
  const InversionOptions& options;
  ForwardModel forward;  // counts this call's solves alone
  PriorModel prior;      // time steps change it
  Remarks remarks;
  Inversion result;
  Latitude latitude;    // of the last fit, if it was improved
  Vector smooth_model;  // of that fit
  Tally recalled_cost;  // of the time steps that a checkpoint has saved

 private:
  /// Tries each method. Its fit has its misfit.
  FinishedFit attempt_all(const std::vector<InversionMethod>& methods, const Readings& readings,
                          std::optional<int> time_step,
                          std::shared_ptr<MisfitEvaluation> at_first_guess);
  /// The checkpoint's next one, for a misfit of the same readings.
  FinishedFit recall(const Misfit& misfit, int time_step);
  /// Fills in the attempt, whose cost so far is that of earlier work.
  Fit run(const InversionMethod& method, const Readings& readings, const Prior& smoothness,
          Continuation continuation, Attempt& attempt);
  /// Replaces a smooth fit by a sharper one, if the options ask for that.
  void improve(Fit& fit, const InversionMethod& method, const Readings& readings,
               const FitObserver& observer, const RefitContinuation& continuation);
  Continuation resume(Attempt& attempt, const Readings& readings);

  const Context& context_;
  const Resumption& resumption_;
  std::span<const FinishedFit> to_recall_;
};

}  // namespace ohmlens
