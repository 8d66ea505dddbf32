#include "ohmlens/survey/observations.h"

#include <algorithm>
#include <cmath>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/geometric_factor.h"

namespace ohmlens {
namespace {

constexpr double default_relative_error = 0.03;
constexpr double default_voltage_error = 100e-6;
constexpr double least_relative_error = 1e-6;

double stated_error(const Reading& reading, double resistance) {
  const auto or_zero = [](double error) { return std::isfinite(error) ? std::abs(error) : 0.0; };
  return or_zero(reading.relative_error * resistance) + or_zero(reading.absolute_error);
}

double default_error(const Reading& reading, double resistance) {
  return default_relative_error * std::abs(resistance) +
         (std::isnormal(reading.current) ? default_voltage_error / std::abs(reading.current) : 0);
}

void refuse_errors_in_percent(const Survey& survey) {
  std::vector<double> errors;
  for (const Reading& reading : survey.readings) {
    if (std::isfinite(reading.relative_error)) {
      errors.push_back(reading.relative_error);
    }
  }
  if (const double typical = median(errors); typical >= 0.5) {
    throw InputError(
        survey.file, survey.readings[0].line,
        fmt::format("the typical error is {:g}, which as a fraction is {:g}%; name the "
                    "column \"err/%\" or \"err/Ohm\", or set Data/Relative error",
                    typical, 100 * typical));
  }
}

void refuse_conflicting_units(const Survey& survey, const Vector& factors) {
  std::vector<double> ratios;
  for (Index i = 0; i < factors.size(); ++i) {
    const Reading& reading = survey.readings[i];
    const double ratio = std::abs(factors[i] * reading.resistance / reading.apparent_resistivity);
    if (std::isnormal(ratio)) {
      ratios.push_back(ratio);
    }
  }
  // Terrain explains a factor below 2; a wrong unit or a nominal electrode spacing gives more.
  if (const double ratio = median(ratios); ratio > 1.9 || ratio < 1 / 1.9) {
    throw InputError(survey.file, survey.readings[0].line,
                     fmt::format("resistances and positions give {:.3g} times the stored apparent "
                                 "resistivities; state the units, as in \"u/mV\" or \"x/cm\", or "
                                 "rename the column that is wrong",
                                 ratio));
  }
}

/// Some programs store magnitudes, or flip a whole array. The factor then gives the sign.
void restore_signs(Observations& data, const Vector& factors) {
  for (const double sign : {1, -1}) {
    Index n_readings = 0;
    Index n_opposite = 0;
    for (Index i = 0; i < factors.size(); ++i) {
      if (data.used(i) && factors[i] * sign > 0) {
        ++n_readings;
        n_opposite += data.values[i] * sign < 0 ? 1 : 0;
      }
    }
    if (n_opposite > 0.8 * n_readings) {
      data.values = (factors.array() * sign > 0).select(-data.values, data.values);
      data.notes.push_back(
          fmt::format("{} of the {} readings with a {} geometric factor had the other sign, so all "
                      "of these were reversed.",
                      n_opposite, n_readings, sign > 0 ? "positive" : "negative"));
    }
  }
}

/// Whether only extreme contrasts could turn the reading's apparent resistivity negative.
bool has_firm_sign(const Survey& survey, Index reading, double flat_factor, double factor) {
  const double weakening = factor / flat_factor;  // of the voltage, by the terrain
  return weakening > 0 && weakening < 3 &&
         !is_interleaved(survey.readings[reading].electrodes, survey.electrodes);
}

void assign_errors(Observations& data, const Survey& survey, double relative_error) {
  if (relative_error > 0) {
    data.errors = relative_error * data.values.cwiseAbs();
    data.notes.push_back(fmt::format("Errors: {:g}%, as set.", 100 * relative_error));
    return;
  }
  refuse_errors_in_percent(survey);
  Index n_default = 0;
  for (Index i = 0; i < data.values.size(); ++i) {
    data.errors[i] = stated_error(survey.readings[i], data.values[i]);
    if (data.errors[i] == 0) {
      data.errors[i] = default_error(survey.readings[i], data.values[i]);
      n_default += data.used(i);
    }
  }
  const std::string rule = "3%, plus 100 µV where the current is known";
  data.notes.push_back(
      n_default == data.n_used() ? fmt::format("Errors: {}.", rule)
      : n_default == 0           ? "Errors: from the file."
                       : fmt::format("Errors: from the file; for the {} readings without one, {}.",
                                     n_default, rule));
}

}  // namespace

std::string describe(Flaw flaw) {
  switch (flaw) {
    case Flaw::not_measurable:
      return "two electrodes coincide, or a whole pair is remote";
    case Flaw::marked_invalid:
      return "marked invalid in the file";
    case Flaw::no_value:
      return "zero, missing or out of all range";
    case Flaw::wrong_sign:
      return "negative apparent resistivity";
    case Flaw::outlier:
      return "outliers, more than five times the common scatter from the model";
    default:
      return "used";
  }
}

std::vector<std::string> set_aside_notes(const Observations& data, const Survey& survey) {
  std::vector<std::string> notes;
  using enum Flaw;
  for (const Flaw flaw : {not_measurable, marked_invalid, no_value, wrong_sign, outlier}) {
    if (const auto first = std::ranges::find(data.flaws, flaw); first != data.flaws.end()) {
      const int line = survey.readings[first - data.flaws.begin()].line;  // 0 in a generated survey
      notes.push_back(fmt::format("Set aside {} of {} readings{}: {}.",
                                  std::ranges::count(data.flaws, flaw), data.flaws.size(),
                                  line > 0 ? fmt::format(", the first on line {}", line) : "",
                                  describe(flaw)));
    }
  }
  return notes;
}

Index Observations::n_used() const { return std::ranges::count(flaws, Flaw::none); }

double Observations::chi2(const Vector& predicted) const {
  double sum = 0;
  for (Index i = 0; i < values.size(); ++i) {
    sum += used(i) ? std::pow((predicted[i] - values[i]) / errors[i], 2) : 0;
  }
  return sum / static_cast<double>(n_used());
}

Observations observations_of(const Survey& survey, const Vector& factors, double relative_error) {
  const Index count = std::ssize(survey.readings);
  Observations data{Vector(count), Vector(count)};
  for (Index i = 0; i < count; ++i) {
    const Reading& reading = survey.readings[i];
    const double size = std::abs(data.values[i] = resistance_of(reading, survey.electrodes));
    data.flaws.push_back(std::isnan(factors[i])           ? Flaw::not_measurable
                         : !reading.valid                 ? Flaw::marked_invalid
                         : !(size > 1e-15 && size < 1e15) ? Flaw::no_value
                                                          : Flaw::none);
  }
  const Vector flat_factors = flat_geometric_factors(survey);
  refuse_conflicting_units(survey, flat_factors);
  restore_signs(data, factors);
  for (Index i = 0; i < count; ++i) {
    if (data.used(i) && data.values[i] * factors[i] < 0 &&
        has_firm_sign(survey, i, flat_factors[i], factors[i])) {
      data.flaws[i] = Flaw::wrong_sign;
    }
  }
  assign_errors(data, survey, relative_error);
  data.errors = data.errors.cwiseMax(least_relative_error * data.values.cwiseAbs());
  return data;
}

}  // namespace ohmlens
