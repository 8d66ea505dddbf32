#include "ohmlens/base/input_error.h"
#include "ohmlens/forward/site_forward.h"
#include "ohmlens/meshes/layer_stack.h"
#include "ohmlens/study/bodies.h"
#include "ohmlens/study/geometry_evidence.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/geometry/site_factors.h"

namespace ohmlens {
namespace {

/// With time steps, it has one part for the reference and one for each step.
Survey simulated_values(SetUp& set_up, const Survey& plan, const Site& site) {
  if (!set_up.options.model.is_given()) {
    throw InputError(plan.file, plan.readings[0].line,
                     plan.has(&Reading::polarization)
                         ? "the file holds only IP values; name the file of resistances too"
                         : "the readings have no values; the header needs r, rhoa, or u and i");
  }
  set_up.remarks.note("The file has no values, so they are simulated.");
  Survey whole = synthetic_survey(set_up, plan, site).survey;
  const int n_steps = set_up.options.model.time_steps;
  for (int step = 0; n_steps > 0 && step <= n_steps; ++step) {
    std::vector<Reading> readings =
        step == 0 ? std::exchange(whole.readings, {})
                  : synthetic_survey(set_up, plan, site, step).survey.readings;
    for (Reading& reading : readings) {
      reading.part = static_cast<short>(step);
    }
    whole.readings.append_range(readings);
    whole.parts.resize(step);
    whole.parts.push_back("t = " + std::to_string(step));
  }
  return whole;
}

std::optional<Vector> last_true_conductivity(const TrueModel& truth, const Site& site,
                                             const Domain& domain) {
  if (!truth.is_given()) {
    return std::nullopt;
  }
  const Ground ground = truth.ground(truth.time_steps);
  return at_cell_centres(domain.model_mesh(), [&](const Position& point) {
    return ground.conductivity_at(site, point);
  });
}

/// Its y could be heights, as pyGIMLi writes them.
bool has_y_but_no_z(const Survey& survey) {
  return std::ranges::all_of(survey.electrodes, [](const Position& p) { return p.z() == 0; }) &&
         std::ranges::any_of(survey.electrodes, [](const Position& p) { return p.y() != 0; });
}

/// None if y was taken as the height, and the readings deny it.
std::optional<Problem::Parts> parts_unless_denied(SetUp& set_up, Survey survey, bool is_series) {
  const ProblemOptions& options = set_up.options;
  Remarks& remarks = set_up.remarks;
  Site site = settled_site(survey, options, remarks);
  const bool is_in_doubt = site.may_be_a_map && survey.has_values();
  if (!survey.has_values()) {
    survey = simulated_values(set_up, survey, site);
    is_series = options.model.time_steps > 0;
  }

  const std::vector<Zone> zones = zones_of(options.prior, site, options.geometry.water_level);
  MeshOptions mesh = options.mesh;
  mesh.regions.append_range(boundaries_of(zones));
  Domain domain =
      site.is_layered() ? layered_domain(site, survey, mesh) : domain_of(site, survey, mesh);
  domain.shifts = site.is_layered() ? shifts_of(survey) : Shifts();
  std::optional<Vector> truth = last_true_conductivity(options.model, site, domain);
  const ForwardModel forward = ground_model(set_up, domain, site, survey);

  const Vector factors = geometric_factors(forward, site, survey);
  if (is_in_doubt) {
    const Evidence evidence = weigh_geometries(survey, factors, flat_geometric_factors(survey));
    if (evidence == Evidence::for_rival) {
      return std::nullopt;
    }
    if (evidence == Evidence::undecided) {
      remarks.warn(site.warnings.emplace_back(
          "y is taken as the height, as pyGIMLi writes it; the readings cannot tell that from a "
          "bent line on flat ground. Geometry/Type = profile confirms it, and volume denies it."));
    }
  }
  adopt_factors(survey, site, factors);
  TimeSeries series = is_series
                          ? screened_parts(std::move(survey), factors, options.data, remarks)
                          : TimeSeries{screened(std::move(survey), factors, options.data, remarks)};
  const Readings& first = series.reference;
  PriorModel prior =
      prior_model(options.prior, zones, site, domain,
                  median_ground(domain.layout(), first.rows, first.geometric_factors), remarks);
  return Problem::Parts{.site = site,
                        .domain = std::move(domain),
                        .forward = forward,
                        .resources = set_up.resources,
                        .series = std::move(series),
                        .prior = std::move(prior),
                        .scale = DataScale::logarithmic,
                        .series_options = options.series,
                        .true_conductivity = std::move(truth)};
}

}  // namespace

Problem::Parts ground_parts(SetUp& set_up, Survey survey, bool is_series) {
  if (!has_y_but_no_z(survey)) {
    return parts_unless_denied(set_up, std::move(survey), is_series).value();
  }
  // What is said on an assumption is held back until it stands.
  ProblemOptions options = set_up.options;
  std::vector<std::pair<Level, std::string>> said;
  SetUp trial{
      options, set_up.seed, set_up.resources,
      Remarks([&](Level level, const std::string& line) { said.emplace_back(level, line); })};
  const Log pass = set_up.remarks.as_log();
  const auto pass_on = [&] {
    for (const auto& [level, line] : said) {
      pass(level, line);
    }
  };
  std::optional<Problem::Parts> parts;
  try {
    parts = parts_unless_denied(trial, survey, is_series);
    if (!parts) {
      said.clear();
      trial.remarks = Remarks(pass);
      trial.remarks.note(
          "z is zero throughout, and the readings show no trace of terrain with the heights y, so "
          "the line is taken as bent, on flat ground. Geometry/Type = profile changes that.");
      options.geometry.shape = Shape::volume;
      parts = parts_unless_denied(trial, std::move(survey), is_series);
    }
  } catch (const InputError&) {
    pass_on();
    throw;
  }
  pass_on();
  return std::move(parts).value();
}

}  // namespace ohmlens
