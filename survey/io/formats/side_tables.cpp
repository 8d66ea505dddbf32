#include "ohmlens/survey/io/formats/side_tables.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/io/formats/named_table.h"

namespace ohmlens {
namespace {

using enum Quantity;

/// A height such as -9999 marks no data, unless x marks the whole point as a remote pole.
bool is_no_height(double height, double along) {
  constexpr double lowest_height = -9000;  // m; -999 may be a real one
  return height < lowest_height && is_run_of_nines(height) && !is_run_of_nines(along);
}

/// One such as "Ortho height".
std::optional<std::size_t> column_of_heights(const Columns& columns) {
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (const char* word : {"elev", "height", "altit"}) {
      if (const Heading& heading = columns.heading(column);
          heading.quantity == other && (heading.name.contains(word) || heading.name == "ele")) {
        return column;
      }
    }
  }
  return std::nullopt;
}

/// The columns of longitude and latitude.
std::optional<std::array<std::size_t, 2>> columns_of_degrees(const Columns& columns) {
  const auto first_named = [&](std::initializer_list<const char*> names) {
    std::optional<std::size_t> column;
    for (const char* name : names) {
      column = column ? column : columns.named(name);
    }
    return column;
  };
  const auto longitude = first_named({"longitude", "lon", "long", "lng"});
  const auto latitude = first_named({"latitude", "lat"});
  if (!longitude || !latitude) {
    return std::nullopt;
  }
  return std::array{*longitude, *latitude};
}

bool is_header_of_points(const Columns& columns) {
  if (columns_of_degrees(columns)) {
    return true;
  }
  const auto n_coordinates = std::ranges::count_if(
      std::array{x, y, z, depth, tape}, [&](Quantity quantity) { return columns.has(quantity); });
  return n_coordinates + static_cast<int>(!columns.has(z) && column_of_heights(columns)) > 1 ||
         (n_coordinates == 1 && columns.has(label) && columns.size() < 4);
}

void add_point(PointTable& points, const Position& position, const TextTable& table) {
  if (points.positions.size() >= max_readings) {
    table.fail(std::format("the table has more than the limit of {} rows", max_readings));
  }
  points.positions.push_back(position);
  if (is_no_height(position.z(), position.x())) {
    points.positions.back().z() = missing;
  }
}

/// A column of heights must not be lost for its name.
void settle_heights(Columns& columns, PointTable& points) {
  const std::optional degrees = columns_of_degrees(columns);
  if (const auto column = column_of_heights(columns); column && !columns.has(z)) {
    columns.define(columns.heading(*column).name, z);
  }
  for (std::size_t column = 0; column < columns.size() && !columns.has(z) && !columns.has(depth);
       ++column) {
    if (const Heading& heading = columns.heading(column);
        heading.quantity == other && !heading.name.empty() &&
        !(degrees && std::ranges::contains(*degrees, column))) {
      points.warnings.push_back(std::format(
          "{} has no column z, and its column {:?} is not used; if that holds heights, name it z.",
          points.file, heading.text));
    }
  }
}

/// A receiver that lists both leaves eastings and northings empty until it is given a map.
bool is_on_a_map(NamedTable table) {
  return table.next_row() && std::isnormal(table.columns.read(x, table.rows)) &&
         std::isfinite(table.columns.read(y, table.rows));
}

/// Negative if the next cell names the southern or the western hemisphere.
double degrees_in(TextTable& row, std::size_t column) {
  const std::string next =
      column + 1 < row.fields().size() ? lower_case(row.fields()[column + 1]) : "";
  return next == "s" || next == "w" || next == "south" || next == "west"
             ? -std::abs(row.number(column))
             : row.number(column);
}

void read_named_points(NamedTable table, PointTable& points) {
  Columns& columns = table.columns;
  TextTable& rows = table.rows;
  settle_heights(columns, points);
  if (columns.has(x) && columns.has(tape)) {
    columns.define(columns.heading(columns.find(tape).value()).name, other);
  }
  if (columns.named("label")) {  // it beats a row number
    for (const char* name : {"id", "no", "nr", "number"}) {
      columns.define(name, other);
    }
  }
  columns.keep(
      columns.size(),
      [](Quantity kind) { return kind <= tape || (kind >= label && kind <= is_remote); }, rows);
  std::optional degrees = columns_of_degrees(columns);
  if (degrees && is_on_a_map(table)) {
    degrees.reset();
  }
  points.is_in_degrees = degrees.has_value();
  if (columns.has(tape) || columns.named("easting") || degrees) {
    points.follows_tape = columns.has(tape) && !degrees;
  }
  while (table.next_row()) {
    Position position(columns.read(columns.has(tape) ? tape : x, rows), columns.read(y, rows),
                      columns.read(z, rows));
    if (degrees) {
      position.head<2>() << degrees_in(rows, (*degrees)[0]), degrees_in(rows, (*degrees)[1]);
      // A receiver without a fix writes zeros.
      if (!(std::abs(position.x()) <= 360 && std::abs(position.y()) < 90) ||
          position.head<2>().isZero(0)) {
        rows.fail("expected a latitude and a longitude in decimal degrees");
      }
    }
    const double below = columns.read(depth, rows);
    if (!std::isnan(below)) {
      position.z() = (columns.has(z) ? position.z() : 0) - below;
    }
    if (columns.has(buried) || columns.has(depth)) {
      points.buried.push_back(columns.read_flag(buried, rows).value_or(std::abs(below) > 0));
    }
    const bool is_far = (position.array().abs() >= max_coordinate).any();
    points.is_remote.push_back(columns.read_flag(is_remote, rows).value_or(false) || is_far);
    if (const std::size_t column = columns.find(label).value_or(0); columns.has(label)) {
      const std::optional<Label> name =
          column < rows.fields().size() ? parse_label(rows.fields()[column]) : std::nullopt;
      points.labels.push_back(name.value_or(Label(0, -1)));
      if (columns.has(string)) {
        points.labels.back().first =
            rows.whole_number(columns.find(string).value(), 1'000'000, "the string");
      }
    }
    add_point(points, position, rows);
  }
  if (2 * std::ranges::count(points.labels, Label(0, -1)) >
      std::ssize(points.labels)) {  // mere names
    points.labels.clear();
  }
  std::ranges::copy(table.notes(), std::back_inserter(points.warnings));
}

/// Reads up to the first point, and returns the unit of length.
double read_preamble(TextTable& table, PointTable& points, double& count) {
  std::optional<double> unit;
  while (table.next_fields() && (table.n_numbers() < 2)) {
    const std::vector<std::string> words = lower_case_words(table.text());
    if (table.starts_with_number() && table.fields().size() == 1) {
      if (unit) {  // the flag of a .trn file
        points.follows_tape = table.whole_number(0, 2, "the type of distance") == 2;
      } else {
        count = table.number(0);
      }
    } else if (!words.empty() && words[0].starts_with("unit")) {
      const std::string name = words.back().substr(words.back().find_last_of("=:") + 1);
      unit = scale_of(x, name);
      if (std::isnan(*unit)) {
        table.fail(std::format("the unit {:?} is unknown", name));
      }
    } else if (TextTable ahead = table;
               ahead.next_fields() && ahead.n_numbers() > 1 &&
               Columns::of_words(table.text()).size() == ahead.n_numbers() &&
               (table.mentions("lat") || table.mentions("lon") ||
                table.text().find_first_of("([") != std::string_view::npos ||
                std::ranges::any_of(words, [](const std::string& word) {
                  return Heading::of(word).quantity != other;
                }))) {
      table.fail("cannot make out this header; name the columns x, y and z, in metres or feet");
    }
  }
  return unit.value_or(1);
}

/// Tells a column of electrode numbers from a coordinate.
void settle_plain_columns(const std::vector<Eigen::Vector4d>& rows, std::size_t width, double unit,
                          PointTable& points) {
  bool counts_rows = rows[0][0] == 0 || rows[0][0] == 1;
  bool second_rises = true;
  bool ends_in_flag = true;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    counts_rows = counts_rows && rows[i][0] == rows[0][0] + static_cast<double>(i);
    second_rises = second_rises && (i == 0 || rows[i][1] > rows[i - 1][1]);
    ends_in_flag = ends_in_flag && (rows[i][3] == 0 || rows[i][3] == 1);
  }
  points.may_count_rows = width == 2 && counts_rows && rows[0][0] == 1;
  const bool has_flat_y =
      std::ranges::all_of(rows, [&](const auto& row) { return row[1] == rows[0][1]; });
  counts_rows = counts_rows && !(width == 4 && ends_in_flag && has_flat_y);
  if ((width == 3 && counts_rows && second_rises) ||
      (width == 4 && !counts_rows && !ends_in_flag)) {
    throw InputError(points.file,
                     "the first column may be a number or a coordinate; add a header such as "
                     "\"label x z\" or \"x y z\"");
  }
  for (const Eigen::Vector4d& row : rows) {
    const bool is_numbered = width == 4 && counts_rows;
    points.positions.emplace_back(unit * (width == 2
                                              ? Position(row[0], missing, row[1])
                                              : Position(row.segment<3>(is_numbered ? 1 : 0))));
    if (width == 4 && !is_numbered) {
      points.buried.push_back(row[3] == 1);
    }
  }
  points.is_remote.resize(rows.size());
}

