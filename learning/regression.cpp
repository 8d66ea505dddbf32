#include "ohmlens/learning/regression.h"

#include <algorithm>
#include <format>
#include <mutex>

#include "ohmlens/base/input_error.h"
#include "ohmlens/learning/device_regression.h"
#include "ohmlens/solver/plain_point.h"

namespace ohmlens {

/// For each row it keeps dphi/dz, and the curvature that was last asked for.
class Regression::Terms : public Evaluation {
 public:
  Terms(const Regression& model, std::shared_ptr<const Vector> x, std::optional<Sample> sample)
      : model_(model),
        a_(model.features_),
        k_(model.n_outputs()),
        x_(std::move(x)),
        sample_(std::move(sample)),
        size_(sample_ ? std::ssize(sample_->ids) : a_.n_rows()) {
    if (sample_) {
      sampled_targets_ = model.targets_(sample_->ids);
    }
  }

  double value() override {
    if (slopes_.size() == 0) {
      evaluate(false);
    }
    return value_;
  }

  const Vector& gradient() override {
    if (slopes_.size() == 0) {
      evaluate(true);
    } else if (gradient_.size() == 0) {
      model_.count_rows(size_);
      RowMatrix factors = slopes_;
      weigh(0, factors);
      set_gradient(a_.transposed_product(rows(), factors));
    }
    return gradient_;
  }

  Vector apply(Curvature curvature, const Vector& v) override {
    return product(curvature, by_feature(v), 1).reshaped<Eigen::RowMajor>();
  }

  Matrix apply_to_columns(Curvature curvature, const Matrix& columns) override {
    return k_ > 1 ? Evaluation::apply_to_columns(curvature, columns)
                  : Matrix(product(curvature, columns, columns.cols()));
  }

  Matrix submatrix(Curvature curvature, const Coordinates& coordinates) override {
    Coordinates features{a_.n_columns(), {}};
    std::vector<std::vector<Index>> places(k_);          // of each output's coordinates
    std::vector<std::vector<Index>> feature_places(k_);  // and of their features
    for (Index place = 0; place < coordinates.size(); ++place) {
      const std::uint64_t id = coordinates.ids[place];
      if (features.ids.empty() || features.ids.back() != id / k_) {
        features.ids.push_back(id / k_);
      }
      places[id % k_].push_back(place);
      feature_places[id % k_].push_back(features.size() - 1);
    }
    Matrix block(k_ > 1 ? coordinates.size() : 0, k_ > 1 ? coordinates.size() : 0);
    for (Index c = 0; c < k_; ++c) {
      const RowMatrix weights =
          places[c].empty() ? RowMatrix() : curvatures_of_output(curvature, c);
      for (Index other = 0; other <= c && !places[c].empty(); ++other) {
        Matrix gram = a_.gram(rows(), weights.col(other), features);
        if (k_ == 1) {
          block = std::move(gram);
        } else {
          block(places[c], places[other]) = gram(feature_places[c], feature_places[other]);
          block(places[other], places[c]) = gram(feature_places[other], feature_places[c]);
        }
      }
    }
    block.diagonal().array() += model_.ridge_;
    model_.count_rows(size_ * model_.submatrix_passes(coordinates));
    return block;
  }

  Vector diagonal(Curvature curvature) override {
    const RowWeights& weights = weighted(curvature);
    const RowMatrix sums =
        a_.diagonal_of_normal(rows(), weights).replicate(1, k_ / weights.width());
    model_.count_rows(size_);
    return sums.reshaped<Eigen::RowMajor>().array() + model_.ridge_;
  }

  /// The trace of phi'' bounds its norm.
  Vector term_curvatures() override {
    value();
    Vector& norms = model_.squared_row_norms_;
    if (norms.size() == 0) {
      norms = a_.squared_row_norms();
      model_.count_rows(a_.n_rows());
    }
    const Vector traces = curvatures(Curvature::hessian).diagonals(0, size_).rowwise().sum();
    return traces.cwiseProduct(sample_ ? Vector(norms(sample_->ids)) : norms);
  }

 private:
  using Products = Eigen::Map<RowMatrix>;

  const Sample* rows() const { return sample_ ? &*sample_ : nullptr; }
  Eigen::Map<const RowMatrix> by_feature(const Vector& v) const {
    return {v.data(), a_.n_columns(), k_};
  }
  Loss::Targets targets(Index first, Index count) const {
    return (sample_ ? sampled_targets_ : model_.targets_).segment(first, count);
  }

  /// Multiplies each row by its share of the mean.
  void weigh(Index first, Loss::Block block) const {
    block *= 1.0 / size_;
    if (sample_ && !sample_->weights.empty()) {
      block.array().colwise() *=
          Eigen::Map<const Eigen::ArrayXd>(&sample_->weights[first], block.rows());
    }
  }

