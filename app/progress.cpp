#include "ohmlens/app/progress.h"

#include <fmt/core.h>

#include <cmath>

namespace ohmlens {
namespace {

std::string or_blank(double value) { return std::isnan(value) ? "" : fmt::format("{:.3g}", value); }

}  // namespace

Progress::Progress(const Run& run, const SolveCounts& counts)
    : run_(run),
      counts_(counts),
      history_(
          "iteration,chi2,chi2_exact,weight,step,cg_iterations,sources,pde_solves,"
          "factorizations,seconds\n") {
  run.say("iteration        chi2     weight    step     CG  sources  PDE solves  seconds");
}

Control Progress::operator()(const FitIteration& iteration) {
  const auto& [index, chi2, is_exact, weight, step, cg_iterations, n_sources] = iteration;
  run_.say(fmt::format("{:9} {:>11} {:>10} {:>7} {:6} {:8} {:11} {:8.2f}", index,
                       fmt::format("{}{:.3f}", is_exact ? "" : "~", chi2), or_blank(weight),
                       or_blank(step), cg_iterations, n_sources, counts_.solves.load(),
                       run_.seconds()));
  history_ += fmt::format("{},{:.9g},{:d},{:.6g},{:.6g},{},{},{},{},{:.4f}\n", index, chi2,
                          is_exact, weight, step, cg_iterations, n_sources, counts_.solves.load(),
                          counts_.factorizations.load(), run_.seconds());
  return interrupt_.control();
}

}  // namespace ohmlens
