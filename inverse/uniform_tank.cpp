#include "ohmlens/inverse/uniform_tank.h"

#include <cmath>
#include <map>

#include "ohmlens/base/dense.h"
#include "ohmlens/forward/transfer.h"
#include "ohmlens/solver/line_search.h"

namespace ohmlens {
namespace {

// Standard deviations of what is known beforehand.
constexpr double spread_of_contacts = 0.7;  // in log, about their common value
constexpr double common_contact = 1.5;      // in log, about the conductivity of the body
constexpr double spread_of_gains = 0.03;

constexpr int max_uniform_steps = 12;

/// What the channels are measured against under each pattern: electrodes x patterns.
Matrix grounds_of(const SparseMatrix& currents) {
  Matrix grounds = Matrix::Constant(currents.rows(), currents.cols(), 1.0 / currents.rows());
  for (Index source = 0; source < currents.cols(); ++source) {
    if (currents.col(source).nonZeros() == 2) {
      grounds.col(source) = (Vector(currents.col(source)).array() < 0).cast<double>();
    }
  }
  return grounds;
}

/// The unknowns are log conductivity, each contact's log over it, and with calibration the
/// departures from 1 of the gains and the amplitudes.
class UniformProblem {
 public:
  UniformProblem(const ForwardModel& model, const Protocol& protocol, bool calibrates)
      : model_(model),
        protocol_(protocol),
        currents_(protocol.currents),
        grounds_(grounds_of(protocol.currents)),
        n_electrodes_(currents_.rows()),
        calibrates_(calibrates) {}

  Index size() const {
    return 1 + n_electrodes_ + (calibrates_ ? n_electrodes_ + currents_.cols() : 0);
  }

  Vector log_conductivity(const Vector& y) const {
    Vector x = Vector::Constant(model_.discretization().n_parameters(), y[0]);
    x.tail(n_electrodes_) += y.segment(1, n_electrodes_);
    return x;
  }

  Vector predict(const Vector& y) {
    transfer_.emplace(model_, log_conductivity(y).array().exp());
    return readings(gains(y), transfer_->resistances() * currents(y));
  }

  /// At the last prediction.
  Matrix jacobian(const Vector& y, const Vector& predicted) const {
    Matrix columns = Matrix::Zero(predicted.size(), size());
    columns.col(0) = -predicted;
    const Index first = model_.discretization().n_parameters() - n_electrodes_;
    const Matrix driven = currents(y);
    for (Index electrode = 0; electrode < n_electrodes_; ++electrode) {
      const auto [left, right] = transfer_->derivative(first + electrode);
      columns.col(1 + electrode) = std::exp(y[0] + y[1 + electrode]) *
                                   readings(gains(y), left.transpose() * (right * driven));
    }
    const Matrix potentials = transfer_->resistances() * driven;
    for (Index electrode = 0; calibrates_ && electrode < n_electrodes_; ++electrode) {
      columns.col(1 + n_electrodes_ + electrode) =
          readings(Vector::Unit(n_electrodes_, electrode), potentials);
    }
    for (Index i = 0; calibrates_ && i < predicted.size(); ++i) {
      const Index place = 1 + 2 * n_electrodes_ + protocol_.readings[i].source;
      columns(i, place) = predicted[i] / (1 + y[place]);
    }
    return columns;
  }

  Matrix precision() const {
    Matrix matrix = Matrix::Identity(size(), size()) / std::pow(spread_of_gains, 2);
    matrix(0, 0) = 0;
    const Matrix identity = Matrix::Identity(n_electrodes_, n_electrodes_);
    matrix.block(1, 1, n_electrodes_, n_electrodes_) = solve_square(
        (std::pow(spread_of_contacts, 2) * identity).array() + std::pow(common_contact, 2),
        identity);
    return matrix;
  }

