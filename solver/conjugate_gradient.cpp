#include "ohmlens/solver/conjugate_gradient.h"

#include <utility>

namespace ohmlens {

ConjugateGradientResult conjugate_gradient(const LinearMap& apply, const LinearMap& precondition,
                                           const Vector& b,
                                           const ConjugateGradientOptions& options) {
  ConjugateGradientResult result{Vector::Zero(b.size())};
  Vector residual = b;
  Vector direction = Vector::Zero(b.size());
  double energy = 1;
  while (result.iterations < options.max_iterations &&
         residual.norm() > options.tolerance * b.norm()) {
    const Vector preconditioned = precondition(residual);
    const double previous_energy = std::exchange(energy, residual.dot(preconditioned));
    direction = preconditioned + (energy / previous_energy) * direction;
    const Vector image = apply(direction);
    ++result.iterations;
    const double curvature = direction.dot(image);
    if (!(curvature > 0)) {
      if (result.iterations == 1) {
        result.x = direction;
      }
      break;
    }
    result.x += (energy / curvature) * direction;
    residual -= (energy / curvature) * image;
  }
  return result;
}

}  // namespace ohmlens
