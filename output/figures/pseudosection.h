#pragma once

#include "ohmlens/output/figures/sections.h"
#include "ohmlens/study/result.h"

namespace ohmlens {

/// Whether the electrodes stand in a line on the ground.
bool has_pseudosection(const Model& model);

/// Midpoints and pseudodepths if it has one, and else the numbers of the two patterns.
std::vector<Pixel> places_of(const Result& result, const std::vector<Index>& readings);
std::array<const char*, 2> axes_of_readings(const Model& model);

/// Of resistances: the apparent resistivities if there are factors, without their signs.
Vector sizes_shown(const Result& result, const Vector& resistances);
const char* name_of_sizes(const Result& result);

/// As wide as the model's section. Its cells are the readings, of which it shows those used.
Section pseudosection_of(const Result& result, const Section& of_model);

}  // namespace ohmlens
