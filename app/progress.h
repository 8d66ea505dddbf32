#pragma once

#include "ohmlens/app/interrupt.h"
#include "ohmlens/app/run.h"
#include "ohmlens/forward/linear_solver.h"

namespace ohmlens {

/// Prints a table row for each iteration and keeps it for history.csv.
class Progress {
 public:
  Progress(const Run& run, const SolveCounts& counts);

  Control operator()(const FitIteration& iteration);
  const std::string& history_csv() const { return history_; }

 private:
  const Run& run_;
  const SolveCounts& counts_;
  std::string history_;
  Interrupt interrupt_;
};

}  // namespace ohmlens
