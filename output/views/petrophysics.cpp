#include "ohmlens/output/views/petrophysics.h"

#include <cmath>
#include <format>
#include <numbers>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/io/formats/quantities.h"
#include "ohmlens/survey/io/formats/text_table.h"
#include "ohmlens/survey/survey.h"

namespace ohmlens {
namespace {

// Pore water freezes below the first, and the correction is not linear beyond the second.
constexpr double coldest = -10;
constexpr double warmest = 60;

using Samples = std::map<double, double>;

/// Linear between the samples, and level beyond them.
double between(const Samples& samples, double at) {
  const auto after = samples.lower_bound(at);
  if (after == samples.begin()) {
    return after->second;
  }
  const auto [start, value] = *std::prev(after);
  return after == samples.end()
             ? value
             : std::lerp(value, after->second, (at - start) / (after->first - start));
}

/// Moves to the header, and returns the columns of the date, the depth and the temperature.
std::array<std::size_t, 3> temperature_columns(TextTable& table) {
  while (table.next_row()) {
    const std::string row(table.text());
    const std::size_t mark = row.find_first_of(";\t");
    table.delimit_by(mark != std::string::npos ? row[mark] : row.contains(',') ? ',' : ' ');
    const auto& names = table.fields();
    const auto column = [&](const char* word) -> std::size_t {
      return std::ranges::find_if(
                 names, [&](std::string_view name) { return lower_case(name).contains(word); }) -
             names.begin();
    };
    if (const std::array columns{std::min(column("date"), column("time")), column("depth"),
                                 column("temp")};
        std::ranges::max(columns) < names.size()) {
      return columns;
    }
  }
  throw InputError(table.file(), "the table needs columns named date, depth and temperature");
}

}  // namespace

Temperature seasonal_temperature(std::span<const double> numbers) {
  constexpr double days_of_a_year = 365.2425;
  // Moist soil's diffusivity of 0.6 mm^2/s gives that depth; 20 July is the peak in the north.
  std::array<double, 4> wave{0, 0, 2.5, 201};
  std::ranges::copy(numbers | std::views::take(wave.size()), wave.begin());
  const auto [mean, amplitude, damping, peak] = wave;
  if (numbers.size() < 2 || numbers.size() > wave.size() || !(damping > 0) || amplitude < 0 ||
      mean - amplitude < coldest || mean + amplitude > warmest) {
    throw InputError(
        std::format("seasons takes MEAN,AMPLITUDE[,DEPTH[,DAY]], for {:g} to {:g} degrees Celsius",
                    coldest, warmest));
  }
  return [=](Date date, double depth) {
    const double phase = 2 * std::numbers::pi * (in_days(date) + 1 - peak) / days_of_a_year;
    return mean + amplitude * std::exp(-depth / damping) * std::cos(phase - depth / damping);
  };
}

Temperature read_temperatures(const std::string& file) {
  constexpr double longest_gap = 16;  // days beyond the table, for which its end still holds
  const std::string text = read_text(file);
  TextTable table(file, text);
  const std::array columns = temperature_columns(table);
  const auto unit_of = [&](int which) {
    return Heading::of(std::string(table.fields()[columns.at(which)])).unit;
  };
  const double metres = unit_of(1).empty() ? 1 : scale_of(Quantity::depth, unit_of(1));
  if (std::isnan(metres)) {
    table.fail(std::format("the unit {:?} is unknown", unit_of(1)));
  }
  const std::string degree = unit_of(2) + lower_case(table.fields()[columns[2]]);
  const bool is_fahrenheit =
      unit_of(2).ends_with('f') || degree.ends_with('f') || degree.contains("fahrenheit");
  std::vector<SpelledDate> spelled;
  std::vector<std::pair<double, double>> rows;
  while (table.next_fields()) {
    if (table.fields().size() <= std::ranges::max(columns)) {
      table.fail("expected a date, a depth and a temperature");
    }
    const double stated = table.number(columns[2]);
    const double temperature = is_fahrenheit ? (stated - 32) / 1.8 : stated;
    if (std::isnan(stated) || is_run_of_nines(stated)) {
      continue;
    }
    if (!spelled.emplace_back(find_date(std::string(table.fields()[columns[0]].substr(0, 100))))) {
      table.fail("expected a date with all of its year, as in 2008-05-09");
    }
    if (temperature < coldest || temperature > warmest) {
      table.fail(std::format("expected {:g} to {:g} degrees Celsius", coldest, warmest));
    }
    rows.emplace_back(metres * std::abs(table.coordinate(columns[1])), temperature);
  }
  const std::vector<Date> dates = settled_dates(spelled);
  if (dates.empty()) {
    throw InputError(file,
                     rows.empty()
                         ? "the table holds no temperatures"
                         : "the order of day and month is in doubt; write dates as in 2008-05-09");
  }
  std::map<double, Samples> sensors;
  for (const auto& [date, row] : std::views::zip(dates, rows)) {
    sensors[row.first][in_days(date)] = row.second;
  }
  return [=, span = std::ranges::minmax(dates)](Date date, double depth) {
    const double day = in_days(date);
    if (day < in_days(span.min) - longest_gap || day > in_days(span.max) + longest_gap) {
      throw InputError(file, "the table has no temperatures near " + date_text(date));
    }
    Samples profile;
    for (const auto& [level, samples] : sensors) {
      profile[level] = between(samples, day);
    }
    return between(profile, depth);
  };
}

Soil::Soil(std::span<const double> numbers) {
  const std::array members{&porosity, &water_resistivity, &m, &n, &clay_conductivity};
  for (const auto [member, number] : std::views::zip(members, numbers)) {
    *member = number;
  }
  if (numbers.size() > members.size() || !(porosity > 0 && porosity < 1) ||
      !(water_resistivity > 0 && m > 0 && n > 1 && clay_conductivity >= 0)) {
    throw InputError(
        "water takes POROSITY,RHO[,M,N[,BQV]]: a fraction, the water's ohm m, two exponents with "
        "N above 1, and the clay's S/m");
  }
}

double Soil::water_content(double resistivity) const {
  const double sought = 1 / (resistivity * std::pow(porosity, m));
  double dry = 0;
  double wet = 1;
  for (int halving = 0; halving < 32; ++halving) {
    const double saturation = (dry + wet) / 2;
    const double found =
        std::pow(saturation, n) * (1 / water_resistivity + clay_conductivity / saturation);
    (found < sought ? dry : wet) = saturation;
  }
  return std::isnan(resistivity) ? missing : porosity * wet;
}

}  // namespace ohmlens
