#pragma once

#include "ohmlens/solver/data_matrix.h"
#include "ohmlens/solver/objective.h"

namespace ohmlens {

/// F(x) = mean phi_i(a_i'x) + (ridge / 2) |x|^2, for convex phi_i whose infimum is 0, and the rows
/// a_i of a matrix. With several outputs, x holds one weight for each of them, feature after
/// feature.
class LinearModel : public Objective {
 public:
  /// phi_i and its first two derivatives.
  struct Losses {
    Vector values;
    Vector slopes;
    Vector curvatures;
  };

  virtual const DataMatrix& rows() const = 0;
  virtual Index n_outputs() const = 0;
  virtual double ridge() const = 0;
  /// Of some terms at z_i = a_i'x, for a model with one output.
  virtual Losses losses(const Sample& terms, const Vector& z) const = 0;
  /// Adds to `work()` what a method has done with `rows()` by itself, in rows times vectors.
  virtual void count_rows(double n_rows) const = 0;
};

}  // namespace ohmlens
