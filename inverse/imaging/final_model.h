#pragma once

#include "ohmlens/base/remarks.h"
#include "ohmlens/inverse/imaging/refit.h"
#include "ohmlens/inverse/inverse_problem.h"
#include "ohmlens/inverse/methods/fit.h"

namespace ohmlens {

/// What else a fit's readings allow. The vectors are unknowns, as the fit's own.
struct Latitude {
  Vector low;                  // the 5% value of each
  Vector high;                 // and the 95% value
  std::vector<Vector> others;  // models that fit as well, to first order
  Vector untrained;            // beside a learned model: that of the prior without training
};

struct FinalModel {
  Fit fit;
  Latitude latitude;  // empty for a time step
};

/// Replaces a smooth fit by a better one that fits as well, if it finds one; a remark says which.
/// `wanted` is evidence, or automatic for open ground in 2D or 3D.
FinalModel improved(const InverseProblem& problem, const Misfit& misfit, Fit smooth,
                    PriorKind wanted, const FitStopping& stopping, const FitObserver& observer,
                    Remarks& remarks, const RefitContinuation& continuation = {});

/// For a fit with any prior. The band is that of the prior without training, and holds the fit.
Latitude latitude_of(const InverseProblem& problem, const Fit& fit);

}  // namespace ohmlens
