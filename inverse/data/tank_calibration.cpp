#include "ohmlens/inverse/data/tank_calibration.h"

#include <cmath>
#include <map>

#include "ohmlens/base/dense.h"

namespace ohmlens {
namespace {

// Standard deviations of what is known beforehand.
constexpr double spread_of_contacts = 0.7;  // in log, about their common value
constexpr double common_contact = 1.5;      // in log, about the conductivity of the body
constexpr double spread_of_gains = 0.03;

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

}  // namespace

TankCalibration::TankCalibration(const ForwardModel& model, const Protocol& protocol,
                                 bool calibrates)
    : model_(model),
      protocol_(protocol),
      currents_(protocol.currents),
      grounds_(grounds_of(protocol.currents)),
      n_electrodes_(currents_.rows()),
      layout_{.n_cells = model.discretization().n_parameters() - n_electrodes_,
              .n_contacts = n_electrodes_},
      calibrates_(calibrates) {}

Index TankCalibration::size() const {
  return 1 + n_electrodes_ + (calibrates_ ? n_electrodes_ + currents_.cols() : 0);
}

Vector TankCalibration::log_conductivity(const Vector& y) const {
  Vector x = Vector::Constant(layout_.size(), y[0]);
  layout_.contacts(x) += y.segment(1, n_electrodes_);
  return x;
}

TankCalibration::Prediction TankCalibration::predict(const Vector& y) const {
  const auto transfer = std::make_shared<Transfer>(model_, log_conductivity(y).array().exp());
  return {transfer, readings(gains(y), transfer->resistances() * currents(y))};
}

Matrix TankCalibration::jacobian(const Vector& y, const Prediction& prediction) const {
  const auto& [transfer, predicted] = prediction;
  Matrix columns = Matrix::Zero(predicted.size(), size());
  columns.col(0) = -predicted;
  const Matrix driven = currents(y);
  for (Index electrode = 0; electrode < n_electrodes_; ++electrode) {
    const auto [left, right] = transfer->derivative(layout_.contact(electrode));
    columns.col(1 + electrode) =
        std::exp(y[0] + y[1 + electrode]) *
        readings(gains(y), model_.ranks().summed<Matrix>(left.transpose() * (right * driven)));
  }
  const Matrix potentials = transfer->resistances() * driven;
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

Matrix TankCalibration::precision() const {
  Matrix matrix = Matrix::Identity(size(), size()) / std::pow(spread_of_gains, 2);
  matrix(0, 0) = 0;
  const Matrix identity = Matrix::Identity(n_electrodes_, n_electrodes_);
  matrix.block(1, 1, n_electrodes_, n_electrodes_) = solve_square(
      (std::pow(spread_of_contacts, 2) * identity).array() + std::pow(common_contact, 2), identity);
  return matrix;
}

Protocol TankCalibration::as_applied(const Vector& y) const {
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

Vector TankCalibration::gains(const Vector& y) const {
  return calibrates_ ? Vector(1 + y.segment(1 + n_electrodes_, n_electrodes_).array())
                     : Vector::Ones(n_electrodes_);
}

Matrix TankCalibration::currents(const Vector& y) const {
  return calibrates_ ? currents_ * (1 + y.tail(currents_.cols()).array()).matrix().asDiagonal()
                     : currents_;
}

Vector TankCalibration::readings(const Vector& gains, const Matrix& potentials) const {
  const Matrix voltages =
      protocol_.measurements.transpose() *
      (gains.asDiagonal() *
       (potentials.rowwise() - potentials.cwiseProduct(grounds_).colwise().sum()));
  return Vector::NullaryExpr(std::ssize(protocol_.readings), [&](Index i) {
    return voltages(protocol_.readings[i].measurement, protocol_.readings[i].source);
  });
}

}  // namespace ohmlens
