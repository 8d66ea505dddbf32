#include "ohmlens/study/verdict.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>

#include "ohmlens/base/text.h"
#include "ohmlens/survey/quality/findings.h"

namespace ohmlens {
namespace {

/// A figure above these gives that grade.
struct Limits {
  double doubtful;
  double poor;

  Grade grade_of(double figure) const {
    return figure <= doubtful ? Grade::good : figure <= poor ? Grade::doubtful : Grade::poor;
  }
};

constexpr Limits of_median_percent{4, 10};      // 4% is the median of 6% noise
constexpr Limits of_rms_percent{15, infinity};  // a few readings near zero can raise it
constexpr Limits of_residuals_in_errors{1.25, 5};
constexpr Limits of_lost_percent{5, 25};

double rms_without_weak_readings(Prediction fit) {
  constexpr double least_errors_in_a_value = 5;
  for (Index i = 0; i < fit.predicted.size(); ++i) {
    if (std::abs(fit.data.values[i]) < least_errors_in_a_value * fit.data.errors[i]) {
      fit.data.flaws[i] = Flaw::large_error;
    }
  }
  return fit.rms_percent();
}

void add_misfits(Verdict& verdict, const Prediction& fit, const FitFindings& findings) {
  const double median = fit.median_misfit_percent();
  const double rms = fit.rms_percent();
  verdict.add(of_median_percent.grade_of(median),
              std::format("Half of the readings are missed by over {:.2g}%{}.", median,
                          fit.chi2() <= findings.target_chi2 * of_residuals_in_errors.doubtful
                              ? ", which is about as much as they scatter"
                              : ""));
  if (findings.has_telling_percentages) {
    verdict.add(of_rms_percent.grade_of(rms),
                std::format("The RMS misfit is {:.0f}%{}.", rms,
                            rms_without_weak_readings(fit) <= of_rms_percent.doubtful
                                ? ", from readings that are small beside their errors"
                                : ""));
  }
  const double residuals = std::sqrt(fit.chi2() / findings.target_chi2);
  verdict.add(
      of_residuals_in_errors.grade_of(residuals),
      std::format("The readings are missed by {:.1f} times what their errors allow.", residuals));
}

/// One suspect electrode explains its own losses, and does no harm if the others fill its gap.
void add_losses(Verdict& verdict, const Prediction& fit, double widest_gap) {
  constexpr double harmless_gap = 3;
  const std::vector suspects(std::from_range,
                             suspect_electrodes(fit.data, *fit.survey, fit.predicted) |
                                 std::views::transform(&SuspectElectrode::electrode));
  const bool is_excused = suspects.size() == 1 && widest_gap > 0 && widest_gap <= harmless_gap;
  double n_planned = 0;
  double n_lost = 0;
  double n_excused = 0;
  for (const auto& [flaw, reading] : std::views::zip(fit.data.flaws, fit.survey->readings)) {
    const bool is_lost = flaw != Flaw::none && !is_of_the_plan(flaw);
    n_planned += is_of_the_plan(flaw) ? 0 : 1;
    n_lost += is_lost ? 1 : 0;
    n_excused +=
        is_lost && is_excused && std::ranges::contains(reading.electrodes.all(), suspects[0]) ? 1
                                                                                              : 0;
  }
  verdict.add(
      of_lost_percent.grade_of(100 * (n_lost - n_excused) / n_planned),
      std::format("{:.0f}% of the readings are set aside as bad.", 100 * n_lost / n_planned));
  if (!suspects.empty() && !is_excused) {
    const std::vector numbers(std::from_range, suspects | std::views::transform([](int index) {
                                                 return std::to_string(index + 1);
                                               }));
    verdict.add(Grade::doubtful, std::format("The model is weak at the suspect electrode{} {}; a "
                                             "swapped cable or odd ground there looks the same.",
                                             numbers.size() > 1 ? "s" : "", joined(numbers, ", ")));
  }
}

void add_unchecked(Verdict& verdict, const Survey& survey, const std::vector<Index>& rows) {
  constexpr int max_named = 5;
  std::vector<std::string> numbers;
  for (const Index row : rows | std::views::take(max_named)) {
    const int line = survey.readings[row].line;
    numbers.push_back(line > 0 ? std::format("{} (line {})", row + 1, line)
                               : std::to_string(row + 1));
  }
  if (!rows.empty()) {
    verdict.add(
        Grade::doubtful,
        std::format(
            "A feature rests on readings that no others bear out: {}{}.", joined(numbers, ", "),
            rows.size() > max_named ? std::format(" and {} more", rows.size() - max_named) : ""));
  }
}

}  // namespace

const char* name_of(Grade grade) {
  constexpr std::array names{"good", "doubtful", "poor"};
  return names.at(static_cast<std::size_t>(grade));
}

void Verdict::add(Grade its_grade, std::string reason) {
  if (its_grade != Grade::good) {
    grade = std::max(grade, its_grade);
    reasons.push_back(std::move(reason));
  }
}

Verdict verdict_of(const Prediction& fit, const FitFindings& findings) {
  Verdict verdict;
  if (findings.status > Status::stalled) {
    verdict.add(Grade::doubtful, "The fit is unfinished.");
  }
  add_misfits(verdict, fit, findings);
  if (findings.has_given_weight && fit.chi2() < 0.5 * findings.target_chi2) {
    verdict.add(Grade::doubtful, "At the given weight, the model fits much of the noise.");
  }
  add_losses(verdict, fit, findings.widest_gap);
  add_unchecked(verdict, *fit.survey, findings.unchecked);
  return verdict;
}

}  // namespace ohmlens
