#include "ohmlens/inverse/prior/roughness.h"

#include <cmath>

namespace ohmlens {

SparseMatrix Roughness::matrix() const {
  std::vector<Triplet> entries;
  for (const auto& [first, second, weight] : links) {
    entries.insert(entries.end(), {{first, first, weight},
                                   {second, second, weight},
                                   {first, second, -weight},
                                   {second, first, -weight}});
  }
  for (int unknown = 0; unknown < damping.size(); ++unknown) {
    entries.emplace_back(unknown, unknown, damping[unknown]);
  }
  return sparse_matrix(damping.size(), damping.size(), entries);
}

void Roughness::append(Index count, double their_damping) {
  damping.conservativeResize(damping.size() + count);
  damping.tail(count).setConstant(their_damping);
}

Roughness roughness_of(const Mesh& mesh, double length) {
  const auto weight = [&](int cell) {
    return mesh.dimension == 3 && mesh.is_simplicial() ? 1 / std::cbrt(mesh.size(cell)) : 1.0;
  };
  Roughness roughness{{}, Vector(mesh.n_cells())};
  for (const auto& [first, second, size] : inner_faces(mesh)) {
    roughness.links.push_back({first, second,
                               std::sqrt(weight(first) * weight(second)) * size /
                                   (mesh.centre(first) - mesh.centre(second)).norm()});
  }
  const auto [low, high] = mesh.bounds();
  const double squared_length = length > 0 ? length * length : (high - low).squaredNorm();
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    roughness.damping[cell] = weight(cell) * mesh.size(cell) / squared_length;
  }
  return roughness;
}

Roughness total_variation_at(const Vector& x, Roughness smooth) {
  constexpr double rounding = 0.02;  // of |jump| at zero, as a share of the typical jump
  double squares = 0;
  double sizes = 0;
  for (const auto& [first, second, weight] : smooth.links) {
    squares += weight * std::pow(x[first] - x[second], 2);
    sizes += weight * std::abs(x[first] - x[second]);
  }
  const double typical = squares / sizes;
  for (auto& [first, second, weight] : smooth.links) {
    weight *= typical > 0 ? 1 / std::hypot((x[first] - x[second]) / typical, rounding) : 1;
  }
  return smooth;
}

Roughness localized_roughness(const Vector& x, Roughness uniform) {
  constexpr double even_share = 0.1;
  constexpr int n_blurs = 2;
  Vector energies = Vector::Zero(x.size());
  Vector counts = Vector::Ones(x.size());
  for (const auto& [first, second, weight] : uniform.links) {
    for (const int cell : {first, second}) {
      energies[cell] += weight * std::pow(x[first] - x[second], 2);
      ++counts[cell];
    }
  }
  for (int blur = 0; blur < n_blurs; ++blur) {
    Vector sums = energies;
    for (const auto& [first, second, weight] : uniform.links) {
      sums[first] += energies[second];
      sums[second] += energies[first];
    }
    energies = sums.cwiseQuotient(counts);
  }
  const double mean = energies.mean();
  for (auto& [first, second, weight] : uniform.links) {
    weight /= mean > 0 ? even_share + (energies[first] + energies[second]) / (2 * mean) : 1;
  }
  return uniform;
}

}  // namespace ohmlens
