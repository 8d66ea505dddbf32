#pragma once

#include <filesystem>

#include "ohmlens/base/dates.h"

namespace ohmlens {

/// From the file's name, or else from its head: after the word date, or in a column of that name.
SpelledDate date_of_file(const std::filesystem::path& file);

}  // namespace ohmlens
