#include "ohmlens/forward/layers/layered_earth.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <set>

#include "ohmlens/base/memory.h"
#include "ohmlens/base/parallel.h"

namespace ohmlens {
namespace {

using Complex = std::complex<double>;
using Spectra = Eigen::ArrayXXcd;  // a row for each wavenumber

void for_each_term(
    const Protocol& protocol,
    const std::function<void(Index reading, Index source, Index receiver, double)>& visit) {
  for (const auto& [reading, pair] : std::views::enumerate(protocol.readings)) {
    for (SparseMatrix::InnerIterator source(protocol.currents, pair.source); source; ++source) {
      for (SparseMatrix::InnerIterator receiver(protocol.measurements, pair.measurement); receiver;
           ++receiver) {
        visit(reading, source.row(), receiver.row(), source.value() * receiver.value());
      }
    }
  }
}

std::vector<double> levels_of(const std::vector<Position>& electrodes, const Protocol& protocol) {
  std::set<double> levels;
  for (const int electrode : electrodes_in(protocol)) {
    levels.insert(0.0 - electrodes[electrode].y());
  }
  return {levels.begin(), levels.end()};
}

/// For z on the ray at 45 degrees.
Complex tanh_on_ray(Complex z) {
  constexpr double small = 1e-4;
  constexpr double large = 20;
  return z.real() < small ? z - z * z * z / 3.0 : z.real() > large ? 1 : std::tanh(z);
}

/// At a wavenumber k, a slab of thickness h acts between its faces as a conductance sigma csch(k
/// h), and from each face to the ground as sigma tanh(k h / 2). So the layers, cut at the
/// electrodes, are a ladder whose potentials are the kernel.
class Ladder {
 public:
  Ladder(const Eigen::ArrayXcd& wavenumbers, const Layers& layers,
         const std::vector<double>& levels)
      : wavenumbers_(wavenumbers), layers_(layers) {
    std::set<double> cuts{0};
    cuts.insert_range(levels);
    cuts.insert_range(layers.depths);
    faces_.assign_range(cuts);
    const Index last = std::ssize(faces_) - 1;
    shunts_.resize(wavenumbers.size(), last);
    links_.resizeLike(shunts_);
    for (Index slab = 0; slab < last; ++slab) {
      shunts_.col(slab) =
          (0.5 * (faces_[slab + 1] - faces_[slab]) * wavenumbers).unaryExpr(&tanh_on_ray);
      links_.col(slab) = (1 - shunts_.col(slab).square()) / (2 * shunts_.col(slab));
    }
    solve_for(levels);
  }

  Spectra kernel(int upper, int lower) const { return fields_[upper].col(sources_[lower]); }

  /// A column for each conductivity, and then for each depth.
  Spectra derivatives(int upper, int lower) const {
    const Spectra& u = fields_[upper];
    const Spectra& v = fields_[lower];
    const Index n_layers = layers_.conductivities.size();
    const Index last = shunts_.cols();
    Spectra all = Spectra::Zero(wavenumbers_.size(), 2 * n_layers - 1);
    for (Index slab = 0; slab < last; ++slab) {
      all.col(layer_of(slab)) -=
          links_.col(slab) * (u.col(slab) - u.col(slab + 1)) * (v.col(slab) - v.col(slab + 1)) +
          shunts_.col(slab) * (u.col(slab) * v.col(slab) + u.col(slab + 1) * v.col(slab + 1));
    }
    all.col(n_layers - 1) -= u.col(last) * v.col(last);
    // A lower interface gives a thin slab the conductivity above it: more current along, less
    // across.
    for (Index i = 0; i + 1 < n_layers; ++i) {
      const Index face = face_at(layers_.depths[i]);
      const double above = layers_.conductivities[i];
      const double below = layers_.conductivities[i + 1];
      const auto flux = [&](const Spectra& field) {
        return above * (links_.col(face - 1) * (field.col(face) - field.col(face - 1)) +
                        shunts_.col(face - 1) * field.col(face));
      };
      all.col(n_layers + i) = wavenumbers_ * ((1 / above - 1 / below) * flux(u) * flux(v) -
                                              (above - below) * u.col(face) * v.col(face));
    }
    return all;
  }

 private:
  Index face_at(double depth) const {
    return std::ranges::lower_bound(faces_, depth) - faces_.begin();
  }
  Index layer_of(Index slab) const {
    return std::ranges::upper_bound(layers_.depths, faces_[slab]) - layers_.depths.begin();
  }

  void solve_for(const std::vector<double>& levels) {
    const Index last = shunts_.cols();
    // The conductance below and above each face, and the share of the potential that crosses a
    // slab.
    Spectra below(wavenumbers_.size(), last + 1);
    Spectra above = Spectra::Zero(wavenumbers_.size(), last + 1);
    Spectra downwards(wavenumbers_.size(), last);
    Spectra upwards(wavenumbers_.size(), last);
    const auto cross = [&](Index slab, const auto& beyond, auto&& share) -> Eigen::ArrayXcd {
      const double sigma = layers_.conductivities[layer_of(slab)];
      const Eigen::ArrayXcd load = sigma * shunts_.col(slab) + beyond;
      share = sigma * links_.col(slab) / (sigma * links_.col(slab) + load);
      return sigma * shunts_.col(slab) + share * load;
    };
    below.col(last).setConstant(layers_.conductivities[layers_.depths.size()]);
    for (Index slab = last; slab-- > 0;) {
      below.col(slab) = cross(slab, below.col(slab + 1), downwards.col(slab));
    }
    for (Index slab = 0; slab < face_at(levels.back()); ++slab) {
      above.col(slab + 1) = cross(slab, above.col(slab), upwards.col(slab));
    }
    for (const double level : levels) {
      const Index source = sources_.emplace_back(face_at(level));
      Spectra& field = fields_.emplace_back(wavenumbers_.size(), last + 1);
      field.col(source) = (above.col(source) + below.col(source)).inverse();
      for (Index slab = source; slab < last; ++slab) {
        field.col(slab + 1) = field.col(slab) * downwards.col(slab);
      }
      for (Index slab = source; slab-- > 0;) {
        field.col(slab) = field.col(slab + 1) * upwards.col(slab);
      }
    }
  }

