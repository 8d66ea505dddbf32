#pragma once

#include "ohmlens/inverse/fit.h"
#include "ohmlens/inverse/roughness.h"

namespace ohmlens {

struct LevelSetOptions {
  /// The conductivities of the two phases over that of the background; the fit refines them.
  double resistive = 0.1;
  double conductive = 10;
  double size = 0;  // m, the correlation length of the shapes; 0 is a tenth of the model's diameter
  bool avoids_boundary = false;
};

/// Bodies of two phases in a background, which is `start` times one factor. One smooth function
/// gives both: above 1 it is conductive, and below -1 resistive. The steps between the phases begin
/// wide, so that bodies can appear anywhere, and narrow to a cell. The fit's `level_set` holds it.
///
/// The first `n_model_cells` of the mesh set the default size. Unknowns beyond its cells are
/// contacts.
Fit level_set_inversion(const Misfit& misfit, const Mesh& mesh, int n_model_cells,
                        const Vector& start, const LevelSetOptions& options,
                        const FitStopping& stopping, const FitObserver& observer);

}  // namespace ohmlens
