#pragma once

#include "ohmlens/inverse/methods/gauss_newton.h"
#include "ohmlens/inverse/methods/subsampled_gauss_newton.h"
#include "ohmlens/solver/optimizer_options.h"

namespace ohmlens {

enum class CoarseSteps { always, never };

struct MethodOptions {
  std::string name = "auto";
  FitStopping stopping;
  bool sets_aside_outliers = true;
  Norm norm = Norm::robust;
  std::optional<double> weight;
  std::optional<CoarseSteps> coarse_steps;
  SubsampledOptions sampling;
  OptimizerOptions optimizer;

  void declare(OptionList& list) {
    list.text("Inversion/Method", name,
              "gauss-newton, sketched-gauss-newton, subsampled-gauss-newton, vanilla-gauss-newton, "
              "or an optimizer of Fit/Method, whose gauss-newton is generalized-gauss-newton here. "
              "auto takes the cheaper of the first two. Several may be compared as in Fit/Method, "
              "with keys of the Sampling and Optimizer sections.");
    stopping.declare(list);
    list.flag("Inversion/Set aside outliers", sets_aside_outliers,
              "With false, the norm robust becomes l2, so that every reading stays in the fit.");
    list.choice("Inversion/Norm", norm, "robust|l2|l1",
                "How gauss-newton weighs the residuals. robust sets aside a reading that the "
                "others contradict, l2 is plain least squares, and l1 lets large residuals count "
                "by their size, not its square.");
    list.number("Inversion/Weight", weight, 1e-12, 1e12, "auto",
                "Of the prior against the mean squared residual, in gauss-newton. auto aims at the "
                "target; a number is kept whatever chi2 results.");
    list.choice("Inversion/Coarse steps", coarse_steps, "auto|always|never",
                "Whether gauss-newton takes its steps for the ground on a coarse mesh, which the "
                "fine one corrects. The last misfit is exact either way. auto does so on all but "
                "small surveys.");
    sampling.declare(list);
    optimizer.declare(list);
  }

  Norm norm_in_effect() const {
    return norm == Norm::robust && !sets_aside_outliers ? Norm::l2 : norm;
  }
};

}  // namespace ohmlens
