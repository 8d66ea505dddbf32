#pragma once

#include "ohmlens/app/run.h"
#include "ohmlens/solver/objective.h"
#include "ohmlens/solver/penalty.h"

namespace ohmlens {

/// What `fit` minimizes.
struct LearningProblem {
  std::string title;
  std::unique_ptr<Objective> objective;
  Vector start;
  Penalty penalty;
  double ridge = 0;
  std::vector<double> classes = {};  // of a regression's labels
  Index n_outputs = 1;
  bool has_floor_of_zero = false;  // so that the value itself is the error to show
};

LearningProblem learning_problem(Run& run);

}  // namespace ohmlens
