#include "ohmlens/forward/elements/discretization.h"

#include <algorithm>

#include "ohmlens/base/memory.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/elements/finite_elements.h"
#include "ohmlens/forward/groups.h"

namespace ohmlens {
namespace {

constexpr Index patches_per_part = 512;

/// Appends the pattern of the patch that the cells form, and notes in `places` the entry that
/// each element of their matrices adds to.
class PatchBuilder {
 public:
  void append(Discretization& result, const Eigen::MatrixXi& of_cells, std::span<const int> cells,
              Eigen::MatrixXi& places) {
    const Index n = of_cells.rows();
    uses_.clear();
    for (Index i = 0; i < n * std::ssize(cells); ++i) {
      uses_.emplace_back(of_cells(i % n, cells[i / n]), i);
    }
    std::ranges::sort(uses_);
    const int first_row = result.first_row.back();
    rows_.resize(uses_.size());
    for (std::size_t i = 0; i < uses_.size(); ++i) {
      if (i == 0 || uses_[i].first != uses_[i - 1].first) {
        result.row_unknown.push_back(uses_[i].first);
      }
      rows_[uses_[i].second] = static_cast<int>(result.row_unknown.size()) - 1;
    }
    result.first_row.push_back(static_cast<int>(result.row_unknown.size()));
    last_entry_.assign(result.first_row.back() - first_row, -1);
    for (std::size_t i = 0; i < uses_.size(); ++i) {
      const Index cell = uses_[i].second / n;
      int* place = &places(uses_[i].second % n * n, cells[cell]);
      for (const int column : std::span(rows_).subspan(cell * n, n)) {
        int& entry = last_entry_[column - first_row];
        if (entry < result.first_entry.back()) {
          entry = static_cast<int>(result.entry_row.size());
          result.entry_row.push_back(column);
        }
        *place++ = entry;
      }
      if (i + 1 == uses_.size() || uses_[i + 1].first != uses_[i].first) {
        result.first_entry.push_back(static_cast<int>(result.entry_row.size()));
      }
    }
  }

