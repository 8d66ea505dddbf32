#pragma once

#include "ohmlens/base/remarks.h"
#include "ohmlens/inverse/prior/zones.h"
#include "ohmlens/survey/quality/observations.h"

namespace ohmlens {

/// What is known beforehand, in terms of the unknowns of an inversion.
struct PriorModel {
  PriorKind kind = PriorKind::smooth;
  LevelSetOptions level_set;
  ParameterMap map = logarithmic_map();
  Vector reference;    // from which the roughness is measured
  Vector first_guess;  // empty for the reference
  Roughness roughness;
  Roughness of_changes;    // the same without the logs, for time steps
  Roughness structure;     // and without the fixed values, for IP
  SparseMatrix layers;     // unknowns x patterns that vary only with depth; none in a closed body
  bool is_plain = false;   // nothing is known of the ground
  bool has_zones = false;  // interfaces or fixed places
  Vector earlier_change;   // for a time step: from the first survey to the step before it

  /// What the logs have added to `roughness` and `reference`.
  struct Logs {
    Vector earlier_reference;
    Vector values;  // NaN for the other unknowns
    double weight;
  };
  std::optional<Logs> logs;

  /// 0 for the unknowns that are fixed or logged, which have more damping, and else 1.
  Vector unlogged() const {
    return (roughness.damping.array() == structure.damping.array()).cast<double>();
  }
  /// What a fit with one of these roughnesses goes on with; empty unless the prior is blocky.
  PriorAt sharp(const Roughness& smooth) const {
    return kind == PriorKind::blocky ? total_variation(smooth) : PriorAt();
  }
};

/// The model that a fit would start from without any knowledge, as log conductivities.
struct PlainStart {
  Vector values;
  bool is_baseline = false;  // of a tank's series, so that it must stay as it is
};

PriorModel prior_model(const PriorOptions& options, const std::vector<Zone>& zones,
                       const Site& site, const Domain& domain, const PlainStart& start,
                       Remarks& remarks);

/// Uniform ground of the median apparent resistivity, and no shift of a sounding.
PlainStart median_ground(const ParameterLayout& layout, const Observations& data,
                         const Vector& geometric_factors);

}  // namespace ohmlens
