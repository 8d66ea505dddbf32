
#include <format>

#include "ohmlens/survey/io/formats/geotomo.h"
#include "ohmlens/survey/io/formats/readers.h"

namespace ohmlens {
namespace {

/// So many numbers, on any number of rows.
std::vector<double> read_list(TextTable& table, std::size_t count, std::string_view what) {
  std::vector<double> values;
  while (values.size() < count && table.next_numbers()) {
    for (std::size_t field = 0; field < table.fields().size(); ++field) {
      values.push_back(table.coordinate(field));
    }
  }
  if (values.size() != count) {
    table.fail(std::format("expected {} {}, but found {}", count, what, values.size()));
  }
  return values;
}

using GridLines = std::array<std::vector<double>, 2>;

GridLines read_grid(TextTable& table) {
  const std::array counts{header_flag(table, max_electrodes, "the number of x lines"),
                          header_flag(table, max_electrodes, "the number of y lines")};
  TextTable ahead = table;
  const bool is_listed = ahead.next_fields() && ahead.mentions("uniform");
  GridLines lines;
  for (int axis = 0; axis < 2; ++axis) {
    if (is_listed) {
      lines[axis] = read_list(table, counts[axis], "grid lines");
      continue;
    }
    header_number(table, "the spacing of the grid");
    const double spacing = table.coordinate(0);
    for (int line = 0; line < counts[axis]; ++line) {
      lines[axis].push_back(line * spacing);
    }
  }
  return lines;
}

/// The word "Topography", a flag, and the height of each grid point with x running fastest,
/// or a list of numbered points.
void read_grid_heights(TextTable& table, const GridLines& lines, Survey& survey) {
  if (table.starts_with_number() || !table.mentions("topo")) {
    if (table.starts_with_number() && table.number(0) != 0) {
      table.fail("this block after the readings is not supported");
    }
    return;
  }
  const int flag = header_flag(table, 2, "the topography flag");
  if (flag == 2) {
    table.fail(
        "Res3DInv's topography with distances along the surface (flag 2) is not supported; "
        "give the electrodes' positions with --electrodes, and remove this block");
  }
  if (TextTable ahead = table; flag == 1 && ahead.next_fields() && ahead.mentions("unstructured")) {
    const int count = header_flag(table, max_readings, "the number of topography points");
    const int count_line = table.line();
    table.next_numbers();
    table.read_rows(count, count_line, "topography points", [&] {
      table.expect_numbers(4, "a topography point");
      survey.topography.emplace_back(table.coordinate(1), table.coordinate(2), table.coordinate(3));
    });
  } else if (flag == 1) {
    const std::size_t width = lines[0].size();
    const std::vector<double> heights = read_list(table, width * lines[1].size(), "heights");
    for (std::size_t i = 0; i < heights.size(); ++i) {
      survey.topography.emplace_back(lines[0][i % width], lines[1][i / width], heights[i]);
    }
  }
}

}  // namespace

Survey read_res3dinv(TextTable table, const ReadOptions& options) {
  table.allow_mixed_separators();
  Survey survey;
  survey.format = "res3dinv";
  const GridLines lines = read_grid(table);
  const int code = header_flag(table, 100, "the array code");
  ValueColumns values;
  if (code == general_array) {
    values.read_general_header(table);
  } else if (code < 1 || code > 8) {
    table.fail(std::format("Res3DInv's array code {} is not supported", code));
  }
  if (TextTable ahead = table; ahead.next_fields() && !ahead.starts_with_number()) {
    ahead.fail(std::format("the option {:?} is not supported", ahead.text().substr(0, 60)));
  }
  const int count = header_flag(table, max_readings, "the number of readings");
  const int count_line = table.line();
  values.read_blocks(table, 0, survey);
  ElectrodeRegistry registry;
  read_announced_rows(table, count, count_line, [&] {
    const std::size_t first = code == general_array ? 1 : 0;
    const int n_listed = first == 1  ? n_listed_electrodes(table)
                         : code == 2 ? 2
                         : code == 6 ? 3
                                     : 4;
    Reading reading = values.read(table, first + std::size_t{2} * n_listed);
    reading.electrodes = listed_electrodes(table, first, n_listed, 1, registry);
    add_reading(survey, reading, table);
  });
  registry.hand_over(survey);
  values.finish(survey, "", options);
  read_grid_heights(table, lines, survey);
  return survey;
}

}  // namespace ohmlens
