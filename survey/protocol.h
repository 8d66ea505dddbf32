#pragma once

#include "ohmlens/survey/survey.h"

namespace ohmlens {

/// Readings in their general form: each applies a measurement pattern to the electrode potentials
/// that a current pattern causes.
struct Protocol {
  struct Pair {
    int source;       // column of `currents`
    int measurement;  // column of `measurements`
  };

  SparseMatrix currents;      // electrodes x sources, in amperes
  SparseMatrix measurements;  // electrodes x measurements
  std::vector<Pair> readings;
};

/// What a reading without an electrode N is measured against.
enum class VoltageReference { infinite_distance, mean_of_receivers };

/// One pair for each reading, in order. A reading that is not measurable gets empty patterns.
Protocol protocol_of(const Survey& survey,
                     VoltageReference reference = VoltageReference::infinite_distance);

/// The same readings, with patterns that differ by at most this fraction.
bool are_alike(const Protocol& one, const Protocol& other, double tolerance);

/// The rows of `patterns` that have an entry.
std::vector<int> electrodes_in(const SparseMatrix& patterns);

/// The electrodes that carry a current or are measured.
std::vector<int> electrodes_in(const Protocol& protocol);

}  // namespace ohmlens
