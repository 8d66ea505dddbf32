#pragma once

#include <filesystem>
#include <string_view>

#include "ohmlens/survey/survey.h"

// The unified data format of BERT and pyGIMLi; docs/formats.md describes it.

namespace ohmlens {

inline constexpr int max_electrodes = 100'000;
inline constexpr int max_readings = 10'000'000;

/// `file` names the text in errors.
Survey parse_unified(const std::string& file, std::string_view text);

Survey read_unified(const std::filesystem::path& path);

/// The columns are a, b, m, n and those of r, k, rhoa, i, err and valid that the survey has.
std::string format_unified(const Survey& survey);

}  // namespace ohmlens
