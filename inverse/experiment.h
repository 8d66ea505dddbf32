#pragma once

#include "ohmlens/solver/sample.h"
#include "ohmlens/survey/observations.h"
#include "ohmlens/survey/protocol.h"

namespace ohmlens {

/// Readings with their data. The misfit is the sum of weight x residual^2.
struct Experiment {
  Protocol protocol;
  Vector observed;
  Vector errors;
  Vector weights;
};

/// All readings, weighted so that the misfit is a mean over those used.
Experiment whole_experiment(const Protocol& protocol, const Observations& data);

/// The readings of the sampled sources, weighted so that their misfit is unbiased.
Experiment source_subset(const Experiment& whole, const Sample& sample);

enum class SourceSampling { subset, hutchinson, gaussian };

/// Random combinations of all sources, with weights w of mean w w' = I.
class SourceMixer {
 public:
  /// Throws an InputError where mixing would be biased: each source needs each measurement, once,
  /// and the errors must be a product of one factor for the source and one for the measurement.
  SourceMixer(const Experiment& whole, SourceSampling sampling);

  /// One mixture for each id, which seeds it.
  Experiment mix(const Sample& sample) const;

 private:
  const Protocol& protocol_;
  SourceSampling sampling_;
  Matrix observed_;  // measurements x sources
  Vector source_scales_;
  Vector measurement_weights_;
};

}  // namespace ohmlens
