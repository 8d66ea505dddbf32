#include "ohmlens/learning/curves.h"

#include <cmath>

namespace ohmlens {

Matrix curve_images(Index count, Index side, Random& random) {
  constexpr double margin = 1;   // pixels
  constexpr double reach = 1.5;  // of the pen, whose ink falls from 1 to 0 over its outer pixel
  Matrix images = Matrix::Zero(side * side, count);
  for (Index image = 0; image < count; ++image) {
    Eigen::Matrix<double, 2, 3> points;
    for (double& coordinate : points.reshaped()) {
      coordinate = margin + (side - 1 - 2 * margin) * uniform_fraction(random);
    }
    for (const double t : Vector(Vector::LinSpaced(8 * side, 0, 1))) {
      const Eigen::Vector2d pen =
          points * Eigen::Vector3d((1 - t) * (1 - t), 2 * t * (1 - t), t * t);
      for (Index x = std::lround(pen.x()) - 1; x <= std::lround(pen.x()) + 1; ++x) {
        for (Index y = std::lround(pen.y()) - 1; y <= std::lround(pen.y()) + 1; ++y) {
          double& pixel = images(y * side + x, image);
          pixel = std::clamp(reach - std::hypot(pen.x() - x, pen.y() - y), pixel, 1.0);
        }
      }
    }
  }
  return images;
}

}  // namespace ohmlens
