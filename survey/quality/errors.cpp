#include "ohmlens/survey/quality/errors.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include "ohmlens/base/statistics.h"

namespace ohmlens {
namespace {

constexpr double least_relative_error = 1e-6;  // so that no reading gets an infinite weight
/// Errors that cover the modelling too are seldom below this fraction; stacks scatter by less.
constexpr double small_error = 0.02;
/// Reciprocals do not see misplaced electrodes, or ground that varies beside the line.
constexpr double unseen_relative_error = 0.01;
constexpr double usual_relative_error = 0.03;  // of field data
/// Residuals show even less than reciprocals, since the model absorbs what is steady.
constexpr double least_assumed_error = 0.015;

using Sample = std::pair<double, double>;  // the size of a resistance, and an error at it

/// The root mean square of the errors, less those that the median marks as gross.
double trimmed_deviation(const std::vector<double>& errors) {
  constexpr double max_deviations = 5;  // normal errors do not reach it
  const double limit = max_deviations * deviation_over_median * median(errors);
  double sum = 0;
  int count = 0;
  for (const double error : errors) {
    sum += error <= limit ? error * error : 0;
    count += static_cast<int>(error <= limit);
  }
  return std::sqrt(sum / count);
}

/// Least squares in relative terms, with both coefficients non-negative.
ErrorModel line_through(const std::vector<Sample>& bins) {
  constexpr int n_rounds = 8;          // of weighting by the previous line
  constexpr double first_floor = 1e3;  // in least errors; no bin may dominate the first round
  const auto count = static_cast<Index>(bins.size());
  Matrix design(count, 2);
  Vector deviations(count);
  for (Index bin = 0; bin < count; ++bin) {
    design.row(bin) << 1, bins[bin].first;
    deviations[bin] = bins[bin].second;
  }
  const Vector least = least_relative_error * design.col(1);
  Eigen::Vector2d best(0, 0);
  Vector scale = deviations.cwiseMax(first_floor * least);
  for (int round = 0; round < n_rounds; ++round, scale = (design * best).cwiseMax(least)) {
    const Matrix weighted = scale.cwiseInverse().asDiagonal() * design;
    const Eigen::Matrix2d normal = weighted.transpose() * weighted;
    const Eigen::Vector2d pull = weighted.transpose() * deviations.cwiseQuotient(scale);
    best = normal.ldlt().solve(pull);
    if (count < 2 || !(best.minCoeff() >= 0)) {
      const Index term = count > 1 && best[0] > 0 ? 0 : 1;
      best = pull[term] / normal(term, term) * Eigen::Vector2d::Unit(term);
    }
  }
  return {best[0], best[1]};
}

/// An error model is a smooth function of the resistance or the voltage. The scatter of stacks is
/// small, and jumps from one reading to the next of the same size.
struct StatedErrors {
  double typical;    // as a fraction
  double jumpiness;  // of their logarithms
  bool are_scatter() const {
    constexpr double smooth = 0.4;  // a factor of 1.5 between readings of one size
    return typical < small_error && jumpiness > smooth;
  }
};

StatedErrors examine_stated(const Observations& data, const Survey& survey) {
  constexpr Index max_samples = 20'000;      // more would only take longer to sort
  constexpr std::size_t least_samples = 20;  // fewer lie too far apart in size to be compared
  constexpr double upper_quartile = 0.75;    // of the jumps, since rounded errors often repeat
  std::vector<Sample> by_resistance;
  std::vector<Sample> by_voltage;
  std::vector<double> errors;
  for (Index i = 0; i < data.values.size(); i += 1 + data.values.size() / max_samples) {
    const double size = std::abs(data.values[i]);
    const double error = stated_error(survey.readings[i], size) / size;
    if (data.used(i) && error > 0) {
      errors.push_back(error);
      by_resistance.emplace_back(size, std::log(error));
      const double voltage = size * std::abs(survey.readings[i].current);
      by_voltage.emplace_back(std::isnormal(voltage) ? voltage : size, std::log(error));
    }
  }
  const auto jumps = [](std::vector<Sample>& samples) {
    std::ranges::stable_sort(samples, {}, &Sample::first);
    std::vector<double> steps;
    for (std::size_t i = 1; i < samples.size(); ++i) {
      steps.push_back(std::abs(samples[i].second - samples[i - 1].second));
    }
    return quantile(steps, upper_quartile);
  };
  return {median(errors),
          errors.size() < least_samples ? 0 : std::min(jumps(by_resistance), jumps(by_voltage))};
}

bool belies_stated_errors(const ErrorModel& model, const Observations& data, const Survey& survey) {
  constexpr double max_ratio = 1.5;  // of the reciprocals' errors to the stated ones, in the median
  std::vector<double> ratios;
  for (Index i = 0; i < data.values.size(); ++i) {
    if (const double stated = stated_error(survey.readings[i], data.values[i]);
        data.used(i) && stated > 0) {
      ratios.push_back(model(data.values[i]) / stated);
    }
  }
  return median(ratios) > max_ratio;
}

}  // namespace

double stated_error(const Reading& reading, double resistance) {
  const auto or_zero = [](double error) { return std::isfinite(error) ? std::abs(error) : 0.0; };
  return or_zero(reading.relative_error * resistance) + or_zero(reading.absolute_error);
}

double default_error(const Reading& reading, double resistance) {
  constexpr double voltage_error = 100e-6;  // V
  return usual_relative_error * std::abs(resistance) +
         (std::isnormal(reading.current) ? voltage_error / std::abs(reading.current) : 0);
}

std::optional<ErrorModel> reciprocal_error_model(const Observations& data, const Repeats& repeats) {
  constexpr std::size_t least_pairs = 10;    // fewer give no reliable deviation
  constexpr double no_difference = 1e-7;     // relative; the rounding of single precision
  constexpr std::size_t pairs_per_bin = 15;  // at least, for a deviation within about 20%
  constexpr std::size_t max_bins = 20;       // ample for a line through them
  std::vector<Sample> pairs;
  for (int group = 0; group < repeats.size(); ++group) {
    const auto members = repeats[group];
    const auto normal = std::ranges::find_if(members, [&](int i) { return data.used(i); });
    const auto reciprocal = std::find_if(normal, members.end(), [&](int i) {
      return data.used(i) && repeats.are_reciprocal(*normal, i);
    });
    if (reciprocal != members.end()) {
      const double first = repeats.sign(*normal) * data.values[*normal];
      const double second = repeats.sign(*reciprocal) * data.values[*reciprocal];
      pairs.emplace_back((std::abs(first) + std::abs(second)) / 2,
                         std::abs(first - second) / std::numbers::sqrt2);
    }
  }
  // Reciprocals that were copied, or computed without noise, say nothing.
  const auto n_equal = std::ranges::count_if(
      pairs, [](Sample pair) { return pair.second < no_difference * pair.first; });
  if (pairs.size() < least_pairs || 2 * n_equal > std::ssize(pairs)) {
    return std::nullopt;
  }
  std::ranges::sort(pairs);
  const std::size_t n_bins = std::clamp<std::size_t>(pairs.size() / pairs_per_bin, 1, max_bins);
  std::vector<Sample> bins;
  for (std::size_t bin = 0; bin < n_bins; ++bin) {
    const std::size_t begin = bin * pairs.size() / n_bins;
    const std::size_t end = (bin + 1) * pairs.size() / n_bins;
    const double size = pairs[(begin + end) / 2].first;
    std::vector<double> errors;
    for (std::size_t i = begin; i < end; ++i) {  // halfway between a relative and an absolute error
      errors.push_back(pairs[i].second * std::pow(size / pairs[i].first, n_bins == 1 ? 1 : 0.5));
    }
    bins.emplace_back(size, trimmed_deviation(errors));
  }
  ErrorModel model = line_through(bins);
  model.n_pairs = static_cast<int>(pairs.size());
  return model;
}

namespace {

/// With `is_only_relative`, what it assumes has no constant part.
void assign_main_errors(Observations& data, const Survey& survey, const Repeats& repeats,
                        double relative_error, bool is_only_relative) {
  if (relative_error > 0) {
    data.errors = std::max(relative_error, least_relative_error) * data.values.cwiseAbs();
    data.notes.push_back(std::format("Errors: {:g}%, as set.", 100 * relative_error));
    return;
  }
  const StatedErrors stated = examine_stated(data, survey);
  std::optional<ErrorModel> model = reciprocal_error_model(data, repeats);
  const bool are_scatter = stated.are_scatter();
  const bool are_belied = !are_scatter && model && belies_stated_errors(*model, data, survey);
  if (model && is_only_relative) {
    model->absolute = 0;
  }
  Index n_stated = 0;
  Vector least = data.values.cwiseAbs();
  for (Index i = 0; i < data.values.size(); ++i) {
    const Reading& reading = survey.readings[i];
    const double size = std::abs(data.values[i]);
    double error = stated_error(reading, size);
    if (error > 0 && !are_scatter && !are_belied) {
      n_stated += static_cast<Index>(data.used(i));
    } else {
      const double assumed = model ? std::hypot((*model)(size), unseen_relative_error * size)
                                   : default_error(is_only_relative ? Reading() : reading, size);
      const double seen = std::fmax(error, std::abs(reading.scatter) * size);
      error = std::max(seen, assumed);
      least[i] = std::max(
          seen, model ? assumed : assumed - (usual_relative_error - least_assumed_error) * size);
    }
    data.errors[i] = std::max(error, least_relative_error * size);
  }
  if (n_stated == 0) {
    data.least_errors = {least, is_only_relative};
  }
  const std::string rule =
      model ? std::format("{:.2g}% plus {:.2g} ohm from {} reciprocal pairs, and 1% in quadrature",
                          100 * model->relative, model->absolute, model->n_pairs)
      : is_only_relative ? "3%"
                         : "3%, plus 100 µV where the current is known";
  data.notes.push_back(
      n_stated > 0 && n_stated == data.n_used()
          ? std::format("Errors: from the file, {:.2g}% in the median.", 100 * stated.typical)
      : n_stated > 0 ? std::format("Errors: from the file; for the {} readings without one, {}.",
                                   data.n_used() - n_stated, rule)
      : are_scatter  ? std::format("Errors: {}. The file's are small and erratic, like the scatter "
                                   "of stacks, and count only where they are larger.",
                                   rule)
      : are_belied
          ? std::format("Errors: {}. The file's are smaller than the reciprocals allow.", rule)
          : std::format("Errors: {}.", rule));
}

}  // namespace

void assign_errors(Observations& data, const Survey& survey, const Repeats& repeats,
                   const Screening& screening) {
  assign_main_errors(data, survey, repeats, screening.relative_error,
                     screening.absolute_error.has_value());
  if (const std::optional<double> absolute = screening.absolute_error) {
    data.errors.array() += *absolute;
    data.least_errors.values.array() += *absolute;
    data.notes.push_back(std::format("Each error has {:g} ohm added, as set.", *absolute));
  }
}

}  // namespace ohmlens
