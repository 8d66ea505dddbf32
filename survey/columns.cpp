#include "ohmlens/survey/columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace ohmlens {
namespace {

using enum Quantity;
using Units = std::map<std::string, double>;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Quantity quantity_named(const std::string& name) {
  static const std::vector<std::pair<Quantity, std::string_view>> names{
      {x, " x easting "},
      {y, " y northing "},
      {z, " z h height elev elevation "},
      {depth, " d depth "},
      {a, " a c1 c+ "},
      {b, " b c2 c- "},
      {m, " m p1 p+ "},
      {n, " n p2 p- "},
      {resistance, " r rho resistance "},
      {apparent_resistivity, " rhoa rho_a ra "},
      {geometric_factor, " k "},
      {voltage, " u v "},
      {current, " i "},
      {relative_error, " err error "},
      {valid, " valid "}};
  for (const auto& [quantity, spellings] : names) {
    if (spellings.find(" " + name + " ") != std::string_view::npos) {
      return quantity;
    }
  }
  return other;
}

Units units_of(Quantity quantity) {
  switch (quantity) {
    case x:
    case y:
    case z:
    case depth:
    case geometric_factor:
      return {{"m", 1},     {"cm", 0.01},   {"mm", 0.001},
              {"km", 1000}, {"ft", 0.3048}, {"feet", 0.3048}};
    case resistance:
    case absolute_error:
      return {{"ohm", 1}, {"ohms", 1}, {"v/a", 1}, {"kohm", 1000}};
    case apparent_resistivity:
      return {{"ohmm", 1}, {"ohm.m", 1}, {"ohm*m", 1}, {"ohm-m", 1}, {"ohmmeter", 1}};
    case voltage:
      return {{"v", 1}, {"mv", 1e-3}, {"uv", 1e-6}, {"µv", 1e-6}};
    case current:
      return {{"a", 1}, {"ma", 1e-3}, {"ua", 1e-6}, {"µa", 1e-6}};
    case relative_error:
      return {{"%", 0.01}};
    default:
      return {};
  }
}

/// Rejoins "u", "[mv]" and "rhoa(ohm", "m)" and "u", "mv".
std::vector<std::string> with_units_attached(const std::vector<std::string>& words) {
  std::vector<std::string> joined;
  for (const std::string& word : words) {
    const std::size_t bracket = word.find_first_of("([)]");
    const bool closes =
        bracket != std::string::npos && (word[bracket] == ')' || word[bracket] == ']');
    if (!joined.empty() &&
        (bracket == 0 || closes || word.starts_with('/') || joined.back().ends_with('/'))) {
      joined.back() += word;
    } else if (!joined.empty() && quantity_named(word) == other &&
               units_of(quantity_named(joined.back())).contains(word)) {
      joined.back() += "/" + word;
    } else {
      joined.push_back(word);
    }
  }
  return joined;
}

/// "mv" of "u/mv", "u(mv)" and "[mv]"; all of a word without such marks.
std::string unit_in(std::string word) {
  word.erase(0, word.find_first_of("/([") + 1);
  std::erase_if(word, [](char c) { return c == ')' || c == ']'; });
  return word;
}

}  // namespace

bool is_row_of_units(std::string_view line) {
  bool has_scale = false;
  for (const std::string& word : lower_case_words(line)) {
    const std::string unit = unit_in(word);
    bool is_unit = unit.empty() || unit == "-" || unit == "mrad";
    for (const Quantity quantity :
         {x, resistance, apparent_resistivity, voltage, current, relative_error}) {
      if (const Units units = units_of(quantity);
          units.contains(unit) && word.find_first_of("/([") + 1 <= 1) {
        is_unit = true;
        has_scale = has_scale || units.at(unit) != 1;
      }
    }
    if (!is_unit) {
      return false;
    }
  }
  return has_scale;
}

Columns::Columns(std::string_view header) {
  const std::vector<std::string> words = with_units_attached(lower_case_words(header));
  std::string length_unit;
  for (const std::string& word : words) {
    length_unit = units_of(x).contains(unit_in(word)) ? unit_in(word) : length_unit;
  }
  for (const std::string& word : words) {
    const std::size_t name_end = std::min(word.find_first_of("/(["), word.size());
    std::string unit = name_end < word.size() ? unit_in(word) : "";
    Quantity quantity = quantity_named(word.substr(0, name_end));
    if (quantity == z && word.starts_with('z') && has(a)) {
      quantity = resistance;  // impedance
    } else if (quantity == relative_error && units_of(absolute_error).contains(unit)) {
      quantity = absolute_error;
    } else if (quantity <= depth && unit.empty()) {
      unit = length_unit;
    }
    Units units = units_of(quantity);
    units[""] = 1;
    columns_.push_back({word, quantity, units.contains(unit) ? units[unit] : not_a_number});
  }
}

std::optional<std::size_t> Columns::find(Quantity quantity) const {
  const auto found = std::ranges::find(columns_, quantity, &Column::quantity);
  return found == columns_.end() ? std::nullopt
                                 : std::optional<std::size_t>(found - columns_.begin());
}

std::size_t Columns::n_named() const {
  return size() - std::ranges::count(columns_, other, &Column::quantity);
}

std::size_t Columns::n_leading_coordinates() const {
  return std::ranges::find_if(columns_,
                              [](const Column& column) { return column.quantity > depth; }) -
         columns_.begin();
}

void Columns::keep(std::size_t count, const TextTable& table) {
  columns_.resize(count);
  for (std::size_t index = 0; index < count; ++index) {
    const Column& column = columns_[index];
    if (column.quantity != other && std::isnan(column.scale)) {
      table.fail(fmt::format("the unit of the column \"{}\" is unknown", column.word));
    }
    if (column.quantity != other && find(column.quantity) != index) {
      table.fail(fmt::format(R"(the columns "{}" and "{}" name the same quantity)",
                             columns_[*find(column.quantity)].word, column.word));
    }
  }
}

double Columns::read(Quantity quantity, TextTable& table) const {
  const std::optional<std::size_t> index = find(quantity);
  return index ? columns_[*index].scale * table.number(*index) : not_a_number;
}

}  // namespace ohmlens
