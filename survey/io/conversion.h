#pragma once

#include <filesystem>

#include "ohmlens/survey/geometry/site.h"
#include "ohmlens/survey/quality/screening.h"

namespace ohmlens {

/// The writable format that a file's name calls for.
std::string format_for(const std::filesystem::path& output, const Survey& survey);

/// Other formats hold resistances, which apparent resistivities give only with the site's factors.
void supply_factors(Survey& survey, const GeometryOptions& geometry);

/// Leaves out the readings that the user's limits and excluded electrodes set aside, and gives the
/// rest the errors that are set, and their values at the chosen frequency.
void apply_screening(Survey& survey, const Screening& screening);

}  // namespace ohmlens
