#include "ohmlens/inverse/experiment.h"

#include "ohmlens/base/input_error.h"

namespace ohmlens {

Experiment whole_experiment(const Protocol& protocol, const Observations& data) {
  const Index count = data.values.size();
  const auto n_used = static_cast<double>(data.n_used());
  Experiment whole{protocol, Vector::Zero(count), Vector::Ones(count), Vector::Zero(count)};
  for (Index i = 0; i < count; ++i) {
    if (data.used(i)) {
      whole.observed[i] = data.values[i];
      whole.errors[i] = data.errors[i];
      whole.weights[i] = 1 / (n_used * data.errors[i] * data.errors[i]);
    }
  }
  return whole;
}

Experiment source_subset(const Experiment& whole, const Sample& sample) {
  const Index n_sources = whole.protocol.currents.cols();
  const Index size = std::ssize(sample.ids);
  std::vector<Triplet> selection;
  std::vector<std::vector<int>> columns(n_sources);
  for (int column = 0; column < size; ++column) {
    columns.at(sample.ids[column]).push_back(column);
    selection.emplace_back(sample.ids[column], column, 1.0);
  }
  Protocol protocol{whole.protocol.currents * sparse_matrix(n_sources, size, selection),
                    whole.protocol.measurements};
  std::vector<Index> rows;
  for (Index i = 0; i < whole.observed.size(); ++i) {
    for (const int column : columns[whole.protocol.readings[i].source]) {
      protocol.readings.push_back({column, whole.protocol.readings[i].measurement});
      rows.push_back(i);
    }
  }
  return {protocol, whole.observed(rows), whole.errors(rows),
          whole.weights(rows) * static_cast<double>(n_sources) / static_cast<double>(size)};
}

SourceMixer::SourceMixer(const Experiment& whole, SourceSampling sampling)
    : protocol_(whole.protocol), sampling_(sampling) {
  const InputError biased(
      "mixtures of sources need every measurement under every source, with errors that do not vary "
      "from reading to reading; use subsets");
  if (whole.observed.size() != protocol_.measurements.cols() * protocol_.currents.cols()) {
    throw InputError(biased);
  }
  observed_.setZero(protocol_.measurements.cols(), protocol_.currents.cols());
  Matrix weights = observed_;
  for (Index i = 0; i < whole.observed.size(); ++i) {
    const auto [source, measurement] = protocol_.readings[i];
    observed_(measurement, source) = whole.observed[i];
    weights(measurement, source) = whole.weights[i];
  }
  measurement_weights_ = weights.col(0);
  const Vector source_weights = weights.row(0) / weights(0, 0);
  const Matrix product = measurement_weights_ * source_weights.transpose();
  if (!((weights - product).array().abs() < 1e-9 * weights.array()).all()) {
    throw InputError(biased);
  }
  source_scales_ = source_weights.cwiseSqrt();
}

Experiment SourceMixer::mix(const Sample& sample) const {
  const Index size = std::ssize(sample.ids);
  Matrix mixtures(observed_.cols(), size);
  std::vector<Protocol::Pair> readings;
  for (int column = 0; column < size; ++column) {
    Random random(sample.ids[column]);
    const auto draw = sampling_ == SourceSampling::gaussian ? normal_vector : sign_vector;
    mixtures.col(column) = source_scales_.cwiseProduct(draw(mixtures.rows(), random));
    for (int measurement = 0; measurement < observed_.rows(); ++measurement) {
      readings.push_back({column, measurement});
    }
  }
  const Matrix currents = protocol_.currents * mixtures;
  const Matrix observed = observed_ * mixtures;
  return {{currents.sparseView(), protocol_.measurements, readings},
          observed.reshaped(),
          measurement_weights_.cwiseInverse().cwiseSqrt().replicate(size, 1),
          measurement_weights_.replicate(size, 1) / static_cast<double>(size)};
}

}  // namespace ohmlens
