#pragma once

#include <memory>
#include <vector>

#include "ohmlens/solver/large_matrix.h"

namespace ohmlens {

/// The loss phi(z; target) of each row of a linear model, on a block of rows at a time.
class Loss {
 public:
  using Block = Eigen::Ref<RowMatrix>;
  using ConstBlock = Eigen::Ref<const RowMatrix>;
  using Targets = Eigen::Ref<const Vector>;

  virtual ~Loss() = default;
  virtual Index n_outputs() const { return 1; }
  /// The distinct labels in rising order; none for regression.
  const std::vector<double>& classes() const { return classes_; }
  /// Turns labels into what `evaluate` takes.
  virtual void encode(Vector& /*labels*/) const {}
  /// Returns phi, and turns z into the slopes dphi/dz.
  virtual Vector evaluate(const Targets& targets, Block z) const = 0;
  /// phi'' of each row, which follows from the slopes.
  virtual RowWeights curvatures(const Targets& targets, const ConstBlock& slopes) const = 0;
  /// c with phi'' <= c I everywhere.
  virtual double curvature_bound() const = 0;

 protected:
  std::vector<double> classes_;
};

enum class LossKind {
  logistic,  // log(1 + exp(-y z)), with y = 1 for the larger of two labels and -1 for the other
  softmax,   // log sum exp(z) - z_label, with one output for each label
  squares    // (z - label)^2 / 2
};

inline constexpr std::size_t max_classes = 10'000;

/// Throws an InputError if the labels do not suit the loss.
std::unique_ptr<Loss> make_loss(LossKind kind, const Vector& labels);

}  // namespace ohmlens
