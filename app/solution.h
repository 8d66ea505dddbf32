#pragma once

#include <nlohmann/json.hpp>

#include "ohmlens/app/inversion_method.h"
#include "ohmlens/app/progress.h"

namespace ohmlens {

/// The fit of a problem's present readings by the best of the methods in Inversion/Method.
struct Solution {
  Fit fit;
  std::shared_ptr<const Misfit> misfit;
  Tally cost;
  Vector predicted;                // of the distinct readings
  nlohmann::ordered_json figures;  // for the summary
};

/// `step` numbers a fit among several, which leave no steps in the checkpoint.
Solution solve(Run& run, const Problem& problem, Progress& progress, std::optional<Index> step = {},
               std::shared_ptr<MisfitEvaluation> at_first_guess = nullptr);

/// Marks the folder as that of an unfinished run, for a series of fits.
void mark_folder(Run& run, const Problem& problem, Progress& progress);

}  // namespace ohmlens
