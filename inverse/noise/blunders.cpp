#include "ohmlens/inverse/noise/blunders.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "ohmlens/base/parallel.h"

namespace ohmlens {
namespace {

// What is expected before the readings are seen.
constexpr double usual_blunder_share = 1e-3;
constexpr double faulty_blunder_share = 0.95;  // of a faulty electrode's readings
constexpr double faulty_variance = 64;         // added to theirs, as a multiple
constexpr double odds_against_fault = 1e6;     // so high since ground at an electrode can be odd

// These keep the work in proportion to the readings.
constexpr std::size_t max_single_changes = 200;
constexpr int max_moves = 1000;
constexpr std::size_t max_witnesses = 200;  // of an electrode

class Search {
 public:
  Search(LeaveOneOut& fit, Vector trust, const Mask& barred, const Vector& variances)
      : fit_(fit),
        variances_(variances),
        confidence_(std::move(trust)),
        shares_(barred.cast<double>().max(usual_blunder_share)),
        is_explained_(Mask::Zero(barred.size())) {}

  const Vector& confidence() const { return confidence_; }

  /// Until no confidence is off by a fifth.
  void settle() {
    for (int n_moves = 0; n_moves < max_moves; ++n_moves) {
      fit_.set_precisions(confidence_.cwiseQuotient(variances_));
      std::vector<Change> changes;
      for (int i = 0; i < confidence_.size(); ++i) {
        if (const std::optional change = change_due(i, fit_.miss_of(i, variances_[i]))) {
          changes.push_back(*change);
        }
      }
      if (changes.empty()) {
        return;
      }
      std::ranges::sort(changes, std::greater());
      if (changes.size() <= max_single_changes) {
        n_moves += settle_among(suspects_beside(changes), max_moves - n_moves);
        continue;
      }
      for (const Change& change : changes | std::views::take(changes.size() / 2)) {
        confidence_[change.reading] = change.confidence;
      }
    }
    fit_.set_precisions(confidence_.cwiseQuotient(variances_));
  }

  /// For each electrode, the log odds that it is faulty.
  Vector log_odds_of(const ElectrodeReadings& electrodes) const {
    const Mask is_unexplained =
        confidence_.array() > 0 && confidence_.array() <= 0.5 && !is_explained_;
    const Index n_unexplained = is_unexplained.count();
    Vector log_odds(electrodes.size());
    parallel_for(log_odds.size(), [&](Index electrode) {
      const std::vector<int>& readings = electrodes[electrode];
      const Index n_own = is_unexplained(readings).count();
      const double share_elsewhere =
          static_cast<double>(n_unexplained - n_own) / static_cast<double>(confidence_.size());
      log_odds[electrode] =
          gain_by_more_noise(readings) - std::log(odds_against_fault) +
          static_cast<double>(n_own) *
              std::log(faulty_blunder_share / std::max(usual_blunder_share, share_elsewhere));
    });
    return log_odds;
  }

  void distrust(const std::vector<int>& readings) {
    constexpr double no_confidence = 1e-4;  // 0 marks a reading that is not used
    shares_(readings) = shares_(readings).max(faulty_blunder_share);
    is_explained_(readings).setConstant(true);
    confidence_(readings).setConstant(no_confidence);
  }

 private:
  struct Change {
    double urgency;
    int reading;
    double confidence;
    auto operator<=>(const Change&) const = default;
  };

  std::optional<Change> change_due(int i, const Miss& miss) const {
    const double due = confidence_[i] > 0 ? confidence_in(miss, shares_[i]) : 0;
    if (!(std::min(due, confidence_[i]) < 0.8 * std::max(due, confidence_[i]))) {
      return std::nullopt;
    }
    return Change{std::abs(due - confidence_[i]) * (1 + miss.squared_score()), i, due};
  }

  /// The readings of these changes, and some in doubt, which the changes are likeliest to sway.
  std::vector<int> suspects_beside(const std::vector<Change>& changes) const {
    std::vector readings(std::from_range, changes | std::views::transform(&Change::reading));
    for (int i = 0; i < confidence_.size() && readings.size() < max_single_changes; ++i) {
      if (confidence_[i] > 0 && confidence_[i] < 0.8 && !std::ranges::contains(readings, i)) {
        readings.push_back(i);
      }
    }
    return readings;
  }

  /// Makes the most urgent change, again and again. Returns how many it took.
  int settle_among(const std::vector<int>& readings, int most) {
    FewLeftOut few(fit_, readings);
    for (int n_moves = 0; n_moves < most; ++n_moves) {
      std::optional<Change> urgent;
      for (const auto [place, i] : std::views::enumerate(readings)) {
        urgent = std::max(urgent, change_due(i, few.miss_of(place, variances_[i])));
      }
      if (!urgent) {
        return n_moves;
      }
      confidence_[urgent->reading] = urgent->confidence;
      few.set_precision(std::ranges::find(readings, urgent->reading) - readings.begin(),
                        urgent->confidence / variances_[urgent->reading]);
    }
    return most;
  }

  /// In the log evidence, of those readings that are still trusted.
  double gain_by_more_noise(const std::vector<int>& readings) const {
    const std::vector witnesses(
        std::from_range, readings | std::views::stride(1 + readings.size() / max_witnesses) |
                             std::views::filter([&](int i) { return confidence_[i] > 0.5; }));
    return witnesses.empty()
               ? 0
               : fit_.gain_by_adding(witnesses, faulty_variance * variances_(witnesses));
  }

  LeaveOneOut& fit_;
  const Vector& variances_;
  Vector confidence_;
  Eigen::ArrayXd shares_;  // the probability of a blunder beforehand
  Mask is_explained_;      // by a faulty electrode
};

}  // namespace

ElectrodeReadings readings_by_electrode(const Experiment& experiment) {
  const Protocol& protocol = experiment.protocol;
  ElectrodeReadings lists(protocol.currents.rows());
  for (int i = 0; i < std::ssize(protocol.readings); ++i) {
    const auto add = [&](const SparseMatrix& patterns, int column) {
      if (experiment.weights[i] > 0 && patterns.col(column).nonZeros() <= 2) {
        for (SparseMatrix::InnerIterator entry(patterns, column); entry; ++entry) {
          if (std::vector<int>& list = lists[entry.row()]; list.empty() || list.back() != i) {
            list.push_back(i);
          }
        }
      }
    };
    add(protocol.currents, protocol.readings[i].source);
    add(protocol.measurements, protocol.readings[i].measurement);
  }
  return lists;
}

Vector confidence_by_others(LeaveOneOut& fit, const Vector& trust, const Mask& barred,
                            const Vector& variances, const ElectrodeReadings& electrodes) {
  Search search(fit, trust, barred, variances);
  search.settle();
  ElectrodeReadings sound = electrodes;
  Index worst = 0;
  while (!sound.empty() && search.log_odds_of(sound).maxCoeff(&worst) > 0) {
    search.distrust(std::exchange(sound[worst], {}));
    search.settle();
  }
  return search.confidence();
}

}  // namespace ohmlens
