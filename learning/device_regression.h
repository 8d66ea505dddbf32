#pragma once

#include "ohmlens/learning/regression.h"
#include "ohmlens/solver/device_matrix.h"

namespace ohmlens {

/// A Regression's data on a device, where its values, gradients and curvatures are then computed.
/// Work is counted as on the CPU.
class DeviceRegression {
 public:
  /// `targets` are as the loss has encoded them.
  DeviceRegression(const Device& device, const DataMatrix& features, const Vector& targets,
                   LossKind loss, double curvature_bound);

  const Device& device() const { return all_->targets.device(); }
  std::unique_ptr<Point> at(const Regression& model, const PlacedVector& x) const;

 private:
  class Terms;
  class OnePoint;

  struct Rows {
    DeviceMatrix features;
    DeviceVector targets;
    DeviceVector shares;   // of the mean
    DeviceArray<int> ids;  // of a sample
  };

  std::shared_ptr<const Rows> rows_of(const DataMatrix& features, const Sample& sample) const;

  bool is_logistic_;
  double curvature_bound_;
  std::shared_ptr<const Rows> all_;
  mutable DeviceVector squared_row_norms_;  // made on first use
};

}  // namespace ohmlens
