#pragma once

#include <string_view>

namespace ohmlens {

// Files that are part of the program.

std::string_view explorer_markup();
std::string_view explorer_script();
std::string_view plotly_script();

}  // namespace ohmlens
