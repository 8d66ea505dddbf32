#pragma once

#include "ohmlens/study/model.h"

namespace ohmlens {

/// What marks an interface on the way down.
struct InterfaceRule {
  enum class Kind { value, steepest, rise, fall };
  enum class Crossing { first, last };

  Kind kind = Kind::value;
  double resistivity = missing;  // these two are for `value`
  Crossing crossing = Crossing::first;
};

/// Depths below the ground; NaN where there is no interface.
struct InterfacePick {
  double depth = missing;
  // As far up and down from it as the band holds its resistivity; NaN without a band.
  double shallowest = missing;
  double deepest = missing;
  bool is_seen = false;
};

/// Under points in the mesh's coordinates, down to a depth or else through the whole model.
std::vector<InterfacePick> pick_interface(const Model& model, const InterfaceRule& rule,
                                          const std::vector<Position>& points,
                                          std::optional<double> depth);

}  // namespace ohmlens
