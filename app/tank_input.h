#pragma once

#include "ohmlens/app/settings.h"
#include "ohmlens/meshes/domain.h"
#include "ohmlens/survey/recording.h"

namespace ohmlens {

/// Whether the settings or the first file call for the complete electrode model.
bool is_tank(const Settings& settings);

/// One file's voltages with the patterns of the settings, or without a file those alone. A survey
/// in an ERT format brings its own patterns. `variable` names the voltages in a MAT file.
Recording load_recording(const Settings& settings, const std::string& file,
                         const std::string& variable);

/// From the Tank section, or from Mesh/File.
Domain tank_domain(const Settings& settings, int n_electrodes);

/// With the errors and filters of the Data section, for a fit of the readings themselves or of
/// their `change` since a reference.
Observations observations_of(const Recording& recording, const Vector& frame,
                             const Settings& settings, const Vector& change = {});

/// "0.1, 0.2"; `key` names the parameter in an error.
std::vector<double> parse_numbers(const std::string& text, const std::string& key);

}  // namespace ohmlens
