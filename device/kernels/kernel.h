#pragma once

#include <variant>

#include "ohmlens/device/kernels/arrays.h"
#include "ohmlens/device/kernels/fronts.h"
#include "ohmlens/device/kernels/jacobian.h"
#include "ohmlens/device/kernels/regression.h"

namespace ohmlens {
namespace kernels {

using Any =
    std::variant<Fill, Count, AddMultiple, Multiply, Invert, GatherRows, SumRows, AddAt,
                 EvaluateLosses, ScaleRows, ApplyCurvatures, CurvatureDiagonals, ScaleByTraces,
                 CurvatureFactors, AddCurvatureBlocks, GatherSparseRows, AssembleFronts,
                 SetIdentities, PanelsTimes, TransposedPanelsTimes, FetchSolutions, FormTiles,
                 MeasureBlocks, ChooseBlocks, PackBlocks, CountBlocks, GatherBlocks, BlocksTimes,
                 TransposedBlocksTimes<false>, TransposedBlocksTimes<true>, JoinReadings, JoinRuns,
                 AppendGroups, SpreadGroups>;

}  // namespace kernels

/// Work on independent items, written once for every device. A plain kernel is called with each
/// item. In a summing one, each lane of a team gives its `part`; the parts of lanes that are equal
/// modulo `n_results` are added, and each of those sums goes to `finish`. No kernel uses atomic
/// operations, so runs repeat exactly.
struct Kernel {
  template <class One>
  Kernel(const One& kernel) : any(kernel) {}

  kernels::Any any;
};

}  // namespace ohmlens
