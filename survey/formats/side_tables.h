#pragma once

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
  std::vector<std::string> warnings;

  bool has(int axis) const;
};

/// With named columns, or rows of x z, x y z, or a number and x y z. AGI's .trn is one too.
PointTable parse_point_table(const std::string& file, std::string_view text);

/// A survey file, and the points on the map that its tape runs through, from 0.
struct PlacedLine {
  std::string file;
  std::vector<Position> route;
};

/// Rows of a file name and x0 y0 x1 y1, as in BERT's .pro files. Empty for any other text.
std::vector<PlacedLine> parse_line_list(const std::string& file, std::string_view text);

}  // namespace ohmlens
