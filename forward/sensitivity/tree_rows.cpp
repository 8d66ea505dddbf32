#include "ohmlens/forward/sensitivity/tree_rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "ohmlens/base/parallel.h"
#include "ohmlens/base/simd.h"
#include "ohmlens/forward/sensitivity/cell_tree.h"
#include "ohmlens/forward/sensitivity/jacobian_tiles.h"

namespace ohmlens {
namespace {

/// A row goes to the parent if what that loses would change the reading by less than this share,
/// when the logarithms of the conductivities depart by 1 from a linear function.
constexpr double negligible_detail = 0.005;
constexpr double least_scale =
    1e-3;  // of a reading, as a share of the potentials that cancel in it
constexpr float faded_share = 1e-3F;  // of a field's mode, against its strongest at the same cells

using Four = float __attribute__((vector_size(16)));
using Slots = std::array<FloatLanes, 2>;
using SlotMatrix = Eigen::Matrix<float, CellTree::n_slots, Eigen::Dynamic>;
using Moments = Eigen::Matrix<float, CellTree::n_moments, Eigen::Dynamic>;  // of each reading

/// A reading's electrodes, as columns of the fields. One past the last stands for none.
struct DipolePair {
  std::array<int, 2> current;  // plus and minus
  std::array<int, 2> voltage;
  float factor;
};

std::vector<std::array<int, 2>> poles_of(const SparseMatrix& patterns) {
  const auto none = static_cast<int>(patterns.rows());
  std::vector poles(patterns.cols(), std::array{none, none});
  for (Index j = 0; j < patterns.cols(); ++j) {
    for (SparseMatrix::InnerIterator entry(patterns, j); entry; ++entry) {
      int& pole = poles[j][entry.value() < 0 ? 1 : 0];
      if (pole != none || std::abs(entry.value()) != 1) {
        throw std::logic_error("a tree Jacobian takes only poles and dipoles");
      }
      pole = entry.index();
    }
  }
  return poles;
}

/// For the cells of a leaf, the fields times the roots R of their matrices, w_k A_kp = R R'. A
/// derivative is then minus the product of two dipoles, summed over these modes.
struct LeafFields {
  SlotMatrix values;  // a column for each mode of each electrode in turn
  int n_modes;
  std::vector<int> n_alive;  // the later modes of an electrode have faded away