  const Eigen::ArrayXcd& wavenumbers_;
  const Layers& layers_;
  std::vector<double> faces_;
  Spectra shunts_;  // of each slab, for a conductivity of 1
  Spectra links_;
  std::vector<Index> sources_;   // the face of each level
  std::vector<Spectra> fields_;  // on all faces, of a source at each level
};

/// Real and imaginary parts in turn.
Eigen::Map<const Matrix> parts_of(const Spectra& values) {
  return {reinterpret_cast<const double*>(values.data()), 2 * values.rows(), values.cols()};
}

}  // namespace

LayeredEarth::LayeredEarth(std::vector<Position> electrodes, const Protocol& protocol)
    : electrodes_(std::move(electrodes)),
      levels_(levels_of(electrodes_, protocol)),
      pairs_(pairs_in(protocol)),
      rule_(rule_for_pairs()) {
  const auto n_levels = static_cast<double>(levels_.size());
  const Index width = 2 * rule_.nodes().size();
  require_memory(
      static_cast<double>(width) * (static_cast<double>(pairs_.size()) + 4 * n_levels * n_levels),
      "the layers under so many electrodes");
  std::vector<double> distances;
  for (auto& [pair, index] : pairs_) {
    index = std::ssize(distances);
    distances.push_back(pair.distance);
    if (groups_.empty() || groups_.back().upper != pair.upper ||
        groups_.back().lower != pair.lower) {
      groups_.push_back({pair.upper, pair.lower, index, 0});
    }
    ++groups_.back().size;
  }
  weights_.resize(std::ssize(distances), width);
  parallel_ranges(weights_.rows(), 256, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Spectra weights = rule_.weights(distances[i]).conjugate() / (2 * std::numbers::pi);
      weights_.row(i) = parts_of(weights).transpose();
    }
  });
}

LayeredEarth::Pair LayeredEarth::pair_of(Index source, Index receiver) const {
  constexpr int n_bits = 40;  // of a distance; the rest is rounding
  const auto level = [&](Index electrode) {
    return static_cast<int>(std::ranges::lower_bound(levels_, -electrodes_[electrode].y()) -
                            levels_.begin());
  };
  const Position step = electrodes_[source] - electrodes_[receiver];
  int exponent = 0;
  const double digits = std::frexp(std::hypot(step.x(), step.z()), &exponent);
  return {std::min(level(source), level(receiver)), std::max(level(source), level(receiver)),
          std::ldexp(std::round(std::ldexp(digits, n_bits)), exponent - n_bits)};
}

std::map<LayeredEarth::Pair, Index> LayeredEarth::pairs_in(const Protocol& protocol) const {
  std::map<Pair, Index> pairs;
  for_each_term(protocol, [&](Index, Index source, Index receiver, double) {
    pairs.try_emplace(pair_of(source, receiver));
  });
  return pairs;
}

HankelRule LayeredEarth::rule_for_pairs() const {
  const auto [nearest, farthest] = std::ranges::minmax(
      pairs_ | std::views::keys | std::views::transform([&](const Pair& pair) {
        return std::hypot(pair.distance, levels_[pair.lower] - levels_[pair.upper]);
      }));
  return {nearest, farthest + 2 * levels_.back()};
}

SparseMatrix LayeredEarth::terms_of(const Protocol& protocol) const {
  std::vector<Triplet> terms;
  for_each_term(protocol, [&](Index reading, Index source, Index receiver, double factor) {
    terms.emplace_back(reading, pairs_.at(pair_of(source, receiver)), factor);
  });
  return sparse_matrix(std::ssize(protocol.readings), weights_.rows(), terms);
}

Vector LayeredEarth::potentials(const Layers& layers) const {
  const Ladder ladder(rule_.nodes(), layers, levels_);
  Vector values(weights_.rows());
  for (const auto& [upper, lower, first, size] : groups_) {
    const Spectra kernel = ladder.kernel(upper, lower);
    values.segment(first, size).noalias() =
        weights_.middleRows(first, size) * parts_of(kernel).col(0);
  }
  return values;
}

Matrix LayeredEarth::derivatives(const Layers& layers) const {
  const Ladder ladder(rule_.nodes(), layers, levels_);
  Matrix values(weights_.rows(), layers.conductivities.size() + layers.depths.size());
  parallel_for(std::ssize(groups_), [&](Index group) {
    const auto& [upper, lower, first, size] = groups_[group];
    const Spectra kernels = ladder.derivatives(upper, lower);
    values.middleRows(first, size).noalias() = weights_.middleRows(first, size) * parts_of(kernels);
  });
  return values;
}

}  // namespace ohmlens
