#include "ohmlens/forward/sensitivity/dense_jacobian.h"

#include "ohmlens/base/memory.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/sensitivity/block_jacobian.h"
#include "ohmlens/forward/sensitivity/jacobian_tiles.h"
#include "ohmlens/forward/superposition.h"

namespace ohmlens {

Matrix dense_jacobian(const System& system, const Protocol& protocol) {
  const ForwardModel& model = system.model();
  const Index count = model.n_parameters();
  require_memory(static_cast<double>(count * std::ssize(protocol.readings)), "the Jacobian");
  if (model.layers() != nullptr || model.on_device() != nullptr) {
    return reciprocal_response(system, protocol)
        ->jacobian_times_columns(Matrix::Identity(count, count));
  }
  const Superposition superposition(protocol,
                                    unit_currents(protocol.currents, electrodes_in(protocol)));
  const Fields fields = system.fields(superposition.sources());
  const Tiling tiling = tiling_of(protocol, superposition.sources());
  Matrix jacobian(tiling.readings.rows(), count);
  prefer_huge_pages(jacobian);
  parallel_ranges(count, BlockJacobian::run_length, [&](Index begin, Index end) {
    jacobian.middleCols(begin, end - begin) =
        form_run(model.discretization(), begin / BlockJacobian::run_length, fields, tiling);
  });
  return model.ranks().summed(std::move(jacobian));
}

}  // namespace ohmlens
