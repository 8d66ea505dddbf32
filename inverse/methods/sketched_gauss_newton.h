#pragma once

#include "ohmlens/inverse/data/data_table.h"
#include "ohmlens/inverse/methods/gauss_newton.h"
#include "ohmlens/inverse/prior/prior.h"

namespace ohmlens {

/// Gauss-Newton on k mixtures of the sources under k of the receivers: 2k solves give a Jacobian of
/// k^2 rows. The first mixtures are the data's leading singular vectors. Each step adds two on each
/// side, where the residual that the other side's fields reveal is largest.
///
/// It converges only on the exact misfit of all readings, at or below the target. If the sketch
/// cannot get there, `gauss_newton` takes its model as a first guess, and deals with `outliers`.
Fit sketched_gauss_newton(const Misfit& misfit, const DataTable& table, const Prior& prior,
                          const Vector& start, const FitStopping& stopping,
                          const OccamOptions& options, const FitObserver& observer,
                          std::uint64_t seed = 1);

/// Whether it is expected to take under half of the solves of `gauss_newton`.
bool sketching_pays(const Protocol& protocol, const DataTable& table);

}  // namespace ohmlens
