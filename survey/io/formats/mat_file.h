#pragma once

#include "ohmlens/survey/io/formats/number_arrays.h"

namespace ohmlens {

inline constexpr Index max_array_entries = 200'000'000;

bool is_mat_file(const std::string& file);

/// Reads MAT files of level 4, 5 or 7.3.
struct MatioPlugIn {
  static constexpr auto name = "matio";

  /// The names of the numeric arrays.
  std::vector<std::string> (*variables_in)(const std::string& file);
  /// Of a complex array, the real part.
  NumberArray (*read_variable)(const std::string& file, const std::string& variable);
};

}  // namespace ohmlens
