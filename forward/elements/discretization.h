#pragma once

#include "ohmlens/forward/division/interface.h"
#include "ohmlens/forward/division/subdomain.h"
#include "ohmlens/forward/elements/wavenumbers.h"

namespace ohmlens {

/// The one form of every forward problem: matrices A_k(sigma) = sum over p of sigma_p A_kp, one for
/// each wavenumber, and a load vector for each electrode. The patch of a parameter p is the set of
/// unknowns that A_kp touches. Unknowns need not be nodes, nor parameters cells. They are numbered
/// in an order of elimination. Each MPI rank has the unknowns, patches and loads of its subdomain;
/// the other patches and loads are empty there.
struct Discretization {
  int n_unknowns = 0;
  /// Of the wavenumbers, in the sum that gives the potential.
  Vector weights;
  /// Unknowns x electrodes. A column is the load of a unit current, and reads the potential too.
  SparseMatrix electrodes;

  // The patches are the diagonal blocks of one sparse matrix, stored by rows.
  std::vector<int> first_row{0};    // of each patch, and the end
  std::vector<int> row_unknown;     // of each row
  std::vector<int> first_entry{0};  // of each row, and the end
  std::vector<int> entry_row;       // each entry's column, as the row with the same unknown
  Matrix entry_values;              // entries x wavenumbers

  Vector wavenumbers;  // in 1/m
  Interface interface;

  Index n_parameters() const { return std::ssize(first_row) - 1; }
  Index n_unknowns_in_all() const { return interface.n_inner_in_all + interface.size(); }
  /// Of the patches from `begin` to `end`.
  int n_rows(Index begin, Index end) const { return first_row[end] - first_row[begin]; }
  Index n_wavenumbers() const { return weights.size(); }
};

struct FiniteElements;

/// Finite elements of the given degree with points or contacts for electrodes. A closed body is
/// grounded at one unknown, which leaves the voltages of balanced currents unchanged.
Discretization discretize(const Domain& domain, const Subdomain& part, int degree,
                          const Wavenumbers& wavenumbers = {});

/// Of the whole domain.
Discretization discretize(const Domain& domain, int degree, const Wavenumbers& wavenumbers = {});

/// The same from elements that are at hand.
Discretization discretize(const Domain& domain, const Subdomain& part,
                          const FiniteElements& elements, const Wavenumbers& wavenumbers = {});

}  // namespace ohmlens
