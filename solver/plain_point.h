#pragma once

#include "ohmlens/solver/objective.h"

namespace ohmlens {

/// The Point of an objective whose samples share nothing but x. `Terms` is its Evaluation, made
/// from (objective, x, sample), where no sample means every term.
template <class Terms, class Owner>
class PlainPoint : public Point {
 public:
  PlainPoint(const Owner& objective, const Vector& x)
      : objective_(objective), x_(std::make_shared<const Vector>(x)) {}

  std::unique_ptr<Evaluation> on(const Sample& sample) const override {
    return std::make_unique<Terms>(objective_, x_, sample);
  }
  std::unique_ptr<Evaluation> exact() const override {
    return std::make_unique<Terms>(objective_, x_, std::nullopt);
  }

 private:
  const Owner& objective_;
  std::shared_ptr<const Vector> x_;
};

}  // namespace ohmlens
