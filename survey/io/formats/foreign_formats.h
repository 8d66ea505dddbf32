#pragma once

#include <string>
#include <string_view>

namespace ohmlens {

/// The first kilobytes of a plain file. Empty for anything else, such as a pipe.
std::string opening_of(const std::string& file);

/// Throws an InputError that names the format and the way out, if it is known but cannot be read.
void refuse_foreign_format(const std::string& file, std::string_view opening);

}  // namespace ohmlens
