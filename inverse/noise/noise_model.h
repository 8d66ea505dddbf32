#pragma once

#include <optional>

#include "ohmlens/inverse/noise/blunders.h"

namespace ohmlens {

struct NoiseOptions {
  Norm norm = Norm::robust;
  LeastErrors least_errors;
  /// Patterns, as columns, that the ground may follow however smooth it is otherwise.
  SparseMatrix trends;
};

/// What the others predict for a reading that is set aside. It takes that one's place in a step,
/// since the smoothest model would sag into the gap.
struct StandIn {
  Index reading;
  double value;  // ohm
  double error;
  double looseness;  // its deviation, in errors of a sound reading
};

/// What the readings have said of one another.
struct Judgement {
  Vector confidence;                      // from 0 to 1; empty before the first judgement
  std::optional<ErrorParts> error_parts;  // once the errors have been estimated
  double noise_misfit = infinity;         // of the likeliest model
  bool is_settled = true;        // it would hardly move a model fitted under the one before
  std::vector<Index> unchecked;  // readings in use that the others cannot bear out
  std::vector<StandIn> stand_ins;
};

/// Where in a descent the readings are judged.
struct Occasion {
  bool is_far = false;         // from any fit, so that only the plain residuals can tell
  bool raises_errors = false;  // if they are estimated; a poor model must not pass for noise
  bool keeps_doubts = false;   // about readings that the model misses, so that the descent ends
};

/// The weights and errors of a misfit's readings, as docs/methods/statistics.md describes them.
class NoiseModel {
 public:
  /// Both must outlive it.
  NoiseModel(const Misfit& misfit, const NoiseOptions& options);

  /// Trusts every reading, and its error.
  Judgement first_judgement() const { return {trust_}; }
  Vector errors_under(const Judgement& judgement) const;
  /// For a step from a model with these predictions.
  Weighing weighing_at(const Vector& predicted, const Judgement& judgement) const;

  /// At a model with this `departure` from the prior's reference. It reweights the evaluation.
  Judgement judge(MisfitEvaluation& evaluation, const Prior& prior, const Vector& departure,
                  const Judgement& before, const Occasion& occasion) const;

 private:
  struct Hearing;

  DataSpace space_at(MisfitEvaluation& evaluation, const Prior& prior,
                     const Vector& departure) const;
  /// Finds the scales of the prior and the noise for the confidence so far.
  void fit_scales(Hearing& hearing) const;
  /// Finds the confidence for those scales. False if the same readings stay in use.
  bool find_blunders(Hearing& hearing, const Mask& barred) const;
  std::vector<StandIn> stand_ins_of(const Hearing& hearing,
                                    const MisfitEvaluation& evaluation) const;
  Judgement conclusion_of(Hearing& hearing, const Judgement& before, bool raises_errors) const;

  const Misfit& misfit_;
  const Experiment& data_;
  const NoiseOptions& options_;
  Vector trust_;  // 1, or 0 for a reading that the experiment does not use
  ElectrodeReadings electrodes_;
};

/// 1 for the readings that are not set aside, and else 0.
Vector in_use(const Vector& confidence);

}  // namespace ohmlens
