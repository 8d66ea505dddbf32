#include "ohmlens/solver/conjugate_gradient.h"

#include <cmath>
#include <utility>

#include "ohmlens/device/device_vector.h"

namespace ohmlens {
namespace {

/// The t >= 0 with |x + t direction| = radius.
template <class Values>
double distance_to_sphere(const Values& x, const Values& direction, double radius) {
  const double along = x.dot(direction);
  const double room = std::max(0.0, radius * radius - x.squaredNorm());
  return room / (along + std::sqrt(along * along + direction.squaredNorm() * room));
}

template <class Values, class Map>
BasicConjugateGradientResult<Values> iterate_cg(const Map& apply, const Map& precondition,
                                                Values residual,
                                                const ConjugateGradientOptions& options) {
  BasicConjugateGradientResult<Values> result{zero_like(residual)};
  Values& x = result.x;
  Values direction = zero_like(residual);
  const double small = options.tolerance * residual.norm();
  double energy = 1;
  while (result.iterations < options.max_iterations && residual.norm() > small) {
    const Values preconditioned = precondition ? precondition(residual) : residual;
    const double previous_energy = std::exchange(energy, residual.dot(preconditioned));
    direction = sum_with(preconditioned, energy / previous_energy, direction);
    const Values image = apply(direction);
    ++result.iterations;
    const double curvature = direction.dot(image);
    double length = curvature > 0 ? energy / curvature : result.iterations == 1 ? 1 : 0;
    const bool ends_on_boundary =
        options.radius < infinity &&
        (!(curvature > 0) || (x + length * direction).norm() >= options.radius);
    if (ends_on_boundary) {
      length = distance_to_sphere(x, direction, options.radius);
    }
    x = sum_with(x, length, direction);
    result.model += length * (0.5 * length * curvature - energy);
    if (ends_on_boundary || !(curvature > 0)) {
      break;
    }
    residual = sum_with(residual, -length, image);
  }
  return result;
}

}  // namespace

ConjugateGradientResult conjugate_gradient(const LinearMap& apply, const LinearMap& precondition,
                                           const Vector& b,
                                           const ConjugateGradientOptions& options) {
  return iterate_cg(apply, precondition, b, options);
}

BasicConjugateGradientResult<DeviceVector> conjugate_gradient(
    const DeviceMap& apply, const DeviceMap& precondition, DeviceVector b,
    const ConjugateGradientOptions& options) {
  return iterate_cg(apply, precondition, std::move(b), options);
}

}  // namespace ohmlens