  const Slots* of(Index electrode) const {
    return reinterpret_cast<const Slots*>(values.col(electrode * n_modes).data());
  }
  Slots* of(Index electrode) {
    return reinterpret_cast<Slots*>(values.col(electrode * n_modes).data());
  }
};

constexpr int triangle_unknowns = 6;  // of quadratic elements
constexpr int max_cell_unknowns = 10;
using CellMatrix =
    Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, max_cell_unknowns, max_cell_unknowns>;

/// By Cholesky's method, with only as many columns as the matrix has rank.
CellMatrix root_of(const Discretization& patches, int cell, Index k) {
  const int first = patches.first_row[cell];
  const int count = patches.first_row[cell + 1] - first;
  CellMatrix root = CellMatrix::Zero(count, count);
  for (int row = first; row < first + count; ++row) {
    for (int entry = patches.first_entry[row]; entry < patches.first_entry[row + 1]; ++entry) {
      root(row - first, patches.entry_row[entry] - first) = patches.entry_values(entry, k);
    }
  }
  const double rounding = 1e-13 * root.trace();
  int rank = 0;
  for (; rank < count && root(rank, rank) > rounding; ++rank) {
    const double pivot = std::sqrt(root(rank, rank));
    for (int i = rank; i < count; ++i) {
      root(i, rank) /= pivot;
    }
    for (int j = rank + 1; j < count; ++j) {
      for (int i = j; i < count; ++i) {
        root(i, j) -= root(i, rank) * root(j, rank);
      }
    }
  }
  return root.leftCols(rank);  // of which the lower triangle counts
}

/// Row r of the result is element r of all eight.
void transpose(std::array<FloatLanes, 8>& rows) {
  std::array<FloatLanes, 8> pairs;
  for (std::size_t i = 0; i < 8; i += 2) {
    pairs[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
    pairs[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
  }
  std::array<FloatLanes, 8> fours;
  for (std::size_t i = 0; i < 8; i += 2) {
    const std::size_t j = i / 4 * 4 + i / 2 % 2;
    fours[i] = __builtin_shufflevector(pairs[j], pairs[j + 2], 0, 1, 8, 9, 4, 5, 12, 13);
    fours[i + 1] = __builtin_shufflevector(pairs[j], pairs[j + 2], 2, 3, 10, 11, 6, 7, 14, 15);
  }
  for (std::size_t i = 0; i < 4; ++i) {
    rows[i] = __builtin_shufflevector(fours[i], fours[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
    rows[i + 4] = __builtin_shufflevector(fours[i], fours[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
  }
}

/// For eight electrodes, each mode of each of eight cells.
using ModeTile = std::array<std::array<FloatLanes, 8>, max_cell_unknowns>;

/// The fields at a cell's unknowns differ little, so only their differences are rounded.
template <int count>
void fill_slot(const int* unknowns, const CellMatrix& root, const Block& fields, std::size_t slot,
               std::span<ModeTile> tiles) {
  std::array<std::array<float, count>, count> factors{};
  for (int mode = 0; mode < root.cols(); ++mode) {
    for (int i = mode; i < count; ++i) {
      factors[mode][i] = static_cast<float>(root(i, mode));
    }
    factors[mode][0] = static_cast<float>(root.col(mode).tail(count - mode).sum());
  }
  const auto rounded = [](const Lanes& low, const Lanes& high, FloatLanes& both) {
    both = __builtin_shufflevector(__builtin_convertvector(low, Four),
                                   __builtin_convertvector(high, Four), 0, 1, 2, 3, 4, 5, 6, 7);
  };
  for (Index tile = 0; tile < std::ssize(tiles); ++tile) {
    const Lanes* first = as_lanes(fields.row(unknowns[0])) + 2 * tile;
    std::array<FloatLanes, count> values;
    rounded(first[0], first[1], values[0]);
    for (int i = 1; i < count; ++i) {
      const Lanes* own = as_lanes(fields.row(unknowns[i])) + 2 * tile;
      rounded(own[0] - first[0], own[1] - first[1], values[i]);
    }
#pragma GCC unroll 10
    for (int mode = 0; mode < count; ++mode) {
      FloatLanes sum = factors[mode][0] * values[0];
#pragma GCC unroll 10
      for (int i = std::max(1, mode); i < count; ++i) {
        sum += factors[mode][i] * values[i];
      }
      tiles[tile][mode][slot] = sum;
    }
  }
}

/// For one half of the slots. `tiles` is space for all electrodes.
OHMLENS_SIMD_KERNEL void fill_modes(const Discretization& patches, Index k, const Block& fields,
                                    std::span<const int> cells, std::span<const CellMatrix> roots,
                                    int half, std::span<ModeTile> tiles, LeafFields& leaf) {
  const int count = leaf.n_modes / static_cast<int>(patches.n_wavenumbers());
  for (std::size_t slot = 0; slot < 8; ++slot) {
    const bool is_empty = slot >= cells.size();
    const int* unknowns = &patches.row_unknown[is_empty ? 0 : patches.first_row[cells[slot]]];
    const CellMatrix& root = is_empty ? CellMatrix() : roots[slot];
    count == max_cell_unknowns ? fill_slot<max_cell_unknowns>(unknowns, root, fields, slot, tiles)
                               : fill_slot<triangle_unknowns>(unknowns, root, fields, slot, tiles);
  }
  for (Index tile = 0; tile < std::ssize(tiles); ++tile) {
    for (int mode = 0; mode < count; ++mode) {
      std::array rows = tiles[tile][mode];
      transpose(rows);
      for (Index i = 0; i < Block::alignment; ++i) {
        leaf.of(tile * Block::alignment + i)[k * count + mode][half] = rows[i];
      }
    }
  }
}

OHMLENS_SIMD_KERNEL int count_alive(const Slots* modes, int count) {
  const auto power = [&](int mode) {
    const FloatLanes squares = modes[mode][0] * modes[mode][0] + modes[mode][1] * modes[mode][1];
    return ((squares[0] + squares[4]) + (squares[1] + squares[5])) +
           ((squares[2] + squares[6]) + (squares[3] + squares[7]));
  };
  const float faded = faded_share * faded_share * power(0);
  while (count > 1 && power(count - 1) <= faded) {
    --count;
  }
  return count;
}

/// Sorts the readings of one node: each keeps its row, or hands on its moments. Near the threshold
/// it does a share of both, so that rounding cannot make the Jacobian jump.
class Sieve {
 public:
  Sieve(const CellTree::Node& node, Index n_readings)
      : moments_(CellTree::n_moments, n_readings),
        least_detail_(
            node.place < 0 ? -1 : static_cast<float>(std::pow(negligible_detail, 2) / node.size)) {
    std::memcpy(basis_.data(), node.basis.data(), sizeof(basis_));
    kept_.rows.reserve(n_readings);
  }

  /// row_of(reading, slots) fills in a row.
  template <class RowOf>
  void take_all(const RowOf& row_of) {
    const std::array basis = basis_;
    for (int reading = 0; reading < moments_.cols(); ++reading) {
      Slots row;
      row_of(reading, row);
      std::array<FloatLanes, CellTree::n_moments> terms;
      for (std::size_t j = 0; j < terms.size(); ++j) {
        terms[j] = basis[j][0] * row[0] + basis[j][1] * row[1];
      }
      for (std::size_t j = 0; j < terms.size(); j += 2) {  // they are summed by transposing them
        terms[j] = __builtin_shufflevector(terms[j], terms[j + 1], 0, 8, 1, 9, 4, 12, 5, 13) +
                   __builtin_shufflevector(terms[j], terms[j + 1], 2, 10, 3, 11, 6, 14, 7, 15);
      }
      Four moments =
          halves_added(__builtin_shufflevector(terms[0], terms[2], 0, 1, 8, 9, 4, 5, 12, 13) +
                       __builtin_shufflevector(terms[0], terms[2], 2, 3, 10, 11, 6, 7, 14, 15));
      const Four squares = halves_added(row[0] * row[0] + row[1] * row[1]);
      if (const float excess = sum_of(squares - moments * moments) - least_detail_; excess > 0) {
        const float share = std::min(1.0F, 2 * excess / std::abs(least_detail_));
        keep(reading, row, std::sqrt(sum_of(squares)), share);
        moments *= 1 - share;
      }
      std::memcpy(moments_.col(reading).data(), &moments, sizeof(moments));
    }
  }

  const NodeRows& kept() const { return kept_; }
  Moments take_moments() { return std::move(moments_); }

 private:
  void keep(int reading, const Slots& row, float norm, float share) {
    using Whole = std::int32_t __attribute__((vector_size(sizeof(FloatLanes))));
    constexpr float largest = 32'000;
    const float scale = largest / std::max(norm, 1e-30F);
    const Whole words = (__builtin_convertvector(scale * row[0], Whole) << 16) +
                        (__builtin_convertvector(scale * row[1], Whole) & 0xffff);
    NodeRows::Row& kept =
        kept_.rows.emplace_back(NodeRows::Row{{}, share / scale * 0x1p-16F, reading});
    std::memcpy(kept.words.data(), &words, sizeof(words));
  }

  static float sum_of(const Four& values) {
    return (values[0] + values[2]) + (values[1] + values[3]);
  }
  static Four halves_added(const FloatLanes& values) {
    return __builtin_shufflevector(values, values, 0, 1, 2, 3) +
           __builtin_shufflevector(values, values, 4, 5, 6, 7);
  }

  alignas(64) std::array<Slots, CellTree::n_moments> basis_{};
  NodeRows kept_;
  Moments moments_;
  float least_detail_;  // squared; a root keeps all
};

OHMLENS_SIMD_KERNEL void sift_leaf(const LeafFields& leaf, const DipolePair* readings,
                                   Sieve& sieve) {
  sieve.take_all([&](int reading, Slots& row) {
    const auto& [current, voltage, factor] = readings[reading];
    const auto [a, b, m, n] = std::array{leaf.of(current[0]), leaf.of(current[1]),
                                         leaf.of(voltage[0]), leaf.of(voltage[1])};
    const int count = std::min(std::max(leaf.n_alive[current[0]], leaf.n_alive[current[1]]),
                               std::max(leaf.n_alive[voltage[0]], leaf.n_alive[voltage[1]]));
    FloatLanes low{};
    FloatLanes high{};
    for (int mode = 0; mode < count; ++mode) {
      low += (a[mode][0] - b[mode][0]) * (m[mode][0] - n[mode][0]);
      high += (a[mode][1] - b[mode][1]) * (m[mode][1] - n[mode][1]);
    }
    row = {factor * low, factor * high};
  });
}

OHMLENS_SIMD_KERNEL void sift_moments(const std::array<Moments, 4>& of_children, Sieve& sieve) {
  sieve.take_all([&](int reading, Slots& row) {
    const auto of = [&](int child) {
      return *reinterpret_cast<const Four*>(of_children[child].col(reading).data());
    };
    row = {__builtin_shufflevector(of(0), of(1), 0, 1, 2, 3, 4, 5, 6, 7),
           __builtin_shufflevector(of(2), of(3), 0, 1, 2, 3, 4, 5, 6, 7)};
  });
}

OHMLENS_SIMD_KERNEL void sift_rows(const SlotMatrix& rows, Sieve& sieve) {
  sieve.take_all(
      [&](int reading, Slots& row) { std::memcpy(&row, rows.col(reading).data(), sizeof(row)); });
}

struct RowMaker {
  const CellTree& tree;
  const Discretization& patches;
  const Vector& conductivity;
  const Fields& fields;
  const std::vector<DipolePair>& readings;
  const Tiling& tiling;
  int element_size;  // in unknowns
  std::vector<NodeRows>& nodes;

  /// For a leaf with cells that are refined.
  SlotMatrix rows_by_tiles(const std::vector<int>& cells) const {
    const Matrix columns = form_columns(patches, cells, fields, tiling);
    const Vector factors = conductivity(cells).cwiseQuotient(tree.roots_of_sizes()(cells));
    SlotMatrix rows = SlotMatrix::Zero(CellTree::n_slots, columns.rows());
    for (Index i = 0; i < columns.rows(); ++i) {
      rows.col(i).head(factors.size()) =
          -readings[i].factor * factors.cwiseProduct(columns.row(i).transpose()).cast<float>();
    }
    return rows;
  }

  LeafFields fields_at(const std::vector<int>& cells) const {
    const Index n_electrodes = fields[0].columns();
    const auto n_modes = static_cast<int>(element_size * patches.n_wavenumbers());
    LeafFields leaf{SlotMatrix(CellTree::n_slots, n_modes * (fields[0].padded_columns() + 1)),
                    n_modes, std::vector<int>(n_electrodes + 1)};
    std::fill_n(leaf.of(fields[0].padded_columns()), n_modes, Slots());
    const Index n_tiles = fields[0].padded_columns() / Block::alignment;
    Eigen::VectorXf storage(n_tiles * sizeof(ModeTile) / sizeof(float));  // aligned for any vector
    const std::span tiles(reinterpret_cast<ModeTile*>(storage.data()), n_tiles);
    std::vector<CellMatrix> roots(cells.size());
    for (Index k = 0; k < patches.n_wavenumbers(); ++k) {
      std::ranges::transform(cells, roots.begin(), [&](int cell) -> CellMatrix {
        return std::sqrt(patches.weights[k] * conductivity[cell] / tree.roots_of_sizes()[cell]) *
               root_of(patches, cell, k);
      });
      const std::size_t n_low = std::min(cells.size(), 8UZ);
      fill_modes(patches, k, fields[k], std::span(cells).first(n_low), roots, 0, tiles, leaf);
      fill_modes(patches, k, fields[k], std::span(cells).subspan(n_low),
                 std::span(roots).subspan(n_low), 1, tiles, leaf);
    }
    for (Index i = 0; i < n_electrodes; ++i) {
      leaf.n_alive[i] = count_alive(leaf.of(i), n_modes);
    }
    return leaf;
  }

  /// Makes the rows of a node and of all below it. Empty if this rank has none of its cells.
  Moments moments_of(int number) const {  // NOLINT(misc-no-recursion)
    const CellTree::Node& node = tree.nodes()[number];
    std::array<Moments, 4> of_children;
    parallel_for(std::ssize(node.children),
                 [&](Index i) { of_children.at(i) = moments_of(node.children[i]); });
    const auto n_rows = [&](int cell) { return patches.n_rows(cell, cell + 1); };
    if (std::ranges::all_of(of_children, [](const Moments& each) { return each.size() == 0; }) &&
        std::ranges::none_of(node.cells, n_rows)) {
      return {};
    }
    Sieve sieve(node, std::ssize(readings));
    if (!node.children.empty()) {
      for (Moments& moments : of_children) {
        if (moments.size() == 0) {
          moments.setZero(Eigen::NoChange, std::ssize(readings));
        }
      }
      sift_moments(of_children, sieve);
    } else if (std::ranges::all_of(node.cells,
                                   [&](int cell) { return n_rows(cell) == element_size; })) {
      sift_leaf(fields_at(node.cells), readings.data(), sieve);
    } else {
      sift_rows(rows_by_tiles(node.cells), sieve);
    }
    nodes[number] = sieve.kept();
    return sieve.take_moments();
  }
};

}  // namespace

const CellTree& tree_of(const ForwardModel& model) {
  return *(model.coarse() != nullptr ? model.coarse() : &model)->cell_tree();
}

TreeRows tree_rows(const ForwardModel& model, const Vector& conductivity, const Protocol& protocol,
                   const SparseMatrix& sources, const Fields& fields) {
  const CellTree& tree = tree_of(model);
  const std::vector currents = poles_of(sources.transpose() * protocol.currents);
  const std::vector voltages = poles_of(sources.transpose() * protocol.measurements);
  Matrix potentials = sources.transpose() * model.electrode_potentials(fields);
  potentials.conservativeResizeLike(Matrix::Zero(sources.cols() + 1, sources.cols() + 1));

  TreeRows rows{Vector(protocol.readings.size()), std::vector<NodeRows>(tree.nodes().size())};
  std::vector<DipolePair> readings;
  readings.reserve(protocol.readings.size());
  for (const auto [source, measurement] : protocol.readings) {
    const Eigen::Matrix2d terms = potentials(currents[source], voltages[measurement]);
    const double reading = terms(0, 0) - terms(0, 1) - terms(1, 0) + terms(1, 1);
    const double scale = rows.scales[std::ssize(readings)] =
        std::max(std::abs(reading), least_scale * terms.cwiseAbs().sum());
    readings.push_back(
        {currents[source], voltages[measurement], scale > 0 ? static_cast<float>(-1 / scale) : 0});
  }
  const bool is_coarse = model.coarse() == nullptr;
  const Tiling tiling = is_coarse ? Tiling() : tiling_of(protocol, sources);
  const RowMaker maker{tree,
                       model.discretization(),
                       conductivity,
                       fields,
                       readings,
                       tiling,
                       tree.dimension() == 2 ? triangle_unknowns : max_cell_unknowns,
                       rows.nodes};
  parallel_for(std::ssize(tree.roots()), [&](Index root) { maker.moments_of(tree.roots()[root]); });
  return rows;
}

}  // namespace ohmlens
