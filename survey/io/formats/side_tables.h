#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "ohmlens/survey/survey.h"

namespace ohmlens {

/// Electrodes or terrain points, in metres. What a row or the whole table lacks is NaN.
struct PointTable {
  std::string file;
  std::vector<Position> positions;
  std::vector<Label> labels;  // number -1 for a mere name; these three may be empty
  std::vector<bool> buried;
  std::vector<bool> is_remote;
  std::optional<bool> follows_tape;  // where the table says what kind of distance x is
  bool may_count_rows = false;       // x has no header, and is 1, 2, 3, ...
  bool is_in_degrees = false;        // x is the longitude, and y the latitude
  std::vector<std::string> warnings;

  bool has(int axis) const;
};

/// With named columns, or rows of x z, x y z, or a number and x y z. AGI's .trn is one too.
PointTable parse_point_table(const std::string& file, std::string_view text);

/// Passes on the table's warnings, and puts its name to an error of `action`.
void blaming(const PointTable& table, Survey& survey, const std::function<void()>& action);

}  // namespace ohmlens
