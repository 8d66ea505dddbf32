#include "ohmlens/study/simulation.h"

#include "ohmlens/study/bodies.h"
#include "ohmlens/survey/geometry/site_factors.h"

namespace ohmlens {
namespace {

void warn_of_time_steps(SetUp& set_up) {
  if (set_up.options.model.time_steps > 0) {
    set_up.remarks.warn("Only t = 0 is simulated; Model/Time steps is for invert.");
  }
}

void complete(Simulation& result, SetUp& set_up, const SyntheticReadings& readings,
              const std::optional<Site>& site) {
  const auto& [domain, conductivity] = readings.ground;
  result.predicted = readings.exact;
  result.model = {domain.model_mesh(), domain.layout().model(conductivity),
                  Vector::Constant(domain.n_model_cells, missing), result.survey->electrodes, site};
  result.cost = readings.cost;
  result.seed = static_cast<int>(set_up.seed);
  conclude(result, false, set_up.remarks);
  result.seconds = set_up.clock.seconds();
}

}  // namespace

Simulation simulate(Survey survey, const ProblemOptions& options, const Context& context) {
  const bool has_mesh = !options.geometry.is_layered_for(survey);
  return with_set_up(
      options, context,
      [&](SetUp& set_up) {
        warn_of_time_steps(set_up);
        const GeometryOptions& geometry = options.geometry;
        const Site site = settled_site(survey, options, set_up.remarks);
        if (geometry.shape || site.is_layered() ||
            (site.is_closed() && (geometry.surface || geometry.bottom))) {
          set_up.remarks.warn(
              "simulated.ohm cannot hold the Geometry section; repeat its settings to invert it.");
        }
        SyntheticSurvey synthetic = synthetic_survey(set_up, survey, site);
        adopt_factors(survey, site, synthetic.geometric_factors);

        Simulation result;
        result.data = observations_of(survey.has_values() ? survey : synthetic.survey,
                                      synthetic.geometric_factors, options.data);
        result.survey = std::make_shared<Survey>(std::move(survey));
        result.geometric_factors = synthetic.geometric_factors;
        result.noisy_survey = std::move(synthetic.survey);
        complete(result, set_up, synthetic, site);
        return result;
      },
      has_mesh);
}

Simulation simulate(const Recording& recording, const ProblemOptions& options,
                    const Context& context) {
  return with_set_up(options, context, [&](SetUp& set_up) {
    warn_of_time_steps(set_up);
    const Domain domain = tank_domain(options, recording);
    const SyntheticReadings frame = synthetic_frame(set_up, recording, domain);

    Simulation result;
    result.survey = std::make_shared<Survey>(recording.as_survey(domain.contacts.centres()));
    result.data = observations_of(
        recording, recording.frames.size() > 0 ? Vector(recording.frames.col(0)) : frame.noisy,
        options.data);
    result.pairs = recording.protocol.readings;
    result.noisy_voltages = Vector::NullaryExpr(frame.noisy.size(), [&](Index i) {
      return frame.noisy[i] * recording.amplitudes[result.pairs[i].source];
    });
    complete(result, set_up, frame, std::nullopt);
    return result;
  });
}

}  // namespace ohmlens
