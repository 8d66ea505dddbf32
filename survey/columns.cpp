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
  static const std::map<std::string, Quantity> names{{"x", x},
                                                     {"y", y},
                                                     {"z", z},
                                                     {"h", z},
                                                     {"d", depth},
                                                     {"a", a},
                                                     {"b", b},
                                                     {"m", m},
                                                     {"n", n},
                                                     {"c1", a},
                                                     {"c2", b},
                                                     {"p1", m},
                                                     {"p2", n},
                                                     {"r", resistance},
                                                     {"rho", resistance},
                                                     {"resistance", resistance},
                                                     {"rhoa", apparent_resistivity},
                                                     {"rho_a", apparent_resistivity},
                                                     {"ra", apparent_resistivity},
                                                     {"k", geometric_factor},
                                                     {"u", voltage},
                                                     {"v", voltage},
                                                     {"i", current},
                                                     {"err", relative_error},
                                                     {"error", relative_error},
                                                     {"valid", valid}};
  const auto found = names.find(name);
  return found == names.end() ? other : found->second;
}

Units units_of(Quantity quantity) {
  switch (quantity) {
    case x:
    case y:
    case z:
    case depth:
    case geometric_factor:
      return {{"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"km", 1000}, {"ft", 0.3048}};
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

/// Rejoins "u", "[mv]" and "rhoa(ohm", "m)".
std::vector<std::string> with_units_attached(const std::vector<std::string>& words) {
  std::vector<std::string> joined;
  for (const std::string& word : words) {
    const std::size_t bracket = word.find_first_of("([)]");
    const bool closes =
        bracket != std::string::npos && (word[bracket] == ')' || word[bracket] == ']');
    if (!joined.empty() &&
        (bracket == 0 || closes || word.starts_with('/') || joined.back().ends_with('/'))) {
      joined.back() += word;
    } else {
      joined.push_back(word);
    }
  }
  return joined;
}

}  // namespace

Columns::Columns(const std::vector<std::string>& words) {
  for (const std::string& word : with_units_attached(words)) {
    const std::size_t name_end = std::min(word.find_first_of("/(["), word.size());
    std::string unit = word.substr(std::min(name_end + 1, word.size()));
    std::erase_if(unit, [](char c) { return c == ')' || c == ']'; });
    Quantity quantity = quantity_named(word.substr(0, name_end));
    if (quantity == z && word.starts_with('z') && has(a)) {
      quantity = resistance;  // impedance
    } else if (quantity == relative_error && units_of(absolute_error).contains(unit)) {
      quantity = absolute_error;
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
      table.fail(fmt::format("the columns \"{}\" and \"{}\" name the same quantity",
                             columns_[*find(column.quantity)].word, column.word));
    }
  }
}

double Columns::read(Quantity quantity, TextTable& table) const {
  const std::optional<std::size_t> index = find(quantity);
  return index ? columns_[*index].scale * table.number(*index) : not_a_number;
}

}  // namespace ohmlens
