#pragma once

#include "ohmlens/app/run.h"
#include "ohmlens/forward/linear_solver.h"
#include "ohmlens/meshes/ground.h"
#include "ohmlens/survey/recording.h"

namespace ohmlens {

struct Simulation {
  GroundModel ground;
  Vector readings;  // without noise
  Vector geometric_factors;
  Survey survey;  // with the noisy readings for its values
  Tally cost;
};

struct TankSimulation {
  GroundModel ground;
  Vector readings;  // without noise
  Vector noisy;
  Tally cost;
};

/// The readings of a recording's patterns over Model/Conductivity.
TankSimulation simulate_tank(Run& run, const Recording& recording, const Domain& domain);

/// The readings of a survey over the true model of the settings.
Simulation simulate_survey(Run& run, const Survey& survey, const Site& site, int time_step = 0);

}  // namespace ohmlens
