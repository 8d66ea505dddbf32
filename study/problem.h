#pragma once

#include "ohmlens/forward/sensitivity/response.h"
#include "ohmlens/study/context.h"
#include "ohmlens/study/model.h"
#include "ohmlens/study/problem_options.h"
#include "ohmlens/survey/tanks/recording.h"

namespace ohmlens {

struct PriorModel;

/// A problem's readings over one model, with their derivatives by its conductivities. The
/// products come from the electrodes' fields, without forming the Jacobian.
class Linearized {
 public:
  Linearized(const ForwardModel& forward, Protocol protocol, const Vector& conductivity);

  const Vector& readings() const { return response_->readings(); }
  Vector times(const Vector& change);
  Vector transpose_times(const Vector& weights);
  /// Readings x parameters.
  Matrix jacobian() const;

 private:
  std::shared_ptr<const System> system_;
  std::unique_ptr<const Protocol> protocol_;
  std::unique_ptr<Response> response_;
};

/// Screened readings, their mesh and forward model, and what is known beforehand. It is immutable
/// and cheap to copy, and several threads may use one at once. Bad input throws an InputError.
class Problem {
 public:
  /// A survey without values gets them from `options.model`.
  static Problem of_ground(Survey survey, const ProblemOptions& options = {},
                           const Context& context = {});
  /// The first part of the survey is the reference, and each further one a time step.
  static Problem of_time_steps(Survey survey, const ProblemOptions& options = {},
                               const Context& context = {});
  /// With a `reference` of the uniform tank, or else with several frames, the frames are time
  /// steps. A recording without frames gets one from `options.model`.
  static Problem of_tank(Recording recording, std::optional<Recording> reference,
                         const ProblemOptions& options, const Context& context = {});
  static Problem of_reference_case(const ProblemOptions& options, const Context& context = {});

  /// The same with other values, errors and flaws for its readings, and without time steps.
  Problem with_data(const Observations& data) const;
  /// The same with other knowledge of its unknowns.
  Problem with_prior(PriorModel prior) const;

  const Survey& survey() const;
  const Observations& data() const;
  /// Of the conductivities that the next three take.
  ParameterLayout layout() const;

  Vector predict(const Vector& conductivity) const;
  Linearized linearize(const Vector& conductivity) const;
  Model model(const Vector& conductivity) const;
  /// What an inversion starts from.
  Vector reference_conductivity() const;

  struct Parts;
  const Parts& parts() const { return *parts_; }

 private:
  explicit Problem(Parts parts);

  std::shared_ptr<const Parts> parts_;
};

}  // namespace ohmlens
