#pragma once

#include "ohmlens/survey/protocol.h"

namespace ohmlens {

/// Patterns as combinations of the sources that are really solved for.
struct Span {
  SparseMatrix sources;       // electrodes x sources
  SparseMatrix combinations;  // sources x patterns

  Index size() const { return sources.cols(); }
};

/// Each pattern is its own source.
Span separate_sources(const SparseMatrix& patterns);

/// Unit currents at the given electrodes, which must include all that the patterns use.
Span unit_currents(const SparseMatrix& patterns, const std::vector<int>& electrodes);

/// The patterns themselves or currents at their electrodes, whichever are fewer. Among electrodes
/// that only balanced patterns connect, one is the common sink. For dipoles that is the exact rank.
Span span_of(const SparseMatrix& patterns);

/// A protocol's readings from the potentials of a span of its currents.
class Superposition {
 public:
  Superposition(const Protocol& protocol, Span span)
      : protocol_(protocol), span_(std::move(span)) {}

  const Span& span() const { return span_; }
  /// Electrodes x sources.
  const SparseMatrix& sources() const { return span_.sources; }
  /// From the potentials (electrodes x sources) that the sources cause.
  Vector readings(const Matrix& potentials) const {
    return from_voltages(protocol_.measurements.transpose() * potentials);
  }
  /// From measurements x sources.
  Vector from_voltages(const Matrix& voltages) const;
  /// The transpose of `from_voltages`.
  Matrix to_voltages(const Vector& reading_weights) const;

 private:
  const Protocol& protocol_;
  Span span_;
};

}  // namespace ohmlens
