#include "ohmlens/forward/discretization.h"

#include <algorithm>

#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/finite_elements.h"

namespace ohmlens {
namespace {

/// Appends the pattern of the patch that the cells form, and notes in `places` the entry that
/// each element of their matrices adds to.
void append_patch(Discretization& result, const Eigen::MatrixXi& of_cells,
                  const std::vector<int>& cells, Eigen::MatrixXi& places) {
  struct Coupling {
    std::pair<int, int> unknowns;
    int* place;
  };
  const Index n = of_cells.rows();
  std::vector<Coupling> couplings;
  couplings.reserve(cells.size() * n * n);
  for (const int cell : cells) {
    for (Index element = 0; element < n * n; ++element) {
      couplings.push_back(
          {{of_cells(element / n, cell), of_cells(element % n, cell)}, &places(element, cell)});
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

/// The patch of the integral of (u - U)^2 over an electrode whose potential U is the unknown `own`.
/// Its entries go to `films`, by place.
void append_contact(Discretization& result, const FiniteElements::Contact& contact, int own,
                    std::vector<std::pair<int, double>>& films) {
  const Index n = contact.masses.at(0).rows();
  const auto n_faces = static_cast<int>(contact.masses.size());
  Eigen::MatrixXi unknowns = Eigen::MatrixXi::Constant(n + 1, n_faces, own);
  unknowns.topRows(n) = Eigen::Map<const Eigen::MatrixXi>(contact.unknowns.data(), n, n_faces);
  Eigen::MatrixXi places((n + 1) * (n + 1), n_faces);
  append_patch(result, unknowns, first_numbers(n_faces), places);
  Matrix difference = Matrix::Identity(n, n + 1);
  difference.col(n).setConstant(-1);
  for (int face = 0; face < n_faces; ++face) {
    const Matrix film = difference.transpose() * contact.masses[face] * difference;
    for (Index i = 0; i < film.size(); ++i) {
      films.emplace_back(places(i, face), film(i));
    }
  }
}

}  // namespace

Discretization discretize(const Domain& domain, int degree, const Wavenumbers& wavenumbers) {
  const FiniteElements elements = finite_elements(domain, degree);
  const int n_unknowns = elements.n_unknowns + domain.contacts.size();
  std::vector<Triplet> loads = elements.electrodes;
  for (int electrode = 0; electrode < domain.contacts.size(); ++electrode) {
    loads.emplace_back(elements.n_unknowns + electrode, electrode, 1.0);
  }
  const Index n_electrodes = std::ssize(domain.electrode_vertices) +
                             std::ssize(domain.electrode_points) + domain.contacts.size();
  Discretization result{n_unknowns, wavenumbers.weights,
                        sparse_matrix(n_unknowns, n_electrodes, loads)};

  std::vector<std::vector<int>> patches(std::ranges::max(domain.parameter_of_cell) + 1);
  for (int cell = 0; cell < domain.forward_mesh.n_cells(); ++cell) {
    patches[domain.parameter_of_cell[cell]].push_back(cell);
  }
  Eigen::MatrixXi places(elements.stiffness.rows(), elements.stiffness.cols());
  for (const std::vector<int>& cells : patches) {
    append_patch(result, elements.unknowns, cells, places);
  }
  std::vector<std::pair<int, double>> films;
  for (int electrode = 0; electrode < domain.contacts.size(); ++electrode) {
    append_contact(result, elements.contacts[electrode], elements.n_unknowns + electrode, films);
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
    for (const auto& [place, value] : films) {
      values[place] += value / domain.contacts.film_thickness();
    }
    if (elements.far_faces.empty() && wavenumber == 0) {
      values[places(0, 0)] += elements.stiffness(0, 0);
    }
  });
  return result;
}

}  // namespace ohmlens
