#pragma once

#include <csignal>

#include "ohmlens/app/run.h"

namespace ohmlens {

/// Prints a table row for each iteration and keeps it for history.csv. While it lives, a first
/// Ctrl-C ends the inversion after the current step.
class Progress {
 public:
  Progress(const Run& run, const SolveCounts& counts);
  ~Progress();

  Control operator()(const Iteration& iteration);
  const std::string& history_csv() const { return history_; }

 private:
  const Run& run_;
  const SolveCounts& counts_;
  std::string history_;
  void (*previous_handler_)(int);
};

}  // namespace ohmlens
