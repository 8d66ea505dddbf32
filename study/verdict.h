#pragma once

#include "ohmlens/inverse/methods/convergence.h"
#include "ohmlens/study/result.h"

namespace ohmlens {

enum class Grade { good, doubtful, poor };

const char* name_of(Grade grade);

/// How far a model can be relied on: the worst grade of its reasons, which are sentences.
struct Verdict {
  Grade grade = Grade::good;
  std::vector<std::string> reasons;

  void add(Grade its_grade, std::string reason);
};

/// What is known of a fit beside its prediction.
struct FitFindings {
  Status status = Status::converged;
  double target_chi2 = 1;
  bool has_telling_percentages = true;  // a tank's patterns give readings near zero by design
  std::vector<Index> unchecked;         // rows that shape the model, and that no others bear out
  double widest_gap = 0;                // as in a Fit
  bool has_given_weight = false;        // so that nothing kept it from fitting the noise
};

/// docs/reference/quality.md lists the rules.
Verdict verdict_of(const Prediction& fit, const FitFindings& findings);

}  // namespace ohmlens
