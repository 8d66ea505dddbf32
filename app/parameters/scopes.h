#pragma once

#include "ohmlens/app/parameters/settings.h"

namespace ohmlens {

/// A parameter that the command line sets, and how it does so, as in "--reference".
struct GivenKey {
  std::string key;
  std::string spelling;
};

/// Throws an InputError for a `given` key that the run cannot use, which says where it applies.
/// Returns a note on such keys from a parameter file, or nothing.
std::optional<std::string> check_scopes(const std::string& command, Settings settings,
                                        const std::vector<GivenKey>& given);

}  // namespace ohmlens
