#include "ohmlens/survey/io/placement.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <set>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/geometry/draping.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/geometry/profile.h"
#include "ohmlens/survey/io/formats/electrode_registry.h"

namespace ohmlens {
namespace {

/// For each electrode of the survey, its row of the table. Empty if they do not all have one.
using Rows = std::vector<int>;

std::string name_of(Label label) {
  return label.first == 0 ? std::format("{}", label.second)
                          : std::format("{} {}", label.first, label.second);
}

Rows rows_by_label(const std::vector<Label>& labels, const PointTable& table) {
  const auto has_one_string = [](const std::vector<Label>& all) {
    std::set<int> strings;
    for (const Label& label : all) {
      if (label.second >= 0) {
        strings.insert(label.first);
      }
    }
    return strings.size() <= 1;
  };
  const bool ignores_strings = has_one_string(labels) && has_one_string(table.labels);
  // A survey on one string may count through the several strings of its table.
  const bool counts_rows =
      table.labels.empty() ||
      (!ignores_strings && has_one_string(labels) &&
       (labels[0].first == 0 || !std::ranges::contains(table.labels, labels.back())));
  if (table.labels.empty() && !ignores_strings) {
    if (labels.size() != table.positions.size()) {
      throw InputError(
          "the survey names its electrodes by string and number; add a column "
          "\"label\" with values such as \"1 17\"");
    }
    return first_numbers(labels.size());
  }
  const auto key = [&](Label label) {
    return ignores_strings || counts_rows ? Label(0, label.second) : label;
  };
  std::map<Label, int> row_of;
  for (int row = 0; row < std::ssize(table.positions); ++row) {
    const Label label = counts_rows ? Label(0, row + 1) : key(table.labels[row]);
    if (label.second > 0 && !row_of.emplace(label, row).second) {
      throw InputError(std::format("electrode {} is listed twice", name_of(label)));
    }
  }
  Rows rows;
  for (const Label& label : labels) {
    if (!row_of.contains(key(label))) {
      throw InputError(std::format("the survey uses electrode {}, which is not among these {}",
                                   name_of(label), table.positions.size()));
    }
    rows.push_back(row_of[key(label)]);
  }
  return rows;
}

/// Where the table repeats the first `n_axes` coordinates, to a millimetre.
Rows rows_by_position(const std::vector<Position>& electrodes, const PointTable& table,
                      int n_axes) {
  const auto key = [&](const Position& position) {
    std::array<double, 3> rounded{};
    for (int axis = 0; axis < n_axes; ++axis) {
      rounded[axis] = std::isnan(position[axis]) ? 0 : std::round(1000 * position[axis]);
    }
    return rounded;
  };
  std::map<std::array<double, 3>, int> row_of;
  for (int row = 0; row < std::ssize(table.positions); ++row) {
    row_of.emplace(key(table.positions[row]), row);
  }
  Rows rows;
  for (const Position& electrode : electrodes) {
    const auto found = row_of.extract(key(electrode));
    if (found.empty()) {
      return {};
    }
    rows.push_back(found.mapped());
  }
  return rows;
}

/// The rows that are not remote, in the order of their labels.
Rows ordered_rows(const PointTable& table) {
  Rows rows;
  for (int row = 0; row < std::ssize(table.positions); ++row) {
    if (!table.is_remote[row] && (table.labels.empty() || table.labels[row].second >= 0)) {
      rows.push_back(row);
    }
  }
  if (!table.labels.empty()) {
    std::ranges::stable_sort(rows, {}, [&](int row) { return table.labels[row]; });
  }
  return rows;
}

/// For a line with a nominal spacing that leaves some of its electrodes out.
Rows rows_by_steps(const std::vector<Position>& electrodes, const Rows& ordered) {
  constexpr double off_step = 0.01;  // in steps; nominal positions are whole ones but for rounding
  double step = infinity;
  for (std::size_t i = 1; i < electrodes.size(); ++i) {
    step = std::min(step, electrodes[i].x() - electrodes[i - 1].x());
  }
  Rows rows;
  double place = 0;
  for (const Position& electrode : electrodes) {
    place = (electrode.x() - electrodes[0].x()) / step;
    if (!(std::abs(place - std::round(place)) < off_step && place >= 0 &&
          std::round(place) < static_cast<double>(ordered.size()))) {
      return {};
    }
    rows.push_back(ordered[std::lround(place)]);
  }
  return std::lround(place) + 1 == std::ssize(ordered) ? rows : Rows();
}

Rows rows_of(const Survey& survey, const PointTable& table) {
  const std::vector<Position>& electrodes = survey.electrodes;
  if (!survey.has_positions()) {
    return rows_by_label(survey.labels, table);
  }
  if (survey.numbers_electrodes &&
      (!table.labels.empty() || table.positions.size() == electrodes.size())) {
    std::vector<Label> numbers;
    for (int number = 1; number <= std::ssize(electrodes); ++number) {
      numbers.emplace_back(0, number);
    }
    return rows_by_label(numbers, table);
  }
  const Rows ordered = ordered_rows(table);
  const bool is_nominal_line = std::ranges::all_of(
      electrodes, [&](const Position& p) { return p.tail<2>() == electrodes[0].tail<2>(); });
  const Rows in_order = ordered.size() == electrodes.size() ? ordered : Rows();
  for (const Rows& rows : {is_nominal_line ? in_order : rows_by_position(electrodes, table, 3),
                           rows_by_position(electrodes, table, 2),
                           is_nominal_line ? rows_by_steps(electrodes, ordered) : in_order}) {
    if (!rows.empty()) {
      return rows;
    }
  }
  throw InputError(
      std::format("the table has {} electrodes and the survey {}, at other positions; "
                  "list the same ones, or give heights alone with --topography",
                  ordered.size(), electrodes.size()));
}

/// Interpolates the heights that some rows lack, along the way from row to row.
void fill_heights(PointTable& table) {
  Polyline known;
  std::vector<double> distances;
  const Rows rows = ordered_rows(table);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Position& position = table.positions[rows[i]];
    distances.push_back(
        i == 0 ? 0 : distances.back() + (position - table.positions[rows[i - 1]]).head<2>().norm());
    if (!std::isnan(position.z())) {
      known.points.emplace_back(distances.back(), position.z(), 0);
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    double& height = table.positions[rows[i]].z();
    height = !std::isnan(height)    ? height
             : known.points.empty() ? 0
                                    : known.height_at(distances[i]);
  }
}

/// What the table has no column for comes from the survey.
void complete(PointTable& table, const Survey& survey, const Rows& rows) {
  if (!table.has(0)) {
    if (!survey.has_positions() || rows.size() != table.positions.size()) {
      throw InputError("the table needs a column x");
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      table.positions[rows[i]].head<2>() = survey.electrodes[i].head<2>();
    }
    table.follows_tape = survey.follows_tape;
  }
  if (!table.has(2) && survey.has_positions()) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      table.positions[rows[i]].z() = survey.electrodes[i].z();
    }
  }
  const bool has_y = table.has(1);
  for (std::size_t row = 0; row < table.positions.size(); ++row) {
    Position& position = table.positions[row];
    position.y() = has_y ? position.y() : 0;
    if (!table.is_remote[row] && position.head<2>().hasNaN()) {
      throw InputError(std::format("the electrode in row {} of the table lacks x or y", row + 1));
    }
  }
  fill_heights(table);
}

