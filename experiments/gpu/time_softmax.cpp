#include <fstream>

#include "benchmark.h"
#include "ohmlens/base/long_vectors.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/base/stopwatch.h"
#include "ohmlens/learning/regression.h"
#include "ohmlens/solver/catalogue.h"

namespace ohmlens {
namespace {

constexpr int n_repeats = 5;
constexpr double patience = 2;  // a method may take so many times as long as the default

template <class Values>
void write_raw(const std::filesystem::path& file, const Values& values) {
  std::ofstream(file, std::ios::binary)
      .write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(*values.data()));
}

/// Infinite if the method does not get there in time.
double seconds_to(double value, const std::string& method, const Regression& model, double limit) {
  Vector x = evaluated(Vector::Zero(model.dimension()));  // before the clock, as PyTorch's is
  const Stopwatch clock;
  double seconds = infinity;
  const auto watch = [&](const Iteration& iteration, const Vector&) {
    seconds = iteration.value <= value ? clock.seconds() : infinity;
    return seconds < infinity || clock.seconds() > limit ? Control::stop : Control::proceed;
  };
  minimize(method, model, x, {}, {.observer = watch, .observes_x = false});
  return seconds;
}

/// The median for each method.
nlohmann::json method_times(const Regression& model, double value) {
  const std::string first = resolve_method("auto", model, {});
  nlohmann::json times{{"default", first}, {"cold", seconds_to(value, first, model, infinity)}};
  for (const char* method : {"preconditioned-lbfgs", "newton-cg"}) {
    std::vector<double> seconds;
    do {
      seconds.push_back(seconds_to(value, method, model, patience * times["cold"].get<double>()));
    } while (seconds.size() < n_repeats && seconds.size() * seconds.back() < 10);
    times["methods"][method] = median(seconds);
  }
  return times;
}

std::pair<Vector, double> tight_optimum(const Regression& model) {
  Vector x = Vector::Zero(model.dimension());
  const double value = minimize("newton-cg", model, x, {}, {.stop = {1e-15, 0, 60}}).last().value;
  return {x, value};
}

}  // namespace

nlohmann::json time_softmax(const Device* device, const GeneratorOptions& size, double ridge,
                            double gap, const std::filesystem::path& folder) {
  Dataset data = generate_classes(size);
  write_raw(folder / "labels", data.labels);
  write_raw(folder / "starts", data.features.entries().starts);
  write_raw(folder / "columns", data.features.entries().columns);
  write_raw(folder / "values", data.features.entries().values);
  const Regression on_cpu(data, LossKind::softmax, ridge);
  const Stopwatch clock;
  const Regression on_device(std::move(data), LossKind::softmax, ridge, device);
  const double loading = clock.seconds();

  const auto [x, optimum] = tight_optimum(on_cpu);
  nlohmann::json figures{{"optimum", optimum},
                         {"loading", loading},
                         {"cpu", method_times(on_cpu, optimum + gap)},
                         {"device", method_times(on_device, optimum + gap)}};
  const auto [other_x, other_optimum] = tight_optimum(on_device);
  figures["value_difference"] = std::abs(other_optimum / optimum - 1);
  figures["weight_difference"] = (other_x - x).norm() / x.norm();
  return figures;
}

}  // namespace ohmlens
