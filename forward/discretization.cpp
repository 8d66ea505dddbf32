#include "ohmlens/forward/discretization.h"

#include <algorithm>

#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/finite_elements.h"

namespace ohmlens {
namespace {

/// Appends the pattern of the patch that the cells form, and notes in `places` the entry that
/// each element of their matrices adds to.
void append_patch(Discretization& result, const FiniteElements& elements,
                  const std::vector<int>& cells, Eigen::MatrixXi& places) {
  struct Coupling {
    std::pair<int, int> unknowns;
    int* place;
  };
  const Index n = elements.unknowns.rows();
  std::vector<Coupling> couplings;
  couplings.reserve(cells.size() * n * n);
  for (const int cell : cells) {
    for (Index element = 0; element < n * n; ++element) {
      couplings.push_back(
          {{elements.unknowns(element / n, cell), elements.unknowns(element % n, cell)},
           &places(element, cell)});
    }
  }
  std::ranges::sort(couplings, {}, &Coupling::unknowns);
  const int first_row = result.first_row.back();
  const int first_entry = result.first_entry.back();
  std::pair previous(-1, -1);
  for (const auto& [unknowns, place] : couplings) {
    if (unknowns.first != previous.first) {
      result.row_unknown.push_back(unknowns.first);
      result.first_entry.push_back(result.first_entry.back());
    }
    if (unknowns != previous) {
      result.entry_row.push_back(unknowns.second);
      ++result.first_entry.back();
    }
    *place = result.first_entry.back() - 1;
    previous = unknowns;
  }
  const auto& rows = result.row_unknown;
  for (int& column : std::span(result.entry_row).subspan(first_entry)) {
    column = std::lower_bound(rows.begin() + first_row, rows.end(), column) - rows.begin();
  }
  result.first_row.push_back(static_cast<int>(rows.size()));
}

}  // namespace

Discretization discretize(const Domain& domain, int degree, const Wavenumbers& wavenumbers) {
  const FiniteElements elements = finite_elements(domain, degree);
  Discretization result{
      elements.n_unknowns, wavenumbers.weights,
      sparse_matrix(elements.n_unknowns,
                    std::ssize(domain.electrode_vertices) + std::ssize(domain.electrode_points),
                    elements.electrodes)};

  std::vector<std::vector<int>> patches(std::ranges::max(domain.parameter_of_cell) + 1);
  for (int cell = 0; cell < domain.forward_mesh.n_cells(); ++cell) {
    patches[domain.parameter_of_cell[cell]].push_back(cell);
  }
  Eigen::MatrixXi places(elements.stiffness.rows(), elements.stiffness.cols());
  for (const std::vector<int>& cells : patches) {
    append_patch(result, elements, cells, places);
  }

  result.entry_values.resize(std::ssize(result.entry_row), result.n_wavenumbers());
  parallel_for(result.n_wavenumbers(), [&](Index k) {
    const double wavenumber = wavenumbers.values[k];
    auto values = result.entry_values.col(k);
    values.setZero();
    for (Index i = 0; i < places.size(); ++i) {
      values[places(i)] +=
          elements.stiffness(i) + (wavenumber > 0 ? wavenumber * wavenumber * elements.mass(i) : 0);
    }
    for (const FiniteElements::FarFace& face : elements.far_faces) {
      const double decay = far_field_decay(domain.forward_mesh.dimension, wavenumber,
                                           face.centre - domain.centre, face.normal);
      for (Index i = 0; i < places.rows(); ++i) {
        values[places(i, face.cell)] += decay * face.mass[i];
      }
    }
    if (elements.far_faces.empty() && wavenumber == 0) {
      values[places(0, 0)] += elements.stiffness(0, 0);
    }
  });
  return result;
}

}  // namespace ohmlens
