#include "ohmlens/study/problem.h"

#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/forward/sensitivity/dense_jacobian.h"
#include "ohmlens/forward/simulate.h"
#include "ohmlens/study/problem_parts.h"

namespace ohmlens {
namespace {

/// The readings, models and predictions of all time steps, which stay until they are written.
double bytes_of_steps(const Problem::Parts& parts) {
  constexpr double per_parameter = 32;
  const double per_reading = parts.site ? 450 : 150;  // a survey's step has its own rows, twice
  double bytes = 0;
  for (const TimeStep& step : parts.series.steps) {
    bytes += per_reading * static_cast<double>(step.readings.rows.values.size()) +
             per_parameter * static_cast<double>(parts.domain.layout().size());
  }
  return bytes;
}

template <class Make>
Problem::Parts made(const ProblemOptions& options, const Context& context, const Make& make,
                    bool has_mesh = true) {
  return with_set_up(
      options, context,
      [&](SetUp& set_up) {
        Problem::Parts parts = make(set_up);
        parts.resources.reserve(bytes_of_steps(parts));
        parts.resources.require_room(program_bytes);
        parts.cost = parts.forward.cost();
        parts.seconds = set_up.clock.seconds();
        parts.notes = set_up.remarks.kept();
        return parts;
      },
      has_mesh);
}

/// Of all rows, where the fit merges repeats and reciprocals.
Protocol protocol_of_rows(const Problem::Parts& parts) {
  const Readings& readings = parts.series.reference;
  return parts.site ? protocol_of(*readings.survey) : *readings.protocol;
}

void require_conductivities(const Vector& conductivity, const ParameterLayout& layout) {
  if (conductivity.size() != layout.size() || !conductivity.allFinite() ||
      conductivity.minCoeff() <= 0) {
    throw InputError(std::format("the problem takes {} positive conductivities", layout.size()));
  }
}

}  // namespace

Linearized::Linearized(const ForwardModel& forward, Protocol protocol, const Vector& conductivity)
    : system_(std::make_shared<System>(forward.counted_apart(), conductivity)),
      protocol_(std::make_unique<Protocol>(std::move(protocol))),
      response_(forward.layers() != nullptr || forward.on_device() != nullptr
                    ? reciprocal_response(*system_, *protocol_)
                    : stored_field_response(system_, *protocol_)) {}

Vector Linearized::times(const Vector& change) {
  require_length(change.size(), system_->conductivity().size(), "the change", "parameter");
  return response_->jacobian_times(change);
}

Vector Linearized::transpose_times(const Vector& weights) {
  require_length(weights.size(), readings().size(), "the weights", "reading");
  return response_->transpose_times(weights);
}

Matrix Linearized::jacobian() const { return dense_jacobian(*system_, *protocol_); }

Problem::Problem(Parts parts) : parts_(std::make_shared<Parts>(std::move(parts))) {}

Problem Problem::of_ground(Survey survey, const ProblemOptions& options, const Context& context) {
  const bool has_mesh = !options.geometry.is_layered_for(survey);
  return Problem(made(
      options, context,
      [&](SetUp& set_up) { return ground_parts(set_up, std::move(survey), false); }, has_mesh));
}

Problem Problem::of_time_steps(Survey survey, const ProblemOptions& options,
                               const Context& context) {
  if (survey.parts.size() < 2) {
    throw InputError("a reference needs one or more later surveys");
  }
  const bool has_mesh = !options.geometry.is_layered_for(survey);
  return Problem(made(
      options, context,
      [&](SetUp& set_up) { return ground_parts(set_up, std::move(survey), true); }, has_mesh));
}

Problem Problem::of_tank(Recording recording, std::optional<Recording> reference,
                         const ProblemOptions& options, const Context& context) {
  return Problem(made(options, context, [&](SetUp& set_up) {
    return tank_parts(set_up, std::move(recording), std::move(reference));
  }));
}

Problem Problem::of_reference_case(const ProblemOptions& options, const Context& context) {
  return Problem(made(options, context, reference_case_parts));
}

Problem Problem::with_prior(PriorModel prior) const {
  Parts parts = *parts_;
  parts.prior = std::move(prior);
  return Problem(std::move(parts));
}

Problem Problem::with_data(const Observations& data) const {
  const Index count = this->data().values.size();
  require_length(data.values.size(), count, "values", "reading");
  require_length(data.errors.size(), count, "errors", "reading");
  require_length(std::ssize(data.flaws), count, "flaws", "reading");
  if (data.n_used() == 0) {
    throw InputError("every reading has a flaw");
  }
  for (Index i = 0; i < count; ++i) {
    if (data.used(i) &&
        !(std::isfinite(data.values[i]) && std::isnormal(data.errors[i]) && data.errors[i] > 0)) {
      throw InputError(
          std::format("reading {} needs a finite value and a positive error, or else a flaw", i));
    }
  }
  Parts parts = *parts_;
  parts.series.steps.clear();
  Readings& readings = parts.series.reference;
  readings.rows = data;
  const Observations& own = this->data();
  const bool keeps_errors =
      (data.errors.array() == own.errors.array() || own.errors.array().isNaN()).all();
  readings.rows.least_errors = keeps_errors ? own.least_errors : LeastErrors();
  readings.fitted =
      parts.site ? DistinctReadings(survey(), readings.rows) : DistinctReadings(readings.rows);
  if (parts.site) {
    readings.protocol = std::make_shared<Protocol>(protocol_of(readings.fitted.survey));
  }
  return Problem(std::move(parts));
}

const Survey& Problem::survey() const { return *parts_->series.reference.survey; }

const Observations& Problem::data() const { return parts_->series.reference.rows; }

ParameterLayout Problem::layout() const { return parts_->domain.layout(); }

Vector Problem::predict(const Vector& conductivity) const {
  require_conductivities(conductivity, layout());
  return simulate(parts_->forward.counted_apart(), protocol_of_rows(*parts_), conductivity);
}

Linearized Problem::linearize(const Vector& conductivity) const {
  require_conductivities(conductivity, layout());
  return {parts_->forward, protocol_of_rows(*parts_), conductivity};
}

Model Problem::model(const Vector& conductivity) const {
  require_length(conductivity.size(), layout().size(), "the conductivities", "parameter");
  return {parts_->domain.model_mesh(),
          layout().model(conductivity),
          Vector::Constant(layout().n_model_cells, missing),
          survey().electrodes,
          parts_->site,
          parts_->true_conductivity,
          parts_->domain.regions};
}

Vector Problem::reference_conductivity() const {
  return parts_->prior.map.values(parts_->prior.reference);
}

}  // namespace ohmlens
