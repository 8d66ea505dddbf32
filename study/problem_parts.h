#pragma once

#include "ohmlens/base/parallel.h"
#include "ohmlens/base/stopwatch.h"
#include "ohmlens/forward/elements/finite_elements.h"
#include "ohmlens/inverse/inverse_problem.h"
#include "ohmlens/study/problem.h"

namespace ohmlens {

/// The tank of one conductivity that fits a recording, or its reference, best.
struct UniformFit {
  std::vector<Protocol::Pair> pairs;  // of the patterns as the file numbers them
  Vector readings;
  double misfit;
};

struct Problem::Parts {
  std::optional<Site> site;
  Domain domain;
  ForwardModel forward;
  Resources resources;
  TimeSeries series;  // a single survey is a reference without steps
  PriorModel prior;
  DataScale scale;
  SeriesOptions series_options;
  std::optional<UniformFit> tank;
  std::optional<Vector> true_conductivity;  // of the model's cells

  // Of the set-up.
  Tally cost = {};
  double seconds = 0;
  std::vector<std::string> notes;
};

/// What every step of making a problem or a simulation needs.
struct SetUp {
  const ProblemOptions& options;
  std::uint64_t seed;
  Resources resources;
  Remarks remarks;
  Stopwatch clock = {};
};

/// Checks the options, and calls work(set_up) on the context's threads while deal.II loads, if it
/// `has_mesh`.
template <class Work>
auto with_set_up(const ProblemOptions& options, const Context& context, const Work& work,
                 bool has_mesh = true) {
  check_options(options);
  check_options(context);
  return on_threads(context.threads, [&] {
    [[maybe_unused]] const std::future<void> loading =
        has_mesh ? load_finite_elements() : std::future<void>();
    SetUp set_up{
        options, static_cast<std::uint64_t>(context.seed),
        Resources(options.solver, context.ranks, options.mesh.file != nullptr, context.device),
        Remarks(context.log)};
    return work(set_up);
  });
}

Problem::Parts ground_parts(SetUp& set_up, Survey survey, bool is_series);
Problem::Parts tank_parts(SetUp& set_up, Recording recording, std::optional<Recording> reference);
Problem::Parts reference_case_parts(SetUp& set_up);

}  // namespace ohmlens
