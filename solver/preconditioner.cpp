#include "ohmlens/solver/preconditioner.h"

#include <bit>
#include <cmath>

#include "ohmlens/base/memory.h"

namespace ohmlens {
namespace {

// Costs are in the time that a product with a vector spends on one entry of the data.
constexpr double loss_cost = 30;        // of one output of one row
constexpr double blas3_speed = 8;       // multiply-adds in that time
constexpr double rows_per_unknown = 4;  // the sampled Hessian is then within (1 +- 1/2)^2 of H
constexpr double small_bytes = 128e6;

}  // namespace

Preconditioner::Preconditioner(const LinearModel& model, std::uint64_t seed)
    : model_(model), random_(seed) {
  const DataMatrix& a = model.rows();
  const double n = a.n_rows();
  const double k = model.n_outputs();
  const double d = k * a.n_columns();
  const double row_size = k * a.entries().values.size() / n;
  const double gradient = n * (2 * row_size + k * loss_cost);
  const double row = loss_cost + row_size * row_size / (a.is_dense() ? 2 * blas3_speed : 1.5);
  sample_size_ = std::min(n, std::max(rows_per_unknown * d, gradient / row));
  const bool fits = 8 * d * d <= std::min(std::max(small_bytes, a.bytes() / 2), memory_limit() / 4);
  factor_cost_ =
      fits ? 1 + (sample_size_ * row + d * d * d / (3 * blas3_speed)) / gradient : infinity;
}

bool Preconditioner::follow(const Iterate& current) {
  const Index index = std::ssize(progress_);
  if (!factor_ && (index == 0 || std::has_single_bit(progress_.size()))) {
    scales_ = inverse_diagonal(*current.exact(), Curvature::hessian);
  }
  if (index == 0) {
    first_scales_ = scales_;
  }
  progress_.push_back(std::log(first_scales_.dot(current.gradient().cwiseAbs2())));
  const double age = index - last_factorized_;
  const bool is_cheap = index == 0 && factor_cost_ < 4;
  // A first factor is judged by its cost alone; a later one must also beat the one in hand.
  const bool is_due =
      age >= std::min(factor_cost_, factor_ ? infinity : 6) && iterations_left() > factor_cost_ + 8;
  if (is_cheap || is_due) {
    factorize(current);
    last_factorized_ = index;
  }
  return is_cheap || is_due;
}

double Preconditioner::iterations_left() const {
  const Index last = std::ssize(progress_) - 1;
  const Index span = (last - last_factorized_ + 1) / 2;
  const double rate = (progress_[last - span] - progress_[last]) / span;
  return (progress_[last] - progress_[0] - std::log(1e-16)) / std::max(rate, 1e-6);
}

void Preconditioner::factorize(const Iterate& current) {
  factor_.reset();
  Evaluation& exact = *current.exact();
  const Coordinates all = all_coordinates(current.x().size());
  if (sample_size_ >= model_.rows().n_rows()) {
    factor_.emplace(checked_finite(exact.submatrix(Curvature::hessian, all)), 1e-12);
    return;
  }
  const Sample sample = draw_by_importance(exact.term_curvatures(), sample_size_, random_);
  Matrix hessian = checked_finite(current.on(sample)->submatrix(Curvature::hessian, all));
  // Only features that the sample has missed are mended: any change to the others' diagonal would
  // swamp the small eigenvalues of correlated features.
  const Eigen::ArrayXd diagonal = exact.diagonal(Curvature::hessian);
  hessian.diagonal() =
      (hessian.diagonal().array() < diagonal / 2).select(diagonal, hessian.diagonal());
  factor_.emplace(std::move(hessian), 1e-12);
}

Vector Preconditioner::operator()(const Vector& v) const {
  return factor_ ? factor_->solve(v) : scales_.cwiseProduct(v);
}

}  // namespace ohmlens
