#include "benchmark.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/base/stopwatch.h"
#include "ohmlens/forward/sensitivity/device_response.h"
#include "ohmlens/inverse/methods/gauss_newton.h"
#include "ohmlens/inverse/prior/smoothness.h"
#include "prepared_survey.h"

namespace ohmlens {
namespace {

/// As `invert` does it. An iteration is a Jacobian, a step, and the solves for the new model.
Vector timed_inversion(const PreparedSurvey& survey, const Misfit& misfit, nlohmann::json& rows) {
  const Smoothness prior(survey.roughness);
  Stopwatch clock;
  const auto watch = [&](const FitIteration& iteration) {
    rows.push_back({{"seconds", std::exchange(clock, {}).seconds()},
                    {"chi2", iteration.chi2},
                    {"cg", iteration.cg_iterations}});
    return Control::proceed;
  };
  const OccamOptions defaults;
  return gauss_newton(misfit, prior, survey.start, FitStopping().for_ground(), defaults, watch).x;
}

/// The median of a few series, each of which ends by waiting for the device.
double seconds_of(const std::function<DeviceVector()>& product, int length) {
  std::vector<double> seconds;
  for (int series = 0; series < 5; ++series) {
    const Stopwatch clock;
    for (int i = 1; i < length; ++i) {
      product();
    }
    product().norm();
    seconds.push_back(clock.seconds() / length);
  }
  return median(seconds);
}

/// Seconds of the parts of an iteration.
nlohmann::json device_profile(const PreparedSurvey& survey, const Misfit& misfit, const Vector& x) {
  const Device& device = misfit.model().on_device()->device();
  Stopwatch clock;
  const auto lap = [&] {
    DeviceVector::constant(device, 1, 0).norm();
    return std::exchange(clock, {}).seconds();
  };
  nlohmann::json parts;
  const System system(misfit.model(), misfit.map().values(x));
  parts["factorization"] = lap();
  DeviceResponse response(system, misfit.protocol(),
                          {misfit.plan().storage == Storage::sparse_jacobian});
  parts["solves"] = lap();
  const DeviceJacobian& jacobian = response.jacobian();
  parts["jacobian"] = lap();

  const int length = device.bandwidth() > 0 ? 100 : 1;
  const DeviceVector v(device, x);
  const DeviceVector w(device, response.readings());
  parts["times"] = seconds_of([&] { return jacobian.times(v); }, length);
  parts["transpose_times"] = seconds_of([&] { return jacobian.transpose_times(w); }, length);
  const Smoothness prior(survey.roughness);
  lap();
  const DeviceMap solver = prior.solver_on(device);
  parts["prior_factorization"] = lap();
  parts["prior_solve"] = seconds_of([&] { return solver(v); }, length);
  parts["jacobian_bytes"] = jacobian.bytes();
  parts["bandwidth"] = device.bandwidth();
  return parts;
}

}  // namespace

nlohmann::json time_inversion(const Device* device, const std::filesystem::path& file) {
  const PreparedSurvey survey = load_prepared(file);
  const Discretization patches =
      discretize(survey.domain, subdomain_of(survey.domain), survey.elements);
  nlohmann::json figures{{"electrodes", patches.electrodes.cols()},
                         {"readings", survey.protocol.readings.size()},
                         {"parameters", patches.n_parameters()},
                         {"unknowns", patches.n_unknowns}};
  std::vector<Vector> models;
  for (const auto& [name, place] :
       {std::pair<const char*, const Device*>("cpu", nullptr), {"device", device}}) {
    const Stopwatch clock;
    const ForwardModel model(patches, {.device = place});
    figures[name]["set_up"] = clock.seconds();
    const Misfit misfit(model, survey.protocol, survey.data, logarithmic_map(),
                        {.plan = plan_memory(model, survey.protocol, infinity, place != nullptr)});
    models.push_back(timed_inversion(survey, misfit, figures[name]["iterations"]));
    if (place != nullptr) {
      figures["profile"] = device_profile(survey, misfit, models.back());
    }
  }
  figures["model_difference"] = (models.back() - models.front()).cwiseAbs().maxCoeff();
  return figures;
}

}  // namespace ohmlens
