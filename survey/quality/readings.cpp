#include "ohmlens/survey/quality/readings.h"

#include <algorithm>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/quality/findings.h"
#include "ohmlens/survey/quality/repeats.h"

namespace ohmlens {
namespace {

/// Repeats, reciprocals and reversed polarities all match.
SparseMatrix matches_between(const std::vector<Reading>& step,
                             const std::vector<Reading>& reference) {
  std::vector<Reading> both = reference;
  both.insert(both.end(), step.begin(), step.end());
  const Repeats repeats(both);
  const auto count = static_cast<int>(reference.size());
  std::vector<Triplet> entries;
  for (int group = 0; group < repeats.size(); ++group) {
    if (const auto [first, last] = std::ranges::minmax(repeats[group]);
        first < count && last >= count) {
      entries.emplace_back(last - count, first, repeats.sign(first) * repeats.sign(last));
    }
  }
  return sparse_matrix(std::ssize(step), count, entries);
}

}  // namespace

void Readings::admit_wrong_signs() {
  if (std::ranges::contains(rows.flaws, Flaw::wrong_sign)) {
    std::ranges::replace(rows.flaws, Flaw::wrong_sign, Flaw::none);
    fitted = DistinctReadings(*survey, rows);
  }
}

Readings screened(Survey survey, Vector factors, const Screening& screening, Remarks& remarks) {
  Observations rows = observations_of(survey, factors, screening);
  remarks.note_all(rows.notes);
  if (rows.n_used() == 0) {
    throw InputError(survey.file, survey.readings[0].line,
                     std::string("no reading is usable; the first: ") + describe(rows.flaws[0]));
  }
  DistinctReadings fitted(survey, rows);
  remarks.note_all(fitted.data.notes);
  const auto protocol = std::make_shared<Protocol>(protocol_of(fitted.survey));
  return {survey.file,     std::make_shared<Survey>(std::move(survey)),
          std::move(rows), std::move(fitted),
          protocol,        std::move(factors)};
}

TimeSeries screened_parts(Survey whole, const Vector& factors, Screening screening,
                          Remarks& remarks) {
  const std::vector<Reading> all = std::exchange(whole.readings, {});
  const auto screen = [&](std::size_t part) {
    const auto own = std::ranges::equal_range(all, static_cast<short>(part), {}, &Reading::part);
    Survey survey = whole;
    survey.readings.assign_range(own);
    survey.file = whole.parts[part];
    if (!survey.has_values()) {
      throw InputError(survey.file, "this time step has no resistances");
    }
    return screened(std::move(survey), factors.segment(own.begin() - all.begin(), own.size()),
                    screening, remarks);
  };
  TimeSeries series{screen(0)};
  series.steps_lack_reference_noise = screening.error_of_steps == 0;
  if (screening.error_of_steps > 0) {
    screening.relative_error = screening.error_of_steps;
  }
  for (std::size_t part = 1; part < whole.parts.size(); ++part) {
    TimeStep& step = series.steps.emplace_back(screen(part));
    step.matches = matches_between(step.readings.fitted.survey.readings,
                                   series.reference.fitted.survey.readings);
  }
  return series;
}

}  // namespace ohmlens