  void evaluate(bool with_gradient) {
    slopes_.resize(size_, k_);
    std::vector<std::pair<Index, double>> sums;
    std::mutex mutex;
    // NOLINTNEXTLINE(performance-unnecessary-value-param): it is written through
    const auto visit = [&](Index first, Products z) {
      Vector values = model_.loss_->evaluate(targets(first, z.rows()), z);
      slopes_.middleRows(first, z.rows()) = z;
      weigh(first, z);
      Products column(values.data(), values.size(), 1);
      weigh(first, column);
      const double sum = values.sum();
      const std::scoped_lock lock(mutex);
      sums.emplace_back(first, sum);
    };
    model_.count_rows(with_gradient ? 2 * size_ : size_);
    if (with_gradient) {
      set_gradient(a_.there_and_back(rows(), by_feature(*x_), visit));
    } else {
      a_.visit_product(rows(), by_feature(*x_), visit);
    }
    std::ranges::sort(sums);
    value_ = model_.ridge_ / 2 * x_->squaredNorm();
    for (const auto& [first, sum] : sums) {
      value_ += sum;
    }
  }

  void set_gradient(const RowMatrix& of_loss) {
    gradient_ = of_loss.reshaped<Eigen::RowMajor>() + model_.ridge_ * *x_;
  }

  /// Of each term with respect to z.
  RowWeights curvatures(Curvature curvature) {
    value();
    if (curvature == Curvature::upper_bound) {
      return {Vector::Constant(size_, model_.loss_->curvature_bound())};
    }
    if (curvature != Curvature::empirical_fisher) {
      return model_.loss_->curvatures(targets(0, size_), slopes_);
    }
    return k_ == 1 ? RowWeights{slopes_.cwiseAbs2()}
                   : RowWeights{Vector::Ones(size_), RowWeights::Form::outer, slopes_};
  }

  /// The same with each term's share of the mean.
  const RowWeights& weighted(Curvature curvature) {
    if (weights_of_ != curvature) {
      weights_ = curvatures(curvature);
      weigh(0, Products(weights_.scales.data(), size_, 1));
      weights_of_ = curvature;
    }
    return weights_;
  }

  /// Column `output` of each term's weighted curvature.
  RowMatrix curvatures_of_output(Curvature curvature, Index output) {
    RowMatrix columns = RowMatrix::Zero(size_, k_);
    columns.col(output).setOnes();
    weighted(curvature).apply(0, columns);
    return columns;
  }

  RowMatrix product(Curvature curvature, const Loss::ConstBlock& v, Index n_vectors) {
    RowMatrix image = a_.normal_product(rows(), weighted(curvature), v);
    model_.count_rows(2.0 * size_ * n_vectors);
    image += model_.ridge_ * v;
    return image;
  }

  const Regression& model_;
  const DataMatrix& a_;
  Index k_;
  std::shared_ptr<const Vector> x_;
  std::optional<Sample> sample_;
  Index size_;
  Vector sampled_targets_;
  RowMatrix slopes_;
  RowWeights weights_;
  std::optional<Curvature> weights_of_;
  double value_ = 0;
  Vector gradient_;
};

Regression::Regression(Dataset data, LossKind loss, double ridge, const Device* device)
    : features_(std::move(data.features)),
      targets_(std::move(data.labels)),
      ridge_(ridge),
      device_(device) {
  if (targets_.size() == 0 || targets_.size() != features_.n_rows() || !(ridge >= 0)) {
    throw InputError("a regression needs rows, a label for each, and a ridge of at least 0");
  }
  loss_ = make_loss(loss, targets_);
  loss_->encode(targets_);
  if (device != nullptr) {
    on_device_ = std::make_shared<DeviceRegression>(*device, features_, targets_, loss,
                                                    loss_->curvature_bound());
  }
}

/// One Gram matrix for each output in use and each that comes before it. Each is at least a pass.
double Regression::submatrix_passes(const Coordinates& coordinates) const {
  const auto k = static_cast<std::uint64_t>(n_outputs());
  std::vector<bool> is_used(k);
  double n_features = 0;
  double n_grams = 0;
  for (std::size_t i = 0; i < coordinates.ids.size(); ++i) {
    const std::uint64_t id = coordinates.ids[i];
    n_features += i == 0 || coordinates.ids[i - 1] / k != id / k ? 1 : 0;
    n_grams += is_used[id % k] ? 0 : id % k + 1;
    is_used[id % k] = true;
  }
  const double row_size =
      static_cast<double>(features_.entries().values.size()) / features_.n_rows();
  const double kept = n_features / features_.n_columns();
  return n_grams * std::max(1.0, kept * kept * row_size / 2) / k;
}

std::unique_ptr<Point> Regression::at(const Vector& x) const {
  return at_placed(PlacedVector::view_of(x));
}

std::unique_ptr<Point> Regression::at_placed(const PlacedVector& x) const {
  if (x.size() != dimension()) {
    throw InputError(
        std::format("x has {} entries, but the regression has {} weights", x.size(), dimension()));
  }
  if (on_device_) {
    return on_device_->at(*this, x);
  }
  return std::make_unique<PlainPoint<Terms, Regression>>(*this, x.on_host());
}

LinearModel::Losses Regression::losses(const Sample& terms, const Vector& z) const {
  const Vector targets = targets_(terms.ids);
  RowMatrix slopes = z;
  const Vector values = loss_->evaluate(targets, slopes);
  return {values, slopes, loss_->curvatures(targets, slopes).scales};
}

}  // namespace ohmlens
