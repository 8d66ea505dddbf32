#pragma once

#include "ohmlens/inverse/noise/leave_one_out.h"

namespace ohmlens {

using Mask = Eigen::Array<bool, Eigen::Dynamic, 1>;

/// For each electrode, the readings of an experiment that use it as one of a pair.
using ElectrodeReadings = std::vector<std::vector<int>>;

ElectrodeReadings readings_by_electrode(const Experiment& experiment);

/// Each reading's confidence, from how well all the others predict it. It starts from `trust`,
/// which is 1, or 0 for a reading that is not used; those that are `barred` count as blunders
/// anyway. The noise of a sound reading has these `variances`, and `fit` is left at the result.
///
/// The confidence that is most amiss changes first, since a blunder makes its neighbours look bad
/// too. An electrode is faulty if its readings are far likelier with much more noise, and these
/// are then taken for blunders unless the others bear them out.
Vector confidence_by_others(LeaveOneOut& fit, const Vector& trust, const Mask& barred,
                            const Vector& variances, const ElectrodeReadings& electrodes);

}  // namespace ohmlens
