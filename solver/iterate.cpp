#include "ohmlens/solver/iterate.h"

#include <cmath>

#include "ohmlens/base/long_vectors.h"
#include "ohmlens/device/device_vector.h"

namespace ohmlens {

Iterate::Iterate(const Objective& objective, PlacedVector x)
    : objective_(&objective),
      x_(std::move(x)),
      point_(x_.is_finite() ? objective.at_placed(x_) : nullptr),
      exact_(point_ ? point_->exact() : nullptr) {}

const std::shared_ptr<Evaluation>& Iterate::exact() const {
  if (!point_) {
    throw NotFinite();
  }
  return exact_;
}

std::shared_ptr<Evaluation> Iterate::on(const Sample& sample) const {
  if (!point_) {
    throw NotFinite();
  }
  return point_->on(sample);
}

double change_of_value(const Iterate& from, const Iterate& to) {
  const double difference = to.value() - from.value();
  return std::abs(difference) <= 1e-12 * std::abs(from.value())
             ? 0.5 * (from.gradient() + to.gradient()).dot(to.x() - from.x())
             : difference;
}

LinearMap curvature_map(std::shared_ptr<Evaluation> terms, Curvature curvature, double shift) {
  return [terms = std::move(terms), curvature, shift](const Vector& v) {
    return checked_finite<Vector>(terms->apply(curvature, v) + shift * v);
  };
}

BasicConjugateGradientResult<PlacedVector> CurvatureSystem::step(
    const PlacedVector& gradient, const ConjugateGradientOptions& options) const {
  const DeviceMap on_device = terms->on_device(curvature);
  if (!on_device) {
    const Vector& g = gradient.on_host();
    const Vector b = is_free.size() > 0 ? evaluated(-is_free.cwiseProduct(g)) : evaluated(-g);
    const LinearMap product = curvature_map(terms, curvature, shift);
    const LinearMap masked = [&](const Vector& v) -> Vector {
      return is_free.cwiseProduct(product(v));
    };
    auto [x, iterations, model] = conjugate_gradient(is_free.size() > 0 ? masked : product,
                                                     diagonal_map(scales.on_host()), b, options);
    return {std::move(x), iterations, model};
  }
  const Device& device = *on_device.device;
  const DeviceMap mask = diagonal_map(device, is_free);
  const auto apply = [&](const DeviceVector& v) {
    DeviceVector image = on_device(v);
    if (shift != 0) {
      image.add(shift, v);
    }
    return mask ? mask(image) : std::move(image);
  };
  const auto scale = [&](const DeviceVector& v) { return scales.on(device).cwiseProduct(v); };
  DeviceVector b = -1 * gradient.on(device);
  auto [x, iterations, model] = conjugate_gradient(
      DeviceMap{&device, apply}, scales.size() > 0 ? DeviceMap{&device, scale} : DeviceMap(),
      mask ? mask(b) : std::move(b), options);
  return {PlacedVector(std::move(x)), iterations, checked_finite(model)};
}

Vector inverse_diagonal(Evaluation& terms, Curvature curvature, double shift) {
  return terms.placed_diagonal(curvature).inverses(shift).on_host();
}

}  // namespace ohmlens