void read_plain_points(TextTable table, PointTable& points) {
  table.allow_mixed_separators();
  double count = missing;
  const double unit = read_preamble(table, points, count);
  const std::size_t width = table.n_numbers();
  if (width == 0) {
    return;
  }
  if (width > 4) {
    table.fail("expected rows of x z or x y z, or a header that names the columns");
  }
  std::vector<Eigen::Vector4d> rows;
  for (; !table.fields().empty(); table.next_numbers()) {
    if (table.n_numbers() == 1 && static_cast<double>(rows.size()) == count) {
      break;  // the closing flags of Res2DInv
    }
    table.expect_numbers(width, "the first row");
    if (rows.size() >= max_readings) {
      table.fail(std::format("the table has more than the limit of {} rows", max_readings));
    }
    Eigen::Vector4d& row = rows.emplace_back(Eigen::Vector4d::Zero());
    for (std::size_t field = 0; field < width; ++field) {
      const double value = table.number(field);
      const bool is_no_data = field + 1 == width && is_no_height(value, row[0]);
      row[static_cast<Index>(field)] =
          field > 0 && (std::isnan(value) || is_no_data) ? missing : table.coordinate(field);
    }
  }
  // DCIP2D starts its terrain with the count and a default height.
  if (width == 2 && rows.size() > 2 && rows[0][0] == static_cast<double>(rows.size() - 1) &&
      (rows[1][0] - rows[0][0]) * (rows[2][0] - rows[1][0]) <= 0) {
    rows.erase(rows.begin());
  }
  if (!rows.empty()) {
    settle_plain_columns(rows, width, unit, points);
  }
}

}  // namespace

bool PointTable::has(int axis) const {
  return std::ranges::any_of(positions, [&](const Position& p) { return !std::isnan(p[axis]); });
}

PointTable parse_point_table(const std::string& file, std::string_view text) {
  const TextTable table(file, text);
  PointTable points{.file = file};
  if (std::optional<NamedTable> named = NamedTable::find(table, is_header_of_points)) {
    read_named_points(std::move(*named), points);
  } else {
    read_plain_points(table, points);
  }
  if (points.positions.empty()) {
    throw InputError(file,
                     points.is_in_degrees
                         ? "write latitudes and longitudes as signed decimal degrees, as in -33.25"
                         : "the table holds no points");
  }
  return points;
}

void blaming(const PointTable& table, Survey& survey, const std::function<void()>& action) {
  std::ranges::copy(table.warnings, std::back_inserter(survey.warnings));
  try {
    action();
  } catch (const InputError& error) {
    throw InputError(table.file, error.what());
  }
}

}  // namespace ohmlens
