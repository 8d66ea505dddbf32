#include "ohmlens/forward/division/subdomain.h"

#include <algorithm>
#include <bit>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/forward/division/partition.h"
#include "ohmlens/forward/linear/symbolic.h"

namespace ohmlens {
namespace {

/// What the cells at one unknown say of it.
struct Uses {
  bool is_own = false;
  unsigned first_rank = std::numeric_limits<unsigned>::max();
  unsigned last_rank = 0;
  Index first_place = std::numeric_limits<Index>::max();  // among the unknowns of all cells

  /// The later cuts of the bisection come first, as in nested dissection.
  double key() const {
    return std::bit_width(first_rank ^ last_rank) * 0x1p49 + first_rank * 0x1p35 +
           static_cast<double>(first_place);
  }
};

}  // namespace

int Subdomain::place_of(int cell) const {
  const auto found = std::ranges::equal_range(own_cells(), cell);
  return found.empty() ? -1 : static_cast<int>(found.begin() - own_cells().begin());
}

Subdomain subdomain_of(const Domain& domain, const Communicator& ranks) {
  if (ranks.size() == 1) {
    const std::size_t count = domain.parameter_of_cell.size();
    return {ranks, first_numbers(count), std::vector<int>(count), static_cast<int>(count)};
  }
  return subdomain_of(domain, ranks, Partition(domain, ranks.size()).owners);
}

Subdomain subdomain_of(const Domain& domain, const Communicator& ranks,
                       const std::vector<int>& owners) {
  const Mesh& mesh = domain.forward_mesh;
  Subdomain part{ranks};
  std::vector<bool> is_touched(mesh.vertices.size());
  for (const bool takes_own : {true, false}) {
    for (int cell = 0; cell < mesh.n_cells(); ++cell) {
      const int owner = owners[domain.parameter_of_cell[cell]];
      if (takes_own && owner == ranks.rank()) {
        ++part.n_own;
        std::ranges::for_each(mesh.cell(cell), [&](int vertex) { is_touched[vertex] = true; });
      }
      if (takes_own == (owner == ranks.rank()) &&
          std::ranges::any_of(mesh.cell(cell), [&](int vertex) { return is_touched[vertex]; })) {
        part.cells.push_back(cell);
        part.owners.push_back(owner);
      }
    }
  }
  if (ranks.any(part.n_own == 0)) {
    throw InputError(std::format("the mesh has too few cells for {} ranks", ranks.size()));
  }
  return part;
}

Numbering numbering_of(const Subdomain& subdomain, const Eigen::MatrixXi& unknowns, int n_corners,
                       int n_unknowns) {
  std::vector<Uses> uses(n_unknowns);
  for (Index cell = 0; cell < unknowns.cols(); ++cell) {
    const auto owner = static_cast<unsigned>(subdomain.owners[cell]);
    for (Index i = 0; i < unknowns.rows(); ++i) {
      Uses& use = uses[unknowns(i, cell)];
      use = {use.is_own || cell < subdomain.n_own, std::min(use.first_rank, owner),
             std::max(use.last_rank, owner),
             std::min(use.first_place, subdomain.cells[cell] * unknowns.rows() + i)};
    }
  }
  Numbering result{
      fill_reducing_numbers(unknowns.leftCols(subdomain.n_own), n_corners, n_unknowns)};
  std::vector<int> order(n_unknowns);
  for (int unknown = 0; unknown < n_unknowns; ++unknown) {
    order[std::exchange(result.numbers[unknown], -1)] = unknown;
  }
  std::erase_if(order, [&](int unknown) { return !uses[unknown].is_own; });
  const auto shared = std::ranges::stable_partition(
      order, [&](int unknown) { return uses[unknown].first_rank == uses[unknown].last_rank; });
  std::ranges::sort(shared, {}, [&](int unknown) { return uses[unknown].key(); });
  for (const int unknown : shared) {
    result.shared_keys.push_back(uses[unknown].key());
  }
  for (const int unknown : order) {
    result.numbers[unknown] = result.n_unknowns++;
  }
  return result;
}

}  // namespace ohmlens
