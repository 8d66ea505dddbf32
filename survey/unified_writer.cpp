#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ohmlens/survey/unified.h"

namespace ohmlens {
namespace {

void append_positions(std::string& text, const std::vector<Position>& positions) {
  text += fmt::format("{}\n# x y z\n", positions.size());
  for (const Position& position : positions) {
    text += fmt::format("{}\t{}\t{}\n", position.x(), position.y(), position.z());
  }
}

}  // namespace

std::string format_unified(const Survey& survey) {
  using Column = std::pair<const char*, double Reading::*>;
  std::vector<Column> columns{{"r", &Reading::resistance},
                              {"k", &Reading::geometric_factor},
                              {"rhoa", &Reading::apparent_resistivity},
                              {"i", &Reading::current},
                              {"err", &Reading::relative_error},
                              {"err/Ohm", &Reading::absolute_error}};
  std::erase_if(columns, [&](const Column& column) {
    return std::ranges::all_of(survey.readings, [&](const Reading& reading) {
      return std::isnan(reading.*column.second);
    });
  });
  const bool all_valid = std::ranges::all_of(survey.readings, &Reading::valid);

  std::string text;
  append_positions(text, survey.electrodes);
  text += fmt::format("{}\n# a b m n", survey.readings.size());
  for (const Column& column : columns) {
    text += fmt::format(" {}", column.first);
  }
  text += all_valid ? "\n" : " valid\n";
  for (const Reading& reading : survey.readings) {
    const auto [a, b, m, n] = reading.electrodes;
    text += fmt::format("{}\t{}\t{}\t{}", a + 1, b + 1, m + 1, n + 1);
    for (const Column& column : columns) {
      const double value = reading.*column.second;
      text += fmt::format("\t{:.9g}", std::isfinite(value) ? value : 0.0);
    }
    text += all_valid ? "\n" : fmt::format("\t{:d}\n", reading.valid);
  }
  if (!survey.topography.empty()) {
    append_positions(text, survey.topography);
  }
  return text;
}

}  // namespace ohmlens
