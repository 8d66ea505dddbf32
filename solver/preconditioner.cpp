#include "ohmlens/solver/preconditioner.h"

#include <bit>
#include <cmath>

#include "ohmlens/base/memory.h"

namespace ohmlens {
namespace {

// Costs are in the time that a product with a vector spends on one entry of the data.
constexpr double loss_cost = 12;        // of one output of one row
constexpr double blas3_speed = 8;       // multiply-adds in that time
constexpr double rows_per_unknown = 4;  // the sampled Hessian is then within (1 +- 1/2)^2 of H
constexpr double sample_growth = 1.5;   // each time that a factor has to be made again
constexpr double iterations_with_factor = 12;  // that a good one still needs
constexpr double small_bytes = 128e6;  // a factor may take this, or half the size of the data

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
  sample_size_ = std::min(n, std::max(rows_per_unknown * d, 0.25 * gradient / row));
  const bool fits = 8 * d * d <= std::min(std::max(small_bytes, a.bytes() / 2), memory_limit() / 4);
  row_cost_ = row / gradient;
  fixed_cost_ = fits ? 1 + d * d * d / (3 * blas3_speed) / gradient : infinity;
}

bool Preconditioner::follow(const Iterate& current) {
  const Index index = std::ssize(progress_);
  if (index == 0) {
    scales_ = first_scales_ = inverse_diagonal(*current.exact(), Curvature::hessian);
  }
  progress_.push_back(std::log(first_scales_.dot(current.gradient().cwiseAbs2())));
  const double age = index - last_factorized_;
  const bool is_cheap = index == 0 && factor_cost() < 4;
  // Six iterations show the diagonal's rate. A factor serves for longer than it took to make.
  const bool is_due = age >= std::min(factor_cost() + 1.5, factor_ ? infinity : 6) &&
                      iterations_left() > factor_cost() + iterations_with_factor;
  if (index > 0 && (is_due || (!factor_ && std::has_single_bit(progress_.size() - 1)))) {
    scales_ = inverse_diagonal(*current.exact(), Curvature::hessian);
  }
  if (is_cheap || is_due) {
    factorize(current);
    last_factorized_ = index;
    sample_size_ = std::min<double>(model_.rows().n_rows(), sample_growth * sample_size_);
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
  const Eigen::ArrayXd diagonal = scales_.cwiseInverse();
  hessian.diagonal() =
      (hessian.diagonal().array() < diagonal / 2).select(diagonal, hessian.diagonal());
  factor_.emplace(std::move(hessian), 1e-12);
}

Vector Preconditioner::operator()(const Vector& v) const {
  return factor_ ? factor_->solve(v) : scales_.cwiseProduct(v);
}

}  // namespace ohmlens
