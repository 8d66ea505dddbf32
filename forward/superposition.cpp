#include "ohmlens/forward/superposition.h"

namespace ohmlens {

Superposition::Superposition(const Protocol& protocol, const std::vector<int>& electrodes)
    : protocol_(protocol) {
  std::vector<Triplet> entries;
  entries.reserve(electrodes.size());
  for (const int electrode : electrodes) {
    entries.emplace_back(electrode, entries.size(), 1.0);
  }
  sources_ = sparse_matrix(protocol.currents.rows(), std::ssize(electrodes), entries);
  combinations_ = sources_.transpose() * protocol.currents;
}

Superposition::Superposition(const Protocol& protocol)
    : Superposition(protocol, electrodes_in(protocol.currents)) {
  if (const Index n_patterns = protocol.currents.cols(); n_patterns <= sources_.cols()) {
    sources_ = protocol.currents;
    combinations_.resize(n_patterns, n_patterns);
    combinations_.setIdentity();
  }
}

Vector Superposition::readings(const Matrix& potentials) const {
  const Matrix voltages = protocol_.measurements.transpose() * potentials;
  Vector values(std::ssize(protocol_.readings));
  for (Index i = 0; i < values.size(); ++i) {
    const auto [source, measurement] = protocol_.readings[i];
    values[i] = combinations_.col(source).dot(voltages.row(measurement).transpose());
  }
  return values;
}

Matrix Superposition::adjoint_currents(const Vector& reading_weights) const {
  Matrix weights = Matrix::Zero(protocol_.measurements.cols(), sources_.cols());
  for (Index i = 0; i < reading_weights.size(); ++i) {
    const auto [source, measurement] = protocol_.readings[i];
    for (SparseMatrix::InnerIterator share(combinations_, source); share; ++share) {
      weights(measurement, share.row()) += share.value() * reading_weights[i];
    }
  }
  return protocol_.measurements * weights;
}

}  // namespace ohmlens
