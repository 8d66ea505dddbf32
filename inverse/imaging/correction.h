#pragma once

#include <expected>

#include "ohmlens/inverse/imaging/image_grid.h"
#include "ohmlens/inverse/imaging/refit.h"
#include "ohmlens/inverse/inverse_problem.h"

namespace ohmlens {

/// What the network makes of a smooth fit under electrodes on the ground.
class Correction {
 public:
  /// Or else how the survey or the fit differs from those that it was trained on.
  static std::expected<Correction, std::string> of(const InverseProblem& problem,
                                                   const Fit& smooth);

  /// Round the corrected model, as wide as its band.
  Belief belief() const;
  /// The share of the correction that is missing from a model, where the readings see well.
  double undone_in(const Vector& x) const;

  // How far the log conductivity of each cell reaches to its 5% and 95% values.
  const Vector& below() const { return below_; }
  const Vector& above() const { return above_; }

 private:
  Correction(ImageGrid grid, Vector smooth, const Matrix& outputs, double scale);

  ImageGrid grid_;
  Vector smooth_;
  Vector change_;
  Vector below_;
  Vector above_;
};

}  // namespace ohmlens
