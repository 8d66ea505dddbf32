#pragma once

#include "ohmlens/forward/forward_model.h"
#include "ohmlens/forward/sensitivity/node_rows.h"
#include "ohmlens/survey/protocol.h"

namespace ohmlens {

/// The derivatives of the readings over their scales by the slots of a CellTree, which hold the
/// relative changes of the conductivities.
struct TreeRows {
  Vector scales;
  std::vector<NodeRows> nodes;  // of each node; empty for those of other ranks
};

/// That of the model or of its coarse one.
const CellTree& tree_of(const ForwardModel& model);

/// Forms what a TreeJacobian holds, from the same arguments.
TreeRows tree_rows(const ForwardModel& model, const Vector& conductivity, const Protocol& protocol,
                   const SparseMatrix& sources, const Fields& fields);

}  // namespace ohmlens