/// For an electrode in plan, and the typical step between electrodes.
bool looks_like_degrees(const Position& place, double step) {
  constexpr double largest_step = 2e-3;  // 200 m as degrees, but only 2 mm as metres
  constexpr double largest_longitude = 180;
  constexpr double least_steps_from_origin = 2000;  // a tiny array in a laboratory lies nearer
  return step > 0 && step < largest_step && place.cwiseAbs().maxCoeff() <= largest_longitude &&
         place.norm() > least_steps_from_origin * step;
}

void check_scale(Survey& survey, double old_step) {
  constexpr double notable_change = 0.1;  // of the spacing; more than slopes and slack explain
  const std::vector<int> spread = spread_of(survey);
  std::vector<Position> plan = survey.electrodes;
  std::ranges::for_each(plan, [](Position& place) { place.z() = 0; });
  const double step = typical_step(spread, plan);
  if (!spread.empty() && looks_like_degrees(plan[spread[0]], step)) {
    throw InputError("x and y look like degrees; project them to metres, as with UTM");
  }
  if (const double now = typical_step(spread, survey.electrodes);
      std::abs(now / old_step - 1) > notable_change) {
    survey.notes.push_back(std::format(
        "The table changes the electrode spacing from {:.3g} to {:.3g} m; resistances stay.",
        old_step, now));
  }
}

