#pragma once

#include <optional>

#include "ohmlens/inverse/experiment.h"

namespace ohmlens {

/// What a smooth completion penalizes along the receivers.
enum class Completion {
  none,
  gradient,  // for jumps of conductivity that reach the receivers
  laplacian  // for those that do not
};

/// Readings as a matrix of measurements x sources, with weights of the form a_i b_j: the only form
/// in which mixtures of sources or receivers estimate a misfit.
struct DataTable {
  /// Times a_i b_j, so that the misfit is the sum of the squared differences.
  Matrix values;
  Vector measurement_scales;  // a
  Vector source_scales;       // b
  /// Of the entries, which were filled in.
  double completed_fraction = 0;
  /// Whether its misfit is that of the readings. If not, it may guide a fit but not judge it.
  bool is_exact = true;
};

/// None where over half of the table would be missing, or an electrode is both source and receiver.
/// A missing entry is filled in from the same source's other receivers, smoothed to their errors.
std::optional<DataTable> table_of(const Experiment& whole, const std::vector<Position>& electrodes,
                                  Completion completion);

/// Every measurement under the mixtures of the table's sources that the columns give.
Experiment mixed_experiment(const Protocol& protocol, const DataTable& table,
                            const Matrix& mixtures);

}  // namespace ohmlens
