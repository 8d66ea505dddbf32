#pragma once

#include "ohmlens/forward/linear/panels.h"

namespace ohmlens {

/// Some sparse loads, and the panels that they reach, both in the numbers of the unknowns there.
struct PrunedLoads {
  PrunedLoads(const Panels& all, const SparseMatrix& original);

  std::vector<int> numbers;  // of each unknown, or -1
  Panels panels;
  SparseMatrix loads;
};

/// B' A^-1 B = Y'Y, where Y = L^-1 B for the factor L of A. A point load fills only its own path to
/// the root of the elimination tree, so this costs a fraction of a solve for each column of B.
struct InverseForm {
  InverseForm(const Panels& panels, const Vector& factor, const SparseMatrix& loads);

  Matrix form;
  /// The rows of Y at the unknowns that are not eliminated, which the form leaves out.
  Matrix remainder;
};

}  // namespace ohmlens