 private:
  std::vector<std::pair<int, int>> uses_;  // an unknown, and its place among those of the cells
  std::vector<int> rows_;                  // for each such place
  std::vector<int> last_entry_;            // in each column
};

/// Threads build parts, which are then joined.
void append_patches(Discretization& result, const Eigen::MatrixXi& unknowns, const Groups& patches,
                    Eigen::MatrixXi& places) {
  std::vector<Discretization> parts((patches.size() + patches_per_part - 1) / patches_per_part);
  parallel_ranges(patches.size(), patches_per_part, [&](Index begin, Index end) {
    PatchBuilder builder;
    for (Index p = begin; p < end; ++p) {
      builder.append(parts[begin / patches_per_part], unknowns, patches.of(p, p + 1), places);
    }
  });
  std::vector<std::pair<int, int>> starts{{0, 0}};  // of each part's rows and entries
  for (const Discretization& part : parts) {
    starts.emplace_back(starts.back().first + part.first_row.back(),
                        starts.back().second + part.first_entry.back());
  }
  result.first_row.resize(patches.size() + 1);
  result.row_unknown.resize(starts.back().first);
  result.first_entry.resize(starts.back().first + 1);
  result.entry_row.resize(starts.back().second);
  parallel_ranges(patches.size(), patches_per_part, [&](Index begin, Index end) {
    const Discretization part = std::move(parts[begin / patches_per_part]);
    const auto [row, entry] = starts[begin / patches_per_part];
    const auto copy = [](std::span<const int> from, int shift, int* to) {
      std::ranges::transform(from, to, [&](int value) { return value + shift; });
    };
    copy(std::span(part.first_row).subspan(1), row, &result.first_row[begin + 1]);
    copy(part.row_unknown, 0, result.row_unknown.data() + row);
    copy(std::span(part.first_entry).subspan(1), entry, result.first_entry.data() + row + 1);
    copy(part.entry_row, row, result.entry_row.data() + entry);
    for (const int cell : patches.of(begin, end)) {
      places.col(cell).array() += entry;
    }
  });
}

/// The patch of the integral of (u - U)^2 over an electrode whose potential U is the unknown `own`.
/// Its entries go to `films`, by place.
void append_contact(Discretization& result, const FiniteElements::Contact& contact, int own,
                    std::vector<std::pair<int, double>>& films) {
  const Index n = contact.masses.empty() ? 0 : contact.masses[0].rows();
  const auto n_faces = static_cast<int>(contact.masses.size());
  Eigen::MatrixXi unknowns = Eigen::MatrixXi::Constant(n + 1, n_faces, own);
  unknowns.topRows(n) = Eigen::Map<const Eigen::MatrixXi>(contact.unknowns.data(), n, n_faces);
  Eigen::MatrixXi places((n + 1) * (n + 1), n_faces);
  PatchBuilder().append(result, unknowns, first_numbers(n_faces), places);
  Matrix difference = Matrix::Identity(n, n + 1);
  difference.col(n).setConstant(-1);
  for (int face = 0; face < n_faces; ++face) {
    const Matrix film = difference.transpose() * contact.masses[face] * difference;
    for (Index i = 0; i < film.size(); ++i) {
      films.emplace_back(places(i, face), film(i));
    }
  }
}

/// Adds stiffness + k^2 mass of each cell to its places.
void fill_patches(Discretization& result, const FiniteElements& elements, const Groups& patches,
                  const Eigen::MatrixXi& places, const Vector& wavenumbers) {
  Matrix& values = result.entry_values;
  values.resize(std::ssize(result.entry_row), wavenumbers.size());
  prefer_huge_pages(values);
  const auto start_of = [&](Index p) { return result.first_entry[result.first_row[p]]; };
  values.bottomRows(values.rows() - start_of(patches.size())).setZero();
  parallel_ranges(patches.size(), patches_per_part, [&](Index begin, Index end) {
    const int first = start_of(begin);
    Vector stiffness = Vector::Zero(start_of(end) - first);
    Vector mass = stiffness;
    for (const int cell : patches.of(begin, end)) {
      for (Index i = 0; i < places.rows(); ++i) {
        stiffness[places(i, cell) - first] += elements.stiffness(i, cell);
        mass[places(i, cell) - first] += elements.mass.size() > 0 ? elements.mass(i, cell) : 0;
      }
    }
    for (Index k = 0; k < wavenumbers.size(); ++k) {
      values.col(k).segment(first, mass.size()) = stiffness + std::pow(wavenumbers[k], 2) * mass;
    }
  });
}

}  // namespace

Discretization discretize(const Domain& domain, const Subdomain& part, int degree,
                          const Wavenumbers& wavenumbers) {
  return discretize(domain, part, finite_elements(domain, part, degree), wavenumbers);
}

Discretization discretize(const Domain& domain, int degree, const Wavenumbers& wavenumbers) {
  return discretize(domain, subdomain_of(domain), degree, wavenumbers);
}

Discretization discretize(const Domain& domain, const Subdomain& part,
                          const FiniteElements& elements, const Wavenumbers& wavenumbers) {
  const int n_unknowns = elements.n_unknowns + domain.contacts.size();
  std::vector<Triplet> loads = elements.electrodes;
  std::vector<double> shared_keys = elements.shared_keys;
  for (int electrode = 0; electrode < domain.contacts.size(); ++electrode) {
    if (part.ranks.rank() == 0) {
      loads.emplace_back(elements.n_unknowns + electrode, electrode, 1.0);
    }
    if (part.ranks.size() > 1) {
      shared_keys.push_back(first_spare_key + electrode);
    }
  }
  const Index n_electrodes = std::ssize(domain.electrode_vertices) +
                             std::ssize(domain.electrode_points) + domain.contacts.size();
  Discretization result{n_unknowns, wavenumbers.weights,
                        sparse_matrix(n_unknowns, n_electrodes, loads)};
  result.wavenumbers = wavenumbers.values;
  result.interface = Interface(part.ranks, shared_keys, n_unknowns);
  const bool is_closed = !part.ranks.any(!elements.far_faces.empty());

  std::vector<int> parameters(part.n_own);
  std::ranges::transform(part.own_cells(), parameters.begin(),
                         [&](int cell) { return domain.parameter_of_cell[cell]; });
  const Groups patches(parameters, std::ranges::max(domain.parameter_of_cell) + 1);
  Eigen::MatrixXi places(elements.stiffness.rows(), elements.stiffness.cols());
  append_patches(result, elements.unknowns, patches, places);
  std::vector<std::pair<int, double>> films;
  for (int electrode = 0; electrode < domain.contacts.size(); ++electrode) {
    append_contact(result, elements.contacts[electrode], elements.n_unknowns + electrode, films);
  }
  fill_patches(result, elements, patches, places, wavenumbers.values);

  for (Index k = 0; k < result.n_wavenumbers(); ++k) {
    const double wavenumber = wavenumbers.values[k];
    auto values = result.entry_values.col(k);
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
    if (is_closed && wavenumber == 0 && part.place_of(0) == 0) {
      values[places(0, 0)] += elements.stiffness(0, 0);
    }
  }
  return result;
}

}  // namespace ohmlens
