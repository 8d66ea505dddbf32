#include "ohmlens/survey/io/formats/geotomo.h"

#include <cmath>
#include <format>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/io/formats/columns.h"
#include "ohmlens/survey/io/plausibility/meanings.h"
#include "ohmlens/survey/io/plausibility/plausibility.h"
#include "ohmlens/survey/spectra.h"

namespace ohmlens {

namespace {

double doubt_of_order(const Survey& survey) {
  constexpr double exact = 0.05;  // in decades; errors that keep so near a share were set by a rule
  const auto ohms = [](const Reading& reading) {
    return std::fmax(std::abs(reading.resistance), std::abs(reading.apparent_resistivity));
  };
  const auto error = [&](const Reading& reading) {
    return std::isnan(reading.absolute_error) ? reading.relative_error
                                              : reading.absolute_error / ohms(reading);
  };
  const std::vector<double> errors = sampled(survey, error);
  const double spread = std::log10(std::abs(quantile(errors, 0.75) / quantile(errors, 0.25)));
  const double share_of_ip = median(sampled(survey, [](const Reading& reading) {
    return std::abs(reading.polarization_error / reading.polarization);
  }));
  // No error is negative, and a file that announces IP values has some.
  return doubt_of_errors(survey, error) + (quantile(errors, 0) < 0 ? 10 : 0) +
         4 * std::fmin(1, spread / exact) + doubt_of_size(share_of_ip, 0.1, 0.7) +
         (survey.has(&Reading::polarization) ? 0 : 6);
}

}  // namespace

double header_number(TextTable& table, std::string_view what) {
  table.next_numbers();
  table.expect_numbers(1, what);
  return table.number(0);
}

int header_flag(TextTable& table, int largest, std::string_view what) {
  header_number(table, what);
  return table.whole_number(0, largest, what);
}

void ValueColumns::read_general_header(TextTable& table) {
  header_flag(table, 100, "the sub-type of the array");
  // Old files have apparent resistivities, and lack this line of text and its flag.
  if (TextTable ahead = table; ahead.next_fields() && !ahead.starts_with_number()) {
    are_resistances_ = header_flag(table, 1, "the type of measurement") == 1;
  }
}

std::string_view title_of(TextTable table) {
  table.next_row();
  return table.text();
}

void ValueColumns::read_windows(TextTable& table) {
  constexpr int max_windows = 1000;
  const int count = table.whole_number(0, max_windows, "the number of IP windows");
  delay_ = table.number(1);
  for (int window = 0; window < count; ++window) {
    widths_.push_back(table.number(2 + window));
  }
  has_polarization_ = false;
  table.next_fields();
}

void ValueColumns::read_blocks(TextTable& table, int ip_flag, Survey& survey) {
  bool has_polarization = ip_flag > 0;
  table.next_fields();
  if (table.mentions("ip present")) {
    has_polarization = true;
    table.next_fields();
  }
  has_polarization_ = has_polarization;
  for (int line = 0;
       has_polarization && line < 3 && table.n_numbers() < 3 && !table.mentions("error estimate");
       ++line, table.next_fields()) {  // the name, the unit and the timing
    if (line == 1 && !table.fields().empty()) {
      survey.polarization_unit = polarization_unit(std::string(table.fields()[0]));
      polarization_scale_ = polarization_scale(std::string(table.fields()[0]));
    }
  }
  if (ip_flag > 1) {
    read_windows(table);
  }
  if (table.mentions("error")) {
    errors_ = header_flag(table, 1, "the type of error estimate") == 0 ? Errors::in_units_of_data
                                                                       : Errors::fractions;
    table.next_fields();
    if (ip_flag > 1) {
      table.fail(
          "errors beside several IP windows are not supported; export the file without them");
    }
  }
  if (!table.fields().empty() && !table.starts_with_number()) {
    table.fail(std::format("the option {:?} is not supported", table.text().substr(0, 60)));
  }
}

Reading ValueColumns::read(TextTable& table, std::size_t n_first) {
  const std::size_t n_values = has_polarization_ ? 2 : 1;
  const std::size_t width = n_first + n_values * (errors_ == Errors::none ? 1 : 2) + widths_.size();
  const auto& fields = table.fields();
  // GeoTom marks a failed reading with ! and appends its own figures after a semicolon.
  if (fields.size() > n_first + 1 && fields[n_first + 1] == "!") {
    third_values_.push_back(missing);
    return {.valid = false};
  }
  if (fields.size() <= width || table.text().find(';') == std::string_view::npos) {
    const bool lacks_last = has_polarization_ && errors_ != Errors::none && fields.size() < width;
    table.expect_numbers(lacks_last ? width - 1 : width, "a reading with this header");
  }
  Reading reading;
  const double value = table.number(n_first);
  (are_resistances_ ? reading.resistance : reading.apparent_resistivity) =
      value == 0 ? missing : value;
  if (has_polarization_) {
    reading.polarization = polarization_scale_ * table.number(n_first + 1);
  }
  if (errors_ != Errors::none) {
    adopt_error(reading, third_values_.emplace_back(table.number(n_first + n_values)));
    if (has_polarization_ && fields.size() >= width) {
      reading.polarization_error = polarization_scale_ * table.number(width - 1);
    }
  }
  Decay decay(delay_);
  for (const auto [window, duration] : std::views::enumerate(widths_)) {
    decay.add(duration, table.number(n_first + 1 + window));
  }
  decay.attach_to(reading);
  return reading;
}

void ValueColumns::adopt_error(Reading& reading, double error) const {
  if (errors_ == Errors::in_units_of_data && are_resistances_) {
    reading.absolute_error = error;
  } else {
    reading.relative_error =
        errors_ == Errors::fractions ? error : error / std::abs(reading.apparent_resistivity);
  }
}

void ValueColumns::put_errors_first(Survey& survey) const {
  for (auto&& [reading, third] : std::views::zip(survey.readings, third_values_)) {
    const double second = std::exchange(reading.polarization, polarization_scale_ * third);
    adopt_error(reading, second / polarization_scale_);
  }
}

bool ValueColumns::are_errors_first(Survey& survey, std::string_view title,
                                    const ReadOptions& options) const {
  if (const ColumnNames given(options.columns); given.is_given()) {
    const Columns columns(given.in_order());
    if (columns.find(Quantity::polarization) != 1 && columns.find(Quantity::polarization) != 2) {
      throw InputError(survey.file,
                       "for this format, Data/Columns is \"r, ip, err, iperr\" or "
                       "\"r, err, ip, iperr\"");
    }
    return columns.find(Quantity::polarization) == 2;
  }
  if (title.starts_with(own_title)) {
    return title.contains(own_order);
  }
  Survey swapped = survey;
  put_errors_first(swapped);
  bool is_swapped = false;
  choose_meaning(survey, "the order of the last columns",
                 {{"the IP value before the error", "Data/Columns = \"r, ip, err, iperr\"",
                   doubt_of_order(survey)},
                  {"the error before the IP value", "Data/Columns = \"r, err, ip, iperr\"",
                   doubt_of_order(swapped), [&] { is_swapped = true; }}},
                 false);
  return is_swapped;
}

void ValueColumns::finish(Survey& survey, std::string_view title,
                          const ReadOptions& options) const {
  using enum Quantity;
  const bool has_both = has_polarization_ && errors_ != Errors::none && !survey.readings.empty();
  if (!has_both && !options.columns.empty()) {
    throw InputError(survey.file,
                     "in this format, Data/Columns applies only to the order of "
                     "errors and IP values, and the file has not both");
  }
  const std::string unit = are_resistances_ ? "ohm" : "ohm m";
  std::vector<ColumnUse> uses{
      {"", meaning_of(are_resistances_ ? resistance : apparent_resistivity), unit}};
  if (has_polarization_ || !widths_.empty()) {
    uses.push_back({"", widths_.empty() ? meaning_of(polarization) : "IP windows, to the row's end",
                    survey.polarization_unit});
  }
  if (errors_ != Errors::none) {
    uses.push_back({"",
                    meaning_of(errors_ == Errors::fractions ? relative_error
                               : are_resistances_           ? absolute_error
                                                            : apparent_error),
                    errors_ == Errors::fractions ? "fraction" : unit});
  }
  if (has_both) {
    uses.push_back({"", meaning_of(polarization_error), survey.polarization_unit});
    if (are_errors_first(survey, title, options)) {
      put_errors_first(survey);
      std::swap(uses[1], uses[2]);
    }
  }
  for (auto&& [place, use] : std::views::enumerate(uses)) {
    use.name = std::format("column {} after the electrodes", place + 1);
  }
  survey.columns = uses;
}

int n_listed_electrodes(TextTable& table) {
  const double count = table.number(0);
  if (count != 2 && count != 3 && count != 4) {
    table.fail(
        std::format("a row of a general array starts with 2, 3 or 4, not {}", number_text(count)));
  }
  return static_cast<int>(count);
}

Quadrupole listed_electrodes(TextTable& table, std::size_t first_field, int count, int second_axis,
                             ElectrodeRegistry& registry) {
  std::array<int, 4> listed{remote, remote, remote, remote};
  for (int i = 0; i < count; ++i, first_field += 2) {
    Position position(table.number(first_field), 0, 0);
    position[second_axis] = table.number(first_field + 1);
    listed[i] = registry.at(position, table);
  }
  return count == 4 ? Quadrupole{listed[0], listed[1], listed[2], listed[3]}
                    : Quadrupole{listed[0], remote, listed[1], listed[2]};
}

void read_announced_rows(TextTable& table, int count, int announcement,
                         const std::function<void()>& visit) {
  table.read_rows(count, announcement, "readings", visit);
  const auto is_set = [](std::string_view field) { return parse_cell(field) != 0.0; };
  if (table.n_numbers() > 2 && std::ranges::any_of(table.fields(), is_set)) {
    table.fail(std::format("line {} announces {} readings, but more follow", announcement, count));
  }
}

}  // namespace ohmlens
