#include "ohmlens/solver/function_objective.h"

#include "ohmlens/solver/plain_point.h"

namespace ohmlens {

class FunctionObjective::Terms : public Evaluation {
 public:
  Terms(const FunctionObjective& objective, std::shared_ptr<const Vector> x,
        std::optional<Sample> sample)
      : objective_(objective),
        x_(std::move(x)),
        sample_(sample ? std::move(*sample) : all_terms(objective.functions_.n_terms)) {}

  double value() override {
    if (!value_) {
      value_ = count(1).value(*x_, sample_);
    }
    return *value_;
  }
  const Vector& gradient() override {
    if (!gradient_) {
      gradient_ = checked(count(1).gradient(*x_, sample_));
    }
    return *gradient_;
  }
  Vector apply(Curvature /*curvature*/, const Vector& v) override {
    return checked(count(2).hessian_times(*x_, sample_, v));
  }

 private:
  const Functions& count(double passes) {
    objective_.passes_ += passes * sample_.ids.size() / objective_.functions_.n_terms;
    return objective_.functions_;
  }
  Vector checked(Vector derivative) const {
    if (derivative.size() != x_->size()) {
      throw std::invalid_argument("a derivative of the objective does not have the size of x");
    }
    return derivative;
  }

  const FunctionObjective& objective_;
  std::shared_ptr<const Vector> x_;
  Sample sample_;
  std::optional<double> value_;
  std::optional<Vector> gradient_;
};

FunctionObjective::FunctionObjective(
    const std::function<double(const Vector&)>& value,
    const std::function<Vector(const Vector&)>& gradient,
    const std::function<Vector(const Vector&, const Vector&)>& hessian_times) {
  functions_.value = [=](const Vector& x, const Sample&) { return value(x); };
  functions_.gradient = [=](const Vector& x, const Sample&) { return gradient(x); };
  if (hessian_times) {
    functions_.hessian_times = [=](const Vector& x, const Sample&, const Vector& v) {
      return hessian_times(x, v);
    };
  }
}

std::unique_ptr<Point> FunctionObjective::at(const Vector& x) const {
  return std::make_unique<PlainPoint<Terms, FunctionObjective>>(*this, x);
}

}  // namespace ohmlens