  Protocol as_applied(const Vector& y) const {
    if (!calibrates_) {
      return protocol_;
    }
    Protocol applied{currents(y).sparseView()};
    std::map<std::pair<Index, int>, int> columns;  // by ground and measurement
    std::vector<Triplet> entries;
    for (const auto& [source, measurement] : protocol_.readings) {
      Index sink = 0;
      const bool has_sink = grounds_.col(source).maxCoeff(&sink) == 1;
      const auto [column, is_new] =
          columns.try_emplace({has_sink ? sink : -1, measurement}, columns.size());
      applied.readings.push_back({source, column->second});
      if (!is_new) {
        continue;
      }
      Vector pattern = gains(y).cwiseProduct(Vector(protocol_.measurements.col(measurement)));
      pattern -= pattern.sum() * grounds_.col(source);
      for (int electrode = 0; electrode < n_electrodes_; ++electrode) {
        if (pattern[electrode] != 0) {
          entries.emplace_back(electrode, column->second, pattern[electrode]);
        }
      }
    }
    applied.measurements = sparse_matrix(n_electrodes_, std::ssize(columns), entries);
    return applied;
  }

 private:
  Vector gains(const Vector& y) const {
    return calibrates_ ? Vector(1 + y.segment(1 + n_electrodes_, n_electrodes_).array())
                       : Vector::Ones(n_electrodes_);
  }

  Matrix currents(const Vector& y) const {
    return calibrates_ ? currents_ * (1 + y.tail(currents_.cols()).array()).matrix().asDiagonal()
                       : currents_;
  }

  Vector readings(const Vector& gains, const Matrix& potentials) const {
    const Matrix voltages =
        protocol_.measurements.transpose() *
        (gains.asDiagonal() *
         (potentials.rowwise() - potentials.cwiseProduct(grounds_).colwise().sum()));
    return Vector::NullaryExpr(std::ssize(protocol_.readings), [&](Index i) {
      return voltages(protocol_.readings[i].measurement, protocol_.readings[i].source);
    });
  }

  const ForwardModel& model_;
  const Protocol& protocol_;
  Matrix currents_;
  Matrix grounds_;
  Index n_electrodes_;
  bool calibrates_;
  std::optional<Transfer> transfer_;
};

}  // namespace

UniformTank fit_uniform_tank(const ForwardModel& model, const Protocol& protocol,
                             const Observations& data, bool calibrates) {
  const Index count = data.values.size();
  const Vector is_used =
      Vector::NullaryExpr(count, [&](Index i) { return data.used(i) ? 1.0 : 0.0; });
  const Vector scales = (is_used.array() > 0).select(data.errors.cwiseInverse(), 0);
  Vector observed = (is_used.array() > 0).select(data.values, 0);

  UniformProblem problem(model, protocol, calibrates);
  Vector y = Vector::Zero(problem.size());
  Vector predicted = problem.predict(y);
  const bool is_reversed = predicted.dot(observed) < 0;
  observed *= is_reversed ? -1 : 1;
  y[0] = std::log(predicted.cwiseProduct(is_used).norm() / observed.norm());

  const Matrix precision = problem.precision();
  predicted = problem.predict(y);
  for (int step = 0; step < max_uniform_steps; ++step) {
    // The errors count as large as the residuals turn out, since the body need not be uniform.
    const Vector residuals = scales.cwiseProduct(predicted - observed);
    const double variance = std::max(1e-6, residuals.squaredNorm() / is_used.sum());
    const auto objective = [&](const Vector& unknowns) {
      return scales.cwiseProduct(predicted - observed).squaredNorm() / variance +
             unknowns.dot(precision * unknowns);
    };
    const Matrix jacobian = scales.asDiagonal() * problem.jacobian(y, predicted);
    const Vector gradient = jacobian.transpose() * residuals / variance + precision * y;
    const Vector direction =
        -ShiftedCholesky(jacobian.transpose() * jacobian / variance + precision).solve(gradient);
    if (-gradient.dot(direction) < 0.01 * is_used.sum()) {
      break;
    }
    const double before = objective(y);
    const std::optional<double> length = armijo_search(
        [&](double trial) {
          predicted = problem.predict(y + trial * direction);
          return objective(y + trial * direction);
        },
        before, 2 * gradient.dot(direction),
        {.first_step = std::min(1.0, 1.5 / direction.cwiseAbs().maxCoeff()), .max_trials = 5});
    if (!length) {
      predicted = problem.predict(y);
      break;
    }
    y += *length * direction;
  }
  return {problem.log_conductivity(y), problem.as_applied(y), predicted,
          (predicted - observed).cwiseProduct(is_used).norm() / observed.norm(), is_reversed};
}

}  // namespace ohmlens
