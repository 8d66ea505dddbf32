#include "ohmlens/survey/io/formats/columns.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <utility>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"

namespace ohmlens {
namespace {

using enum Quantity;

bool is_coordinate(Quantity quantity) { return quantity < geometric_factor; }

/// Such as "mV" after "u", and the second words of the names that Prosys writes.
bool continues(const std::string& heading, const std::string& word) {
  const std::size_t bracket = word.find_first_of("([)]");
  const bool closes =
      bracket != std::string::npos && (word[bracket] == ')' || word[bracket] == ']');
  if (bracket == 0 || closes || word.starts_with('/') || word == "%" || heading.ends_with('/') ||
      heading == "global" || heading == "cole" || heading == "coef." || heading == "metal") {
    return true;
  }
  const Heading first = Heading::of(heading);
  return first.unit.empty() && first.quantity <= scatter &&
         (first.quantity < a || first.quantity > n) && Heading::of(word).quantity == other &&
         !plain_unit(word).empty() && !std::isnan(scale_of(first.quantity, plain_unit(word)));
}

/// With or without its unit.
bool is_called(const std::string& heading, const std::string& name) {
  const Heading own = Heading::of(heading);
  const Heading sought = Heading::of(name);
  return own.name == sought.name && (sought.unit.empty() || own.unit == sought.unit);
}

}  // namespace

bool is_of_a_reading(Quantity quantity) { return quantity >= xa && quantity <= overload; }

bool is_row_of_units(std::string_view line) {
  bool has_scale = false;
  for (const std::string& word : lower_case_words(line)) {
    const std::string unit = plain_unit(word);
    bool is_unit = unit.empty() || unit == "mrad" || unit == "mv/v";
    for (const Quantity quantity :
         {x, resistance, apparent_resistivity, voltage, current, relative_error}) {
      if (const double scale = scale_of(quantity, unit); !std::isnan(scale)) {
        is_unit = true;
        has_scale = has_scale || scale != 1;
      }
    }
    if (!is_unit) {
      return false;
    }
  }
  return has_scale;
}

std::vector<std::string> Columns::headings_in(std::string_view line) {
  constexpr std::size_t longest_heading = 40;  // keeps a long line from taking quadratic time
  std::vector<std::string> headings;
  for (const std::string& word : lower_case_words(line)) {
    if (!headings.empty() && headings.back().size() < longest_heading &&
        (continues(headings.back(), word) ||
         (word == "ma" && Heading::of(headings.back()).quantity == current &&
          Heading::of(headings.back()).unit.empty()))) {
      headings.back() += " " + word;
    } else {
      headings.push_back(word);
    }
  }
  return headings;
}

Columns::Columns(const std::vector<std::string>& headings) {
  std::string length_unit;
  bool has_electrodes = false;
  for (const std::string& text : headings) {
    Heading& heading = headings_.emplace_back(Heading::of(text));
    has_electrodes = has_electrodes || heading.quantity == a;
    if (heading.name == "z" && has_electrodes) {
      heading.quantity = resistance;  // impedance
    }
    const std::string& unit = is_coordinate(heading.quantity) ? heading.unit
                              : heading.quantity == other     ? heading.name
                                                              : length_unit;
    length_unit = unit.empty() || std::isnan(scale_of(x, unit)) ? length_unit : unit;
  }
  for (Heading& heading : headings_) {
    if (is_coordinate(heading.quantity) && heading.unit.empty()) {
      heading.unit = length_unit;
    }
  }
  index();
  if (has(polarization) && has(polarization_error)) {
    const std::string name = heading(find(polarization_error).value()).name;
    define(name, polarization_error, heading(find(polarization).value()).unit);
  }
}

void Columns::index() {
  first_ = {};
  scales_.resize(size());
  for (std::size_t column = size(); column-- > 0;) {
    first_[static_cast<std::size_t>(headings_[column].quantity)] = column;
    scales_[column] = headings_[column].scale();
  }
}

std::optional<std::size_t> Columns::named(std::string_view name) const {
  const auto found = std::ranges::find(headings_, name, &Heading::name);
  return found == headings_.end() ? std::nullopt
                                  : std::optional<std::size_t>(found - headings_.begin());
}

std::size_t Columns::n_named() const {
  return std::ranges::count_if(headings_,
                               [](const Heading& heading) { return heading.quantity < label; });
}

std::size_t Columns::n_leading_coordinates() const {
  std::size_t count = 0;
  while (count < size() && headings_[count].quantity <= depth &&
         find(headings_[count].quantity) == count) {
    ++count;
  }
  return count;
}

void Columns::define(std::string_view name, Quantity quantity, const std::string& unit) {
  if (const std::optional<std::size_t> column = named(name)) {
    Heading& heading = headings_[*column];
    heading.quantity = quantity;
    heading.unit = heading.unit.empty() ? unit : heading.unit;
    index();
  }
}

void Columns::keep(std::size_t count, const std::function<bool(Quantity)>& is_wanted,
                   const TextTable& table) {
  headings_.resize(count);
  for (Heading& heading : headings_) {
    heading.quantity = is_wanted(heading.quantity) ? heading.quantity : other;
  }
  index();
  for (std::size_t column = 0; column < count; ++column) {
    const Heading& heading = headings_[column];
    if (std::isnan(scales_[column])) {
      table.fail(std::format("the unit of the column {:?} is unknown; it may be {}", heading.text,
                             known_units(heading.quantity)));
    }
    if (heading.quantity != other && heading.quantity != polarization &&
        heading.quantity != label && find(heading.quantity) != column) {
      table.fail(
          std::format("the columns {:?} and {:?} name the same quantity; name all columns in "
                      "Data/Columns, with a dash for those to skip",
                      headings_[find(heading.quantity).value()].text, heading.text));
    }
  }
}

void Columns::prefer_filled(const TextTable& table) {
  const auto is_filled = [&](std::size_t column) {
    for (TextTable rows = table; !rows.fields().empty(); rows.next_fields()) {
      if (column < rows.fields().size() &&
          std::isnormal(parse_cell(rows.fields()[column]).value_or(0))) {
        return true;
      }
    }
    return false;
  };
  const auto drop = [&](Quantity quantity) {
    headings_[find(quantity).value()].quantity = other;
    index();
  };
  if (has(resistance) && has(voltage) && has(current) && !is_filled(find(resistance).value())) {
    drop(resistance);
  }
  while (std::ranges::count(headings_, polarization, &Heading::quantity) > 1 &&
         !is_filled(find(polarization).value())) {
    drop(polarization);
  }
}

std::vector<ColumnUse> Columns::uses() const {
  std::vector<ColumnUse> all;
  for (const auto& [column, heading] : std::views::enumerate(headings_)) {
    const bool is_used = std::cmp_equal(find(heading.quantity).value(), column);
    ColumnUse use{trimmed(heading.text), is_used ? meaning_of(heading.quantity) : ""};
    const std::string units = known_units(heading.quantity);
    if (!use.meaning.empty() && heading.quantity == polarization) {
      use.unit = unit_of_polarization();
    } else if (!use.meaning.empty() && !units.empty()) {
      use.is_unit_assumed = heading.unit.empty();
      use.unit = !heading.unit.empty()  ? spelled(heading.unit)
                 : heading.scale() != 1 ? "%"
                                        : units.substr(0, units.find(','));
    }
    if (!use.meaning.empty() || !(heading.name.empty() || heading.name == "-")) {
      all.push_back(std::move(use));
    }
  }
  return all;
}

std::optional<bool> Columns::read_flag(Quantity quantity, TextTable& table) const {
  const std::optional<std::size_t> column = find(quantity);
  if (!column || *column >= table.fields().size() || table.fields()[*column].empty()) {
    return std::nullopt;
  }
  if (const std::string_view cell = table.fields()[*column]; cell[0] > '9') {
    const std::string word = lower_case(cell);
    if (word == "true" || word == "yes" || word == "wahr") {
      return true;
    }
    if (word == "false" || word == "no" || word == "falsch") {
      return false;
    }
  }
  return table.number(*column) != 0;
}

Reading Columns::read_values(TextTable& table) const {
  // Programs fill the columns that they do not use with zeros.
  const auto given = [&](Quantity quantity) {
    const double value = read(quantity, table);
    return value == 0 ? missing : value;
  };
  // A cell such as 2.5% is a relative error, whatever its column says.
  const auto percentage = [&](Quantity quantity) {
    return find(quantity).and_then([&](std::size_t column) { return table.percentage(column); });
  };
  const auto error = [&](Quantity quantity) {
    return percentage(quantity) ? missing : given(quantity);
  };
  Reading reading{.resistance = given(resistance),
                  .apparent_resistivity = given(apparent_resistivity),
                  .geometric_factor = given(geometric_factor),
                  .current = given(current),
                  .relative_error = error(relative_error),
                  .absolute_error = error(absolute_error),
                  .scatter = percentage(scatter).value_or(error(scatter)),
                  .polarization = read(polarization, table),
                  .polarization_error = given(polarization_error),
                  .line = table.line(),
                  .valid = read_flag(valid, table).value_or(true) &&
                           !read_flag(overload, table).value_or(false)};
  if (std::isnan(reading.resistance)) {
    reading.resistance = given(voltage) / reading.current;
  }
  if (has(apparent_error)) {
    reading.relative_error = std::abs(error(apparent_error) / reading.apparent_resistivity);
  }
  for (const Quantity kind : {relative_error, absolute_error, apparent_error}) {
    reading.relative_error = percentage(kind).value_or(reading.relative_error);
  }
  return reading;
}

std::string Columns::unit_of_polarization() const {
  const std::optional<std::size_t> column = find(polarization);
  if (!column) {
    return "";
  }
  const Heading& heading = headings_[*column];
  return !heading.unit.empty()            ? polarization_unit(heading.unit)
         : heading.name.starts_with("ph") ? "mrad"
         : heading.name == "ma"           ? "mV/V"
                                          : "";
}

ColumnNames::ColumnNames(const std::string& setting) {
  for (const auto part : std::views::split(setting, ',')) {
    const std::string entry = trimmed(std::string_view(part));
    const std::size_t equals = entry.rfind('=');
    const std::string name = trimmed(entry.substr(equals + 1));
    if (const Heading heading = Heading::of(name);
        name != "-" && !name.empty() &&
        (heading.quantity == other || std::isnan(heading.scale()))) {
      throw InputError(std::format(
          "Data/Columns cannot hold {:?}; it takes names between commas, such as \"xa, xb, xm, xn, "
          "-, u/mV, i/mA, err/%\", or new names such as \"Vp = u/mV\"",
          name));
    }
    if (equals == std::string::npos) {
      in_order_.push_back(name);
    } else {
      new_names_.emplace_back(trimmed(entry.substr(0, equals)), name);
    }
  }
  if (!in_order_.empty() && !new_names_.empty()) {
    throw InputError("Data/Columns takes either all columns in order, or only \"old = new\" names");
  }
}

std::vector<std::string> ColumnNames::renamed(std::vector<std::string> headings) const {
  for (std::string& heading : headings) {
    const auto entry = std::ranges::find_if(
        new_names_, [&](const auto& names) { return is_called(heading, names.first); });
    if (entry != new_names_.end()) {
      const std::string old_unit = Heading::of(heading).unit;
      const Heading with_old_unit = Heading::of(entry->second + "/" + old_unit);
      const bool keeps_unit = Heading::of(entry->second).unit.empty() && !old_unit.empty() &&
                              with_old_unit.quantity != other && !std::isnan(with_old_unit.scale());
      heading = keeps_unit ? with_old_unit.text : entry->second;
    }
  }
  return headings;
}

void ColumnNames::require_old_names(const std::vector<std::string>& headings,
                                    const TextTable& table) const {
  for (const std::string& old_name : new_names_ | std::views::keys) {
    if (std::ranges::none_of(headings,
                             [&](const auto& text) { return is_called(text, old_name); })) {
      table.fail(
          std::format("Data/Columns names the column {:?}, which this header lacks", old_name));
    }
  }
}

}  // namespace ohmlens
