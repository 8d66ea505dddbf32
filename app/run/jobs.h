#pragma once

#include "ohmlens/app/run/run.h"

namespace ohmlens {

// The work of the commands, for the command line and for Python alike. Each finishes its run.

/// How a front end watches a job.
struct Watch {
  std::function<void()> begin = [] {};  // once there is something to stop for
  std::function<bool()> should_stop;
  std::function<void(const Attempt&)> observer = [](const Attempt&) {};
};

/// None if the run is to resume, and its folder holds the finished result.
std::optional<Inversion> inversion_job(Run& run, const Watch& watch);
Simulation simulation_job(Run& run);
/// Without `data`, on Data/File or a generated problem.
Training training_job(Run& run, const Watch& watch, std::optional<NamedDataset> data = {});

}  // namespace ohmlens
