#include "ohmlens/survey/quality/distinct_readings.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "ohmlens/survey/quality/repeats.h"

namespace ohmlens {

DistinctReadings::DistinctReadings(const Observations& of_rows)
    : data(of_rows),
      reading_of_row_(of_rows.values.size()),
      signs_(Vector::Ones(of_rows.values.size())) {
  std::ranges::iota(reading_of_row_, 0);
}

DistinctReadings::DistinctReadings(const Survey& rows, const Observations& of_rows)
    : survey(rows), reading_of_row_(rows.readings.size()), signs_(of_rows.values.size()) {
  const Repeats repeats(rows.readings);
  std::vector<int> groups = first_numbers(repeats.size());
  std::ranges::sort(groups, {}, [&](int group) { return repeats[group][0]; });
  survey.readings.clear();
  data.values = data.errors = data.counts = data.variances = Vector::Zero(repeats.size());
  const Vector& least = of_rows.least_errors.values;
  data.least_errors = {Vector::Zero(least.size() > 0 ? repeats.size() : 0),
                       of_rows.least_errors.fixes_absolute_part};
  for (int reading = 0; reading < repeats.size(); ++reading) {
    const auto members = repeats[groups[reading]];
    survey.readings.push_back(rows.readings[members[0]]);
    double weight = 0;
    double most_weight = 0;
    for (const int row : members) {
      reading_of_row_[row] = reading;
      signs_[row] = repeats.sign(row) * repeats.sign(members[0]);
      if (of_rows.used(row)) {  // West's update of a weighted mean and its sum of squares
        const double own_weight = 1 / std::pow(of_rows.errors[row], 2);
        const double departure = signs_[row] * of_rows.values[row] - data.values[reading];
        const double share = own_weight / (weight + own_weight);
        data.values[reading] += share * departure;
        data.variances[reading] =
            (1 - share) * (data.variances[reading] + share * departure * departure);
        weight += own_weight;
        most_weight += least.size() > 0 ? 1 / (least[row] * least[row]) : 0;
        ++data.counts[reading];
      }
    }
    data.errors[reading] = std::sqrt(data.counts[reading] / weight);
    if (most_weight > 0) {
      data.least_errors.values[reading] = std::sqrt(data.counts[reading] / most_weight);
    }
    data.flaws.push_back(weight > 0 ? Flaw::none : of_rows.flaws[members[0]]);
  }
  if (data.n_used() < of_rows.n_used()) {
    data.notes.push_back(
        std::format("Repeats and reciprocals merge the {} readings in use into {}.",
                    of_rows.n_used(), data.n_used()));
  }
}

Vector DistinctReadings::for_rows(const Vector& values) const {
  return signs_.cwiseProduct(values(reading_of_row_));
}

Vector DistinctReadings::from_rows(const Vector& values) const {
  Vector of_readings(data.values.size());
  of_readings(reading_of_row_) = signs_.cwiseProduct(values);
  return of_readings;
}

void DistinctReadings::adopt_errors(const Vector& errors, Observations& of_rows) {
  for (Index row = 0; row < signs_.size(); ++row) {
    if (const int reading = reading_of_row_[row]; data.used(reading)) {
      of_rows.errors[row] *= errors[reading] / data.errors[reading];
    }
  }
  data.errors = errors;
}

std::vector<Index> DistinctReadings::rows_of(const std::vector<Index>& readings) const {
  std::vector<bool> is_chosen(data.flaws.size());
  for (const Index reading : readings) {
    is_chosen[reading] = true;
  }
  std::vector<Index> rows;
  for (Index row = 0; row < signs_.size(); ++row) {
    if (is_chosen[reading_of_row_[row]]) {
      rows.push_back(row);
    }
  }
  return rows;
}

void DistinctReadings::set_aside(const std::vector<Index>& readings, Flaw flaw,
                                 Observations& of_rows) const {
  for (const Index row : rows_of(readings)) {
    if (of_rows.used(row)) {
      of_rows.flaws[row] = flaw;
    }
  }
}

}  // namespace ohmlens
