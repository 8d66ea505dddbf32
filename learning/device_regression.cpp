#include "ohmlens/learning/device_regression.h"

#include <algorithm>

#include "ohmlens/device/kernels/kernel.h"

namespace ohmlens {

class DeviceRegression::Terms : public Evaluation {
 public:
  Terms(const DeviceRegression& owner, const Regression& model,
        std::shared_ptr<const DeviceVector> x, std::shared_ptr<const Rows> rows)
      : owner_(owner),
        model_(model),
        device_(owner.device()),
        x_(std::move(x)),
        rows_(std::move(rows)),
        a_(rows_->features),
        k_(model_.n_outputs()),
        size_(a_.n_rows()) {}

  double value() override {
    if (!value_) {
      slopes();
      value_ = losses_.dot(rows_->shares) + model_.ridge() / 2 * x_->squaredNorm();
    }
    return *value_;
  }

  const Vector& gradient() override {
    return placed_gradient().on_host();
  }  // which `gradient_` keeps

  PlacedVector placed_gradient() override {
    if (gradient_.size() == 0) {
      const DeviceVector factors(device_, size_ * k_);
      device_.run(kernels::ScaleRows{rows_->shares.data(), slopes(), k_, factors.data()},
                  factors.size());
      gradient_ = PlacedVector(sum_with(a_.transposed_product(factors, k_), model_.ridge(), *x_));
      model_.count_rows(size_);
    }
    return gradient_;
  }

  DeviceMap on_device(Curvature curvature) override {
    return {&device_, [this, of_rows = curvature_of(curvature)](const DeviceVector& v) {
              const DeviceVector z = a_.product(v, k_);
              device_.run(kernels::ApplyCurvatures{of_rows, z.data()}, size_);
              DeviceVector image = a_.transposed_product(z, k_);
              image.add(model_.ridge(), v);
              model_.count_rows(2.0 * size_);
              return image;
            }};
  }

  Vector apply(Curvature curvature, const Vector& v) override {
    return through_device(on_device(curvature), v);
  }

  Matrix submatrix(Curvature curvature, const Coordinates& coordinates) override {
    constexpr Index entries_at_once = 20'000'000;
    const kernels::RowCurvature of_rows = curvature_of(curvature);
    const Index count = coordinates.size();
    if (count == 0) {
      return {};
    }
    const DeviceArray weights(device_,
                              std::vector<Index>(coordinates.ids.begin(), coordinates.ids.end()));
    const DeviceVector sum = DeviceVector::constant(device_, count * count, 0);
    for (Index first = 0, step = 1 + entries_at_once / count; first < size_; first += step) {
      const DeviceVector d(device_, std::min(step, size_ - first) * count);
      const DeviceVector v(device_, d.size());
      device_.run(kernels::CurvatureFactors{a_.for_kernels(), of_rows, first, weights.data(), count,
                                            d.data(), v.data()},
                  d.size());
      const DeviceVector dd = inner_products(d, count, d, count);
      const DeviceVector vv =
          of_rows.outer() != 0 ? inner_products(v, count, v, count) : DeviceVector();
      device_.run(kernels::AddCurvatureBlocks{weights.data(), count, k_, dd.data(), of_rows.outer(),
                                              vv.data(), sum.data()},
                  sum.size());
    }
    Matrix block(count, count);
    sum.read(block.data());
    block.diagonal().array() += model_.ridge();
    model_.count_rows(size_ * model_.submatrix_passes(coordinates));
    return block;
  }

  Vector diagonal(Curvature curvature) override { return placed_diagonal(curvature).on_host(); }

  PlacedVector placed_diagonal(Curvature curvature) override {
    model_.count_rows(size_);
    const DeviceVector sums = a_.transposed_squares_product(diagonals(curvature_of(curvature)), k_);
    return PlacedVector(
        sum_with(sums, model_.ridge(), DeviceVector::constant(device_, sums.size(), 1)));
  }

