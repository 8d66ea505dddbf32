#pragma once

#include "ohmlens/study/problem_parts.h"

namespace ohmlens {

// The ground or tank of a set-up, and its readings over the true model.

/// Settles where the survey's electrodes are, and passes on what was assumed about them.
Site settled_site(Survey& survey, const ProblemOptions& options, Remarks& remarks);

ForwardModel ground_model(SetUp& set_up, const Domain& domain, const Site& site,
                          const Survey& survey);

/// From the Tank options, or from the user's mesh.
Domain tank_domain(const ProblemOptions& options, const Recording& recording);

ForwardModel tank_model(SetUp& set_up, const Domain& domain);

struct SyntheticReadings {
  GroundModel ground;
  Vector exact;
  Vector noisy;
  Tally cost;
};

struct SyntheticSurvey : SyntheticReadings {
  Vector geometric_factors;
  Survey survey;  // with the noisy readings for its values
};

SyntheticReadings synthetic_frame(SetUp& set_up, const Recording& recording, const Domain& domain);

SyntheticSurvey synthetic_survey(SetUp& set_up, const Survey& survey, const Site& site,
                                 int time_step = 0);

}  // namespace ohmlens
