#pragma once

#include <functional>

#include "ohmlens/inverse/prior/roughness.h"

namespace ohmlens {

// What is known beforehand, as changes to a roughness and to the model that it is measured from.

/// Makes bodies `ratio` times as long along the layers as across them. `normal` is a unit vector.
void favour_layers(Roughness& roughness, const Mesh& mesh, const Position& normal, double ratio);

/// Lets the model jump between the neighbours for which `are_apart` holds.
void decouple(Roughness& roughness, const std::function<bool(int, int)>& are_apart);

/// `values` has one entry for each of the first unknowns, and NaN for the free ones.
void fix(Roughness& roughness, Vector& reference, const Vector& values);

/// 1 for each unknown that `fix` has not fixed, and else 0.
Vector free_unknowns(const Roughness& roughness);

/// Adds weight x (x - value)^2 for those unknowns. The sum is again a roughness, measured from a
/// new reference: the smoothest change of the old one towards the values.
void attract(Roughness& roughness, Vector& reference, const Vector& values, double weight);

}  // namespace ohmlens
