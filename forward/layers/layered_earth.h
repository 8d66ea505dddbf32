#pragma once

#include <map>

#include "ohmlens/forward/layers/hankel.h"
#include "ohmlens/survey/protocol.h"

namespace ohmlens {

/// Level layers over a half-space.
struct Layers {
  Vector depths;          // of the interfaces in m, rising
  Vector conductivities;  // S/m, from the top; one more than the interfaces
};

/// The potentials between pairs of electrodes on or in level layers. Pairs with the same depths and
/// distance count once.
class LayeredEarth {
 public:
  /// For the pairs of a protocol. The electrodes are at (x, -depth, z).
  LayeredEarth(std::vector<Position> electrodes, const Protocol& protocol);

  /// Readings x pairs, for any protocol within those pairs.
  SparseMatrix terms_of(const Protocol& protocol) const;
  /// In ohms.
  Vector potentials(const Layers& layers) const;
  /// A row for each pair: by each conductivity, and then by each depth.
  Matrix derivatives(const Layers& layers) const;

 private:
  struct Pair {
    int upper;  // among the levels
    int lower;
    double distance;  // in plan
    auto operator<=>(const Pair&) const = default;
  };
  /// The pairs between two levels, which share their kernel.
  struct Group {
    int upper;
    int lower;
    Index first;
    Index size;
  };

  Pair pair_of(Index source, Index receiver) const;
  std::map<Pair, Index> pairs_in(const Protocol& protocol) const;
  HankelRule rule_for_pairs() const;

  std::vector<Position> electrodes_;
  std::vector<double> levels_;  // the electrodes' depths, rising
  std::map<Pair, Index> pairs_;
  HankelRule rule_;
  std::vector<Group> groups_;
  RowMatrix weights_;  // for each pair, of the real and the imaginary part at each node in turn
};

}  // namespace ohmlens
