#pragma once

#include "ohmlens/survey/profile.h"

namespace ohmlens {

/// The longest edge allowed: a fraction of the electrode spacing, plus a slope times the distance.
struct Grading {
  double at_electrode;
  double slope;
};

/// The distinct places of some electrodes of a profile, and the cell sizes that they call for.
class ElectrodeLine {
 public:
  ElectrodeLine(const Profile& profile, const std::vector<int>& electrodes);

  double typical_spacing() const;
  /// The least length that any electrode allows at a point, with spacings of at most `scale`.
  double edge_length(const Position& point, Grading grading, double scale = infinity) const;

 private:
  std::vector<Position> places_;  // from left to right
  std::vector<double> spacings_;  // to the nearest neighbour
};

}  // namespace ohmlens
