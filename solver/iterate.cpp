#include "ohmlens/solver/iterate.h"

#include <cmath>

namespace ohmlens {

Iterate::Iterate(const Objective& objective, Vector x)
    : objective_(&objective),
      x_(std::move(x)),
      point_(x_.allFinite() ? objective.at(x_) : nullptr),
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

Vector inverse_diagonal(Evaluation& terms, Curvature curvature, double shift) {
  return terms.diagonal(curvature).unaryExpr(
      [shift](double entry) { return entry + shift > 1e-300 ? 1 / (entry + shift) : 1; });
}

}  // namespace ohmlens
