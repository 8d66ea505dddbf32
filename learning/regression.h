#pragma once

#include "ohmlens/learning/dataset.h"
#include "ohmlens/learning/loss.h"
#include "ohmlens/solver/linear_model.h"

namespace ohmlens {

class DeviceRegression;

/// The mean loss of a linear model without an intercept, plus (ridge / 2) |x|^2. Its Gauss-Newton
/// and true Fisher matrices are its Hessian. Its work is in passes over the data, one for each
/// product with a vector: 1 for a value, 2 with the gradient, and 2 for a Hessian product.
class Regression : public LinearModel {
 public:
  /// With a device, the data are copied to it, and every evaluation runs there.
  Regression(Dataset data, LossKind loss, double ridge, const Device* device = nullptr);

  Index dimension() const { return features_.n_columns() * n_outputs(); }
  const std::vector<double>& classes() const { return loss_->classes(); }

  std::unique_ptr<Point> at(const Vector& x) const override;
  std::unique_ptr<Point> at_placed(const PlacedVector& x) const override;
  std::optional<std::size_t> n_terms() const override { return features_.n_rows(); }
  bool provides(Curvature /*curvature*/) const override { return true; }
  double work() const override { return rows_visited_ / features_.n_rows(); }
  const Device* device() const override { return device_; }

  const DataMatrix& rows() const override { return features_; }
  Index n_outputs() const override { return loss_->n_outputs(); }
  double ridge() const override { return ridge_; }
  Losses losses(const Sample& terms, const Vector& z) const override;
  void count_rows(double n_rows) const override { rows_visited_ += n_rows; }
  /// The work of some rows and columns of a curvature matrix, over that of a product with a vector.
  double submatrix_passes(const Coordinates& coordinates) const;

 private:
  class Terms;

  DataMatrix features_;
  std::unique_ptr<Loss> loss_;
  Vector targets_;
  double ridge_;
  const Device* device_;
  std::shared_ptr<const DeviceRegression> on_device_;
  mutable double rows_visited_ = 0;
  mutable Vector squared_row_norms_;  // made on first use
};

}  // namespace ohmlens
