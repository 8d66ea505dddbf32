#pragma once

#include "ohmlens/survey/survey.h"

namespace ohmlens {

/// A survey to be tried before going out: parallel lines along x, with one standard array.
struct Plan {
  std::string array = "none";  // wenner, schlumberger, dipole-dipole, pole-dipole or pole-pole
  int n_electrodes = 32;       // in each line
  double spacing = 1;          // m, along the ground
  int n_lines = 1;
  double line_spacing = 2;
  int max_separation = 8;  // the factor n, between the current and the potential electrodes
};

/// Dipoles are one spacing long, and then twice as long again and again, each time from the
/// separation at which the shorter ones ended. Wenner and pole-pole take every length that fits.
Survey planned_survey(const Plan& plan);

}  // namespace ohmlens