  Vector term_curvatures() override {
    kernels::RowCurvature unweighted = curvature_of(Curvature::hessian);
    unweighted.shares = nullptr;
    DeviceVector& norms = owner_.squared_row_norms_;
    if (norms.size() == 0) {
      const DeviceMatrix& all = owner_.all_->features;
      norms = all.squared_row_norms();
      model_.count_rows(all.n_rows());
    }
    const DeviceVector bounds = rows_->ids.size() > 0 ? rows_at(norms, 1, rows_->ids) : norms;
    device_.run(kernels::ScaleByTraces{unweighted, bounds.data()}, size_);
    return on_host(bounds);
  }

 private:
  kernels::RowLoss loss() const { return {owner_.is_logistic_, k_, rows_->targets.data()}; }

  const double* slopes() {
    if (slopes_.size() == 0) {
      slopes_ = a_.product(*x_, k_);
      losses_ = DeviceVector(device_, size_);
      device_.run(kernels::EvaluateLosses{loss(), slopes_.data(), losses_.data()}, size_);
      model_.count_rows(size_);
    }
    return slopes_.data();
  }

  kernels::RowCurvature curvature_of(Curvature curvature) {
    using enum kernels::RowCurvature::Of;
    return {curvature == Curvature::upper_bound        ? bound
            : curvature == Curvature::empirical_fisher ? slopes
                                                       : hessian,
            owner_.curvature_bound_, loss(), Terms::slopes(), rows_->shares.data()};
  }

  DeviceVector diagonals(const kernels::RowCurvature& of_rows) const {
    DeviceVector entries(device_, size_ * k_);
    device_.run(kernels::CurvatureDiagonals{of_rows, entries.data()}, entries.size());
    return entries;
  }

  const DeviceRegression& owner_;
  const Regression& model_;
  const Device& device_;
  std::shared_ptr<const DeviceVector> x_;
  std::shared_ptr<const Rows> rows_;
  const DeviceMatrix& a_;
  Index k_;
  Index size_;
  DeviceVector slopes_;
  DeviceVector losses_;
  std::optional<double> value_;
  PlacedVector gradient_;
};

class DeviceRegression::OnePoint : public Point {
 public:
  OnePoint(const DeviceRegression& owner, const Regression& model, const PlacedVector& x)
      : owner_(owner), model_(model), x_(std::make_shared<DeviceVector>(x.on(owner.device()))) {}

  std::unique_ptr<Evaluation> on(const Sample& sample) const override {
    return std::make_unique<Terms>(owner_, model_, x_, owner_.rows_of(model_.rows(), sample));
  }
  std::unique_ptr<Evaluation> exact() const override {
    return std::make_unique<Terms>(owner_, model_, x_, owner_.all_);
  }

 private:
  const DeviceRegression& owner_;
  const Regression& model_;
  std::shared_ptr<const DeviceVector> x_;
};

DeviceRegression::DeviceRegression(const Device& device, const DataMatrix& features,
                                   const Vector& targets, LossKind loss, double curvature_bound)
    : is_logistic_(loss == LossKind::logistic),
      curvature_bound_(curvature_bound),
      all_(std::make_shared<Rows>(
          DeviceMatrix(device, features), DeviceVector(device, targets),
          DeviceVector::constant(device, targets.size(), 1.0 / targets.size()))) {}

std::unique_ptr<Point> DeviceRegression::at(const Regression& model, const PlacedVector& x) const {
  return std::make_unique<OnePoint>(*this, model, x);
}

std::shared_ptr<const DeviceRegression::Rows> DeviceRegression::rows_of(
    const DataMatrix& features, const Sample& sample) const {
  const std::vector<int> ids(sample.ids.begin(), sample.ids.end());
  Vector shares = Vector::Constant(std::ssize(ids), 1.0 / std::ssize(ids));
  if (!sample.weights.empty()) {
    shares.array() *= Eigen::Map<const Eigen::ArrayXd>(sample.weights.data(), shares.size());
  }
  DeviceArray numbers(device(), ids);
  DeviceVector targets = rows_at(all_->targets, 1, numbers);
  return std::make_shared<Rows>(all_->features.rows(features, ids), std::move(targets),
                                DeviceVector(device(), shares), std::move(numbers));
}

}  // namespace ohmlens
