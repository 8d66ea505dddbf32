#include "ohmlens/study/bodies.h"

#include <algorithm>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/forward/layers/layered_model.h"
#include "ohmlens/forward/simulate.h"
#include "ohmlens/forward/site_forward.h"
#include "ohmlens/inverse/data/synthetic.h"
#include "ohmlens/meshes/expression.h"
#include "ohmlens/meshes/tank_domain.h"
#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/spectra.h"

namespace ohmlens {
namespace {

constexpr double max_chargeability = 900;  // mV/V

/// As conductivities of films. Without stated impedances, they are that of the water.
Vector with_contacts(const Domain& domain, const Vector& cells, const NumberList& impedances) {
  const ParameterLayout layout = domain.layout();
  if ((impedances.size() > 1 && std::ssize(impedances) != layout.n_contacts) ||
      std::ranges::any_of(impedances, [](double z) { return z < 1e-12; })) {
    throw InputError(
        std::format("Tank/Contact impedance takes one positive number, or {}", layout.n_contacts));
  }
  Vector conductivity = layout.filled(cells, median({cells.begin(), cells.end()}));
  for (Index electrode = 0; electrode < layout.n_contacts && !impedances.empty(); ++electrode) {
    conductivity[layout.contact(electrode)] =
        domain.contacts.film_thickness() / impedances[electrode % impedances.size()];
  }
  return conductivity;
}

}  // namespace

Site settled_site(Survey& survey, const ProblemOptions& options, Remarks& remarks) {
  const GeometryOptions& geometry = options.geometry;
  require_consistent(survey);
  require_positions(survey);
  select_frequency(survey, options.data.frequency);
  if (geometry.allows_profile()) {
    idealize_side_poles(survey, geometry.shape.has_value());
  }
  remarks.warn_all(survey.warnings);
  remarks.note_all(survey.notes);
  Site site = settle_site(survey, geometry);
  remarks.note_all(site.notes);
  remarks.warn_all(site.warnings);
  return site;
}

ForwardModel ground_model(SetUp& set_up, const Domain& domain, const Site& site,
                          const Survey& survey) {
  if (site.is_layered()) {
    return ForwardModel(std::make_shared<LayeredModel>(domain, site, protocol_of(survey)),
                        set_up.resources.ranks());
  }
  return set_up.resources.forward_model(
      domain, [&](const Subdomain& part) { return discretize_site(domain, part, site, survey); },
      set_up.remarks);
}

Domain tank_domain(const ProblemOptions& options, const Recording& recording) {
  require_consistent(recording);
  const auto n_electrodes = static_cast<int>(recording.protocol.currents.rows());
  return options.mesh.file ? tagged_domain(options.mesh, n_electrodes)
                           : domain_of(tank_of(options.tank, n_electrodes), options.mesh);
}

ForwardModel tank_model(SetUp& set_up, const Domain& domain) {
  return set_up.resources.forward_model(
      domain,
      [&](const Subdomain& part) {
        return discretize_tank(domain, part, set_up.options.tank.height);
      },
      set_up.remarks);
}

SyntheticReadings synthetic_frame(SetUp& set_up, const Recording& recording, const Domain& domain) {
  const TrueModel& truth = set_up.options.model;
  if (truth.conductivity.empty()) {
    throw InputError(
        "the true model of a tank is Model/Conductivity; set it, or name a file of voltages");
  }
  SyntheticReadings frame{fill_domain(domain, Site(), truth.ground(), 2 * domain.contacts.width())};
  const Vector conductivity = with_contacts(frame.ground.domain, frame.ground.conductivity,
                                            set_up.options.tank.contact_impedances);
  const ForwardModel forward = tank_model(set_up, frame.ground.domain);
  frame.exact = simulate(forward, recording.protocol, conductivity);
  frame.noisy = with_relative_noise(frame.exact, truth.noise, set_up.seed);
  frame.cost = forward.cost();
  return frame;
}

SyntheticSurvey synthetic_survey(SetUp& set_up, const Survey& survey, const Site& site,
                                 int time_step) {
  const TrueModel& truth = set_up.options.model;
  SyntheticSurvey result{{mesh_ground(site, survey, set_up.options.mesh, truth.ground(time_step))}};
  const auto& [domain, conductivity] = result.ground;
  const Protocol protocol = protocol_of(survey);
  const ForwardModel forward = ground_model(set_up, domain, site, survey);
  result.exact = simulate(forward, protocol, conductivity);
  result.geometric_factors = geometric_factors(forward, site, survey);
  result.noisy = with_relative_noise(result.exact, truth.noise,
                                     set_up.seed + (static_cast<std::uint64_t>(time_step) << 32));

  Vector polarization = Vector::Constant(result.exact.size(), missing);
  if (!truth.chargeability.empty()) {
    const Expression chargeability =
        expression(truth.chargeability, "Model/Chargeability", 0, max_chargeability, time_step);
    const Vector of_cells = at_cell_centres(domain.parameter_mesh, [&](const Position& point) {
      return chargeability(site.to_user(point));
    });
    polarization = with_relative_noise(
        apparent_chargeabilities(forward, protocol, conductivity, of_cells, result.exact),
        truth.noise, ~set_up.seed);
  }
  result.cost = forward.cost();

  result.survey = survey;
  result.survey.polarization_unit = truth.chargeability.empty() ? "" : "mV/V";
  for (Index i = 0; i < result.noisy.size(); ++i) {
    const double factor = result.geometric_factors[i];
    result.survey.readings[i] = {.electrodes = survey.readings[i].electrodes,
                                 .resistance = result.noisy[i],
                                 .apparent_resistivity = factor * result.noisy[i],
                                 .geometric_factor = factor,
                                 .relative_error = truth.noise > 0 ? truth.noise : missing,
                                 .polarization = polarization[i],
                                 .line = survey.readings[i].line,
                                 .part = survey.readings[i].part};
  }
  return result;
}

}  // namespace ohmlens