void apply_electrodes(Survey& survey, PointTable& table, std::optional<bool> follows_tape) {
  if (table.positions.size() > max_electrodes) {
    throw InputError(
        std::format("the table has more than the limit of {} electrodes", max_electrodes));
  }
  std::vector<Position> places = table.positions;
  for (Position& place : places) {
    place = place.array().isNaN().select(0, place);
  }
  const std::vector<bool> are_poles = placeholder_poles(places);
  for (std::size_t row = 0; row < places.size(); ++row) {
    table.is_remote[row] = table.is_remote[row] || are_poles[row];
  }
  if (survey.counts_from_zero && std::ranges::contains(table.labels, 0, &Label::second)) {
    std::ranges::for_each(table.labels,
                          [](Label& label) { label.second += label.second < 0 ? 0 : 1; });
  }
  Rows rows = rows_of(survey, table);
  complete(table, survey, rows);
  const double old_step =
      survey.has_positions() ? typical_step(spread_of(survey), survey.electrodes) : missing;
  if (table.may_count_rows && old_step != 1) {
    throw InputError(
        "the first column may be a number or a distance; add a header such as \"label z\" or \"x "
        "z\"");
  }
  for (Reading& reading : survey.readings) {
    if (survey.has_positions()) {  // apparent resistivities rest on the old positions
      reading.resistance = resistance_of(reading, survey.electrodes);
      reading.apparent_resistivity = reading.geometric_factor = missing;
    }
  }
  for (int& row : rows) {
    row = table.is_remote[row] ? remote : row;
  }
  survey.renumber(rows);
  std::size_t count = table.positions.size();
  for (std::size_t row = count; row-- > 0;) {
    if (table.is_remote[row]) {  // in the middle of the list, it keeps its number
      table.positions[row].setZero();
      count -= static_cast<std::size_t>(row + 1 == count);
    }
  }
  survey.electrodes.assign(table.positions.begin(), table.positions.begin() + count);
  survey.buried = table.buried;
  survey.buried.resize(table.buried.empty() ? 0 : count);
  survey.labels.clear();
  check_scale(survey, old_step);
  survey.numbers_electrodes = true;
  survey.follows_tape = follows_tape.value_or(table.follows_tape.value_or(false));
  if (survey.follows_tape &&
      direction_of_line(spread_of(survey), survey.electrodes) == Position::UnitX()) {
    level_tape(survey);
  }
}

}  // namespace

void place_electrodes(Survey& survey, PointTable table, std::optional<bool> follows_tape) {
  blaming(table, survey, [&] { apply_electrodes(survey, table, follows_tape); });
}

bool is_on_one_string(const Survey& survey) {
  return !survey.has_positions() && survey.labels.front().first == survey.labels.back().first;
}

void space_evenly(Survey& survey, double spacing) {
  if (!is_on_one_string(survey)) {
    throw InputError(survey.file,
                     "Data/Spacing applies to a file that only numbers its electrodes, "
                     "on one cable; give other positions with --electrodes");
  }
  if (!(spacing > 0 && spacing * survey.labels.back().second < max_coordinate)) {
    throw InputError(survey.file, std::format("the electrode spacing cannot be {:g} m", spacing));
  }
  for (auto&& [place, label] : std::views::zip(survey.electrodes, survey.labels)) {
    place = {(label.second - 1) * spacing, 0, 0};
  }
  survey.labels.clear();
  survey.follows_tape = true;
}

void lay_along(Survey& survey, const std::vector<Position>& route) {
  require_positions(survey);
  if (direction_of_line(spread_of(survey), survey.electrodes) != Position::UnitX()) {
    throw InputError(survey.file, "only a line along x can be laid out by a list of lines");
  }
  pin_factors(survey);
  const double y = survey.electrodes[spread_of(survey)[0]].y();
  for (std::vector<Position>* points : {&survey.electrodes, &survey.topography}) {
    for (Position& point : *points) {
      double distance = point.x();
      std::size_t leg = 0;
      for (; leg + 2 < route.size() && distance > (route[leg + 1] - route[leg]).norm(); ++leg) {
        distance -= (route[leg + 1] - route[leg]).norm();
      }
      const Position along = (route[leg + 1] - route[leg]).normalized();
      const Position beside(-along.y(), along.x(), 0);
      point.head<2>() = (route[leg] + distance * along + (point.y() - y) * beside).head<2>();
    }
  }
}

}  // namespace ohmlens
