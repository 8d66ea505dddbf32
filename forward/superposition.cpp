#include "ohmlens/forward/superposition.h"

#include <boost/pending/disjoint_sets.hpp>

#include <cmath>

namespace ohmlens {

Span separate_sources(const SparseMatrix& patterns) {
  Span span{patterns, SparseMatrix(patterns.cols(), patterns.cols())};
  span.combinations.setIdentity();
  return span;
}

Span unit_currents(const SparseMatrix& patterns, const std::vector<int>& electrodes) {
  const SparseMatrix sources = selection(patterns.rows(), electrodes);
  return {sources, sources.transpose() * patterns};
}

Span span_of(const SparseMatrix& patterns) {
  const auto ground = static_cast<int>(patterns.rows());  // takes what a pattern leaves unbalanced
  boost::disjoint_sets_with_storage<> groups(ground + 1);
  for (Index j = 0; j < patterns.cols(); ++j) {
    const bool is_balanced =
        std::abs(patterns.col(j).sum()) <= 1e-12 * patterns.col(j).cwiseAbs().sum();
    const SparseMatrix::InnerIterator first(patterns, j);
    for (SparseMatrix::InnerIterator entry(patterns, j); entry; ++entry) {
      groups.union_set(entry.index(), is_balanced ? first.index() : ground);
    }
  }
  std::vector<int> electrodes;
  std::vector<Triplet> sinks;
  for (const int electrode : electrodes_in(patterns)) {
    const int sink = groups.find_set(electrode);
    if (sink == groups.find_set(ground)) {
      electrodes.push_back(electrode);
    } else if (sink != electrode) {
      sinks.emplace_back(sink, electrodes.size(), -1.0);
      electrodes.push_back(electrode);
    }
  }
  if (patterns.cols() <= std::ssize(electrodes)) {
    return separate_sources(patterns);
  }
  Span span = unit_currents(patterns, electrodes);
  span.sources += sparse_matrix(patterns.rows(), span.size(), sinks);
  return span;
}

Vector Superposition::from_voltages(const Matrix& voltages) const {
  Vector values(std::ssize(protocol_.readings));
  for (Index i = 0; i < values.size(); ++i) {
    const auto [source, measurement] = protocol_.readings[i];
    values[i] = span_.combinations.col(source).dot(voltages.row(measurement).transpose());
  }
  return values;
}

Matrix Superposition::to_voltages(const Vector& reading_weights) const {
  Matrix weights = Matrix::Zero(protocol_.measurements.cols(), span_.size());
  for (Index i = 0; i < reading_weights.size(); ++i) {
    const auto [source, measurement] = protocol_.readings[i];
    for (SparseMatrix::InnerIterator share(span_.combinations, source); share; ++share) {
      weights(measurement, share.row()) += share.value() * reading_weights[i];
    }
  }
  return weights;
}

}  // namespace ohmlens
