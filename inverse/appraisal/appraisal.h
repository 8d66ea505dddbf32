#pragma once

#include "ohmlens/inverse/inverse_problem.h"
#include "ohmlens/inverse/methods/fit.h"

namespace ohmlens {

struct AppraisalOptions {
  bool depth_of_investigation = false;
  bool resolution = false;
  int max_rank = 1024;
  bool band = true;

  void declare(OptionList& list) {
    list.flag("Appraisal/Depth of investigation", depth_of_investigation,
              "Adds the field doi to the model.");
    list.flag("Appraisal/Resolution", resolution, "Adds the fields resolution and uncertainty.");
    list.number("Appraisal/Max rank", max_rank, 16, 100'000,
                "The most directions that these two are computed from.");
    list.flag("Appraisal/Band", band,
              "Adds the fields lower and upper: the 5% and 95% values of the resistivity.");
  }

  bool is_wanted() const { return depth_of_investigation || resolution; }
};

/// How far a model can be trusted. The fields are of its cells, and empty unless asked for.
struct Appraisal {
  double weight;  // of the prior
  Vector depth_of_investigation;
  Vector resolution;
  Vector uncertainty;  // the standard deviation of ln rho
  // Of the last two; see resolution.h.
  Index rank = 0;
  double truncation = 0;
  double resolved_parameters = 0;
};

/// For a smooth or blocky fit.
Appraisal appraise(const InverseProblem& problem, const Fit& fit, const AppraisalOptions& options,
                   Remarks& remarks);

}  // namespace ohmlens
