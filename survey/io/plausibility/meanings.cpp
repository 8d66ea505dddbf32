#include "ohmlens/survey/io/plausibility/meanings.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "ohmlens/base/input_error.h"

namespace ohmlens {
namespace {

// As logarithms of the odds.
constexpr double decisive_lead = 7;  // over what the file states
constexpr double clear_lead = 3;     // where it states nothing

auto evenly_chosen(const Survey& survey) {
  constexpr Index max_samples = 2000;
  return survey.readings | std::views::stride((1 + std::ssize(survey.readings) / max_samples) | 1);
}

}  // namespace

void choose_meaning(Survey& survey, const std::string& subject,
                    const std::vector<Meaning>& meanings, bool is_stated) {
  std::vector ranks = first_numbers(meanings.size());
  std::ranges::stable_sort(ranks, {}, [&](int i) { return meanings[i].doubt; });
  const Meaning& best = meanings[ranks[0]];
  if (meanings.size() == 1 || (is_stated && ranks[0] == 0)) {
    return;
  }
  // A harmless change competes only with those that would change the resistances.
  const auto next = std::find_if(ranks.begin() + 1, ranks.end(),
                                 [&](int i) { return !best.is_harmless || i > 0; });
  const Meaning& second = meanings[next != ranks.end() ? *next : 0];
  if (second.doubt - best.doubt < (best.is_harmless ? 1 : is_stated ? decisive_lead : clear_lead)) {
    throw InputError(survey.file, survey.readings[0].line,
                     std::format("{} is ambiguous: for {}, set {}; for {}, set {}", subject,
                                 best.text, best.setting, second.text, second.setting));
  }
  best.adopt();
  const Meaning& usual = ranks[0] == 0 ? second : meanings[0];
  (is_stated && !best.is_harmless ? survey.warnings : survey.notes)
      .push_back(std::format("By the values, {} is taken as {}, not as {}. {} changes that.",
                             subject, best.text, usual.text, usual.setting));
}

double doubt_of_size(double size, double usual, double decades) {
  return std::isnormal(size) ? 0.5 * std::pow(std::log10(std::abs(size) / usual) / decades, 2) : 0;
}

std::vector<double> sampled(const Survey& survey,
                            const std::function<double(const Reading&)>& value) {
  std::vector<double> values;
  for (const Reading& reading : evenly_chosen(survey)) {
    if (const double number = value(reading); reading.valid && std::isnormal(number)) {
      values.push_back(number);
    }
  }
  return values;
}

Trend::Trend(const Survey& survey,
             const std::function<std::pair<double, double>(const Reading&)>& point) {
  constexpr double least_variance = 1e-6;  // of x; less is rounding
  std::vector<Eigen::Vector2d> logs;
  Eigen::Vector2d sum = Eigen::Vector2d::Zero();
  for (const Reading& reading : evenly_chosen(survey)) {
    if (const auto [x, y] = point(reading); reading.valid && std::isnormal(x) && std::isnormal(y)) {
      sum += logs.emplace_back(std::log10(std::abs(x)), std::log10(std::abs(y)));
    }
  }
  const auto count = static_cast<double>(logs.size());
  Eigen::Matrix2d squares = Eigen::Matrix2d::Zero();
  for (const Eigen::Vector2d& pair : logs) {
    squares += (pair - sum / count) * (pair - sum / count).transpose();
  }
  if (count > 3 && squares(0, 0) > least_variance * count) {
    slope = squares(0, 1) / squares(0, 0);
    scatter = std::sqrt(std::max(0.0, squares(1, 1) - slope * squares(0, 1)) / (count - 2));
    slope_error = scatter / std::sqrt(squares(0, 0));
  }
}

}  // namespace ohmlens
