#include "ohmlens/survey/protocol.h"

#include <algorithm>
#include <map>

namespace ohmlens {
namespace {

/// Numbers the distinct electrode pairs.
class Dipoles {
 public:
  int column(int plus, int minus) {
    return columns_.try_emplace({plus, minus}, static_cast<int>(columns_.size())).first->second;
  }

  SparseMatrix patterns(Index n_electrodes) const {
    std::vector<Triplet> entries;
    for (const auto& [pair, index] : columns_) {
      if (pair.first != remote) {
        entries.emplace_back(pair.first, index, 1.0);
      }
      if (pair.second != remote) {
        entries.emplace_back(pair.second, index, -1.0);
      }
    }
    return sparse_matrix(n_electrodes, std::ssize(columns_), entries);
  }

 private:
  std::map<std::pair<int, int>, int> columns_;
};

SparseMatrix less_their_mean(const SparseMatrix& measurements) {
  const std::vector<int> receivers = electrodes_in(measurements);
  Matrix patterns = measurements;
  const Eigen::RowVectorXd means = patterns.colwise().sum() / static_cast<double>(receivers.size());
  for (const int receiver : receivers) {
    patterns.row(receiver) -= means;
  }
  return patterns.sparseView();
}

}  // namespace

Protocol protocol_of(const Survey& survey, VoltageReference reference) {
  Protocol protocol;
  Dipoles sources;
  Dipoles receivers;
  for (const Reading& reading : survey.readings) {
    const auto [a, b, m, n] =
        is_measurable(reading.electrodes, survey.electrodes) ? reading.electrodes : Quadrupole{};
    protocol.readings.push_back({sources.column(a, b), receivers.column(m, n)});
  }
  protocol.currents = sources.patterns(std::ssize(survey.electrodes));
  protocol.measurements = receivers.patterns(std::ssize(survey.electrodes));
  if (reference == VoltageReference::mean_of_receivers) {
    protocol.measurements = less_their_mean(protocol.measurements);
  }
  return protocol;
}

bool are_alike(const Protocol& one, const Protocol& other, double tolerance) {
  const auto agree = [&](const SparseMatrix& first, const SparseMatrix& second) {
    return first.rows() == second.rows() && first.cols() == second.cols() &&
           (first - second).norm() <= tolerance * first.norm();
  };
  return agree(one.currents, other.currents) && agree(one.measurements, other.measurements) &&
         std::ranges::equal(one.readings, other.readings,
                            [](const Protocol::Pair& first, const Protocol::Pair& second) {
                              return first.source == second.source &&
                                     first.measurement == second.measurement;
                            });
}

std::vector<int> electrodes_in(const SparseMatrix& patterns) {
  const Vector use = patterns.cwiseAbs() * Vector::Ones(patterns.cols());
  std::vector<int> electrodes;
  for (int electrode = 0; electrode < use.size(); ++electrode) {
    if (use[electrode] > 0) {
      electrodes.push_back(electrode);
    }
  }
  return electrodes;
}

std::vector<int> electrodes_in(const Protocol& protocol) {
  std::vector<int> electrodes;
  std::ranges::set_union(electrodes_in(protocol.currents), electrodes_in(protocol.measurements),
                         std::back_inserter(electrodes));
  return electrodes;
}

}  // namespace ohmlens
