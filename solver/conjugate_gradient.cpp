#include "ohmlens/solver/conjugate_gradient.h"

#include <cmath>
#include <utility>

namespace ohmlens {
namespace {

/// The t >= 0 with |x + t direction| = radius.
double distance_to_sphere(const Vector& x, const Vector& direction, double radius) {
  const double along = x.dot(direction);
  const double room = std::max(0.0, radius * radius - x.squaredNorm());
  return room / (along + std::sqrt(along * along + direction.squaredNorm() * room));
}

}  // namespace

ConjugateGradientResult conjugate_gradient(const LinearMap& apply, const LinearMap& precondition,
                                           const Vector& b,
                                           const ConjugateGradientOptions& options) {
  ConjugateGradientResult result{Vector::Zero(b.size())};
  Vector residual = b;
  Vector direction = Vector::Zero(b.size());
  double energy = 1;
  while (result.iterations < options.max_iterations &&
         residual.norm() > options.tolerance * b.norm()) {
    const Vector preconditioned = precondition ? precondition(residual) : residual;
    const double previous_energy = std::exchange(energy, residual.dot(preconditioned));
    direction = preconditioned + (energy / previous_energy) * direction;
    const Vector image = apply(direction);
    ++result.iterations;
    const double curvature = direction.dot(image);
    double length = curvature > 0 ? energy / curvature : result.iterations == 1 ? 1 : 0;
    const bool ends_on_boundary =
        options.radius < infinity &&
        (!(curvature > 0) || (result.x + length * direction).norm() >= options.radius);
    if (ends_on_boundary) {
      length = distance_to_sphere(result.x, direction, options.radius);
    }
    result.x += length * direction;
    result.model += length * (0.5 * length * curvature - energy);
    if (ends_on_boundary || !(curvature > 0)) {
      break;
    }
    residual -= length * image;
  }
  return result;
}

}  // namespace ohmlens
