#pragma once

#include "ohmlens/app/run.h"
#include "ohmlens/meshes/ground.h"

namespace ohmlens {

struct Simulation {
  GroundModel ground;
  Vector readings;  // without noise
  Vector geometric_factors;
  Survey survey;  // with the noisy readings for its values
  std::size_t pde_solves;
  std::size_t factorizations;
};

/// The readings of a survey over the true model of the settings.
Simulation simulate_survey(Run& run, const Survey& survey, const Site& site);

}  // namespace ohmlens
