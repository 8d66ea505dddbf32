#include "ohmlens/solver/sketch.h"

#include <cmath>

#include "ohmlens/base/dense.h"
#include "ohmlens/solver/loop.h"

namespace ohmlens {
namespace {

/// The ridge counts as further rows, so that the null space of the data is sketched too.
Matrix scaled_singular_vectors(const LinearModel& model) {
  const DataMatrix& a = model.rows();
  const Spectrum spectrum = spectrum_of(a.gram(
      nullptr, Vector::Constant(a.n_rows(), 1.0 / a.n_rows()), all_coordinates(a.n_columns())));
  model.count_rows(static_cast<double>(a.entries().values.size()) / 2);
  const Vector squares = spectrum.values.array() + model.ridge();
  const Index rank = std::max<Index>(1, (squares.array() > 1e-15 * squares.maxCoeff()).count());
  return spectrum.vectors.rightCols(rank) *
         squares.tail(rank).cwiseSqrt().cwiseInverse().asDiagonal();
}

}  // namespace

Sketcher::Sketcher(Sketch kind, Index dimension, Index size, const Objective* objective)
    : kind_(kind),
      dimension_(dimension),
      size_(std::min<Index>(dimension, size > 0 ? size : std::ceil(std::sqrt(dimension)))),
      objective_(objective) {
  require(size >= 0, "a sketch", "a size of at least 0");
  if (kind == Sketch::svd) {
    require(
        objective != nullptr && require_linear_model(*objective, "the svd sketch").n_outputs() == 1,
        "the svd sketch", "a linear model with one output");
    require_square_matrices(5, dimension, "the svd sketch");
  }
}

Matrix Sketcher::draw(Random& random) {
  if (kind_ == Sketch::gaussian) {
    return normal_matrix(dimension_, size_, random);
  }
  if (kind_ == Sketch::coordinate) {
    return draw_coordinates(dimension_, size_, random).unit_vectors();
  }
  if (basis_.size() == 0) {
    basis_ = scaled_singular_vectors(dynamic_cast<const LinearModel&>(*objective_));
  }
  return basis_(Eigen::all, draw_coordinates(basis_.cols(), size_, random).ids);
}

}  // namespace ohmlens
