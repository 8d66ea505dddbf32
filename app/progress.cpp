#include "ohmlens/app/progress.h"

#include <fmt/core.h>

#include <cmath>

#include "ohmlens/app/method_list.h"

namespace ohmlens {
namespace {

std::string or_blank(double value) { return std::isnan(value) ? "" : fmt::format("{:.3g}", value); }

}  // namespace

Progress::Progress(const Run& run, const SolveCounts& counts, const Tally& uncounted,
                   bool is_comparison)
    : run_(run),
      counts_(counts),
      set_up_(Tally::of(counts) - uncounted),
      is_comparison_(is_comparison),
      history_(
          "iteration,chi2,chi2_exact,weight,step,cg_iterations,sources,pde_solves,factorizations,"
          "seconds" +
          method_field("method", is_comparison) + "\n") {}

void Progress::begin(const std::string& method) {
  start_ = Tally::of(counts_) - set_up_;
  start_seconds_ = run_.seconds();
  curves_.push_back({method});
  run_.say(method +
           "\niteration        chi2     weight    step     CG  sources  PDE solves  seconds");
}

Tally Progress::cost() const { return Tally::of(counts_) - start_; }

Control Progress::operator()(const FitIteration& iteration) {
  const auto& [index, chi2, is_exact, weight, step, cg_iterations, n_sources] = iteration;
  const auto [solves, factorizations] = cost();
  run_.say(fmt::format("{:9} {:>11} {:>10} {:>7} {:6} {:8} {:11} {:8.2f}", index,
                       fmt::format("{}{:.3f}", is_exact ? "" : "~", chi2), or_blank(weight),
                       or_blank(step), cg_iterations, n_sources, solves, seconds()));
  history_ += fmt::format("{},{:.9g},{:d},{:.6g},{:.6g},{},{},{},{},{:.4f}{}\n", index, chi2,
                          is_exact, weight, step, cg_iterations, n_sources, solves, factorizations,
                          seconds(), method_field(curves_.back().label, is_comparison_));
  curves_.back().history.push_back(
      {.index = index, .value = chi2, .work = static_cast<double>(solves), .seconds = seconds()});
  return interrupt_.control();
}

}  // namespace ohmlens
