#pragma once

#include "ohmlens/app/settings.h"

namespace ohmlens {

/// Applies a .prm file. Paths in it are relative to it.
void read_parameter_file(const std::filesystem::path& file, Settings& settings);

/// Applies "Section/Key=value".
void set_parameter(const std::string& assignment, Settings& settings);

/// A valid .prm file with every parameter, its meaning and its value.
std::string format_parameters(Settings settings);

}  // namespace ohmlens
