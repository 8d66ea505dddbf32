#include "ohmlens/inverse/noise/noise_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ohmlens/inverse/data/outliers.h"
#include "ohmlens/inverse/noise/error_estimate.h"
#include "ohmlens/survey/quality/errors.h"

namespace ohmlens {
namespace {

constexpr Index directions_per_electrode = 4;  // a fit resolves two or three
constexpr Index max_products = 4'000'000'000;  // directions x (readings + a solve) x unknowns
constexpr Index least_directions = 32;
constexpr int max_passes = 6;

// In errors.
constexpr double settled_shift = 3;  // of any prediction
constexpr double clear_miss = 5;

std::vector<Index> places_of(const Mask& mask) {
  std::vector<Index> places;
  for (Index i = 0; i < mask.size(); ++i) {
    if (mask[i]) {
      places.push_back(i);
    }
  }
  return places;
}

std::vector<Index> trusted_by(const Vector& confidence) {
  return places_of(confidence.array() >= least_confidence);
}

/// Makes the squared residuals count as their sizes, beyond the median of sound ones.
Vector l1_confidence(const Vector& residuals) {
  const double typical = std::sqrt(std::max(1.0, robust_chi2(residuals))) / deviation_over_median;
  return residuals.array().isNaN().select(0, (typical / residuals.array().abs()).min(1));
}

/// The others find the reading unlikely, and it has pulled its own prediction far.
bool is_unchecked(const Miss& miss, double residual) {
  constexpr double unlikely_score = 3.5;
  return miss.squared_score() > unlikely_score * unlikely_score &&
         std::abs(miss.size - residual) > clear_miss;
}

/// With fewer directions, part of the ground's structure would pass for noise or for blunders.
bool holds_the_fit(Index rank, const ElectrodeReadings& electrodes, Index n_readings) {
  return rank >= std::min((directions_per_electrode - 1) * std::ssize(electrodes), n_readings);
}

}  // namespace

/// A judgement in the making. The unit is each reading's error so far.
struct NoiseModel::Hearing {
  DataSpace space;
  Vector units;         // in ohms
  Vector scatter;       // the variance of the rows that a reading merges
  bool sees_the_noise;  // or else the residuals hold structure too
  bool estimates_errors;
  bool starts_narrow;
  Judgement judgement;
  Vector variances = Vector::Ones(units.size());  // of the noise
  std::optional<LeaveOneOut> fit;
  Vector first_residuals;  // under the confidence before
};

Vector in_use(const Vector& confidence) {
  return (confidence.array() >= least_confidence).cast<double>();
}

NoiseModel::NoiseModel(const Misfit& misfit, const NoiseOptions& options)
    : misfit_(misfit),
      data_(misfit.whole()),
      options_(options),
      trust_((data_.weights.array() > 0).cast<double>()),
      electrodes_(readings_by_electrode(data_)) {}

Vector NoiseModel::errors_under(const Judgement& judgement) const {
  if (!judgement.error_parts) {
    return data_.errors;
  }
  const Vector estimate =
      judgement.error_parts->errors(options_.least_errors.values, data_.observed);
  return (trust_.array() > 0).select(estimate, data_.errors);
}

Weighing NoiseModel::weighing_at(const Vector& predicted, const Judgement& judgement) const {
  constexpr double least_ratio = 1e-4;  // of a prediction, which may be zero by symmetry
  Weighing weighing{.confidence = judgement.confidence,
                    .errors = errors_under(judgement),
                    .observed = data_.observed};
  for (const StandIn& stand_in : judgement.stand_ins) {
    weighing.confidence[stand_in.reading] = 1 / (1 + stand_in.looseness * stand_in.looseness);
    weighing.errors[stand_in.reading] = stand_in.error;
    weighing.observed[stand_in.reading] = stand_in.value;
  }
  const auto errors = weighing.errors.array();
  const auto p = predicted.array();
  const auto d = weighing.observed.array();
  // Values of one sign are compared by their logarithms however small the prediction is, or a
  // high contrast would have no pull; but not where the reading is within a few errors of zero.
  const Eigen::ArrayXd ratios =
      (p / d).max((3 * errors / d).square().square()).max(least_ratio).min(1);
  weighing.knees = (p * d > 0).select(errors * ratios, d.abs().max(errors));
  return weighing;
}

DataSpace NoiseModel::space_at(MisfitEvaluation& evaluation, const Prior& prior,
                               const Vector& departure) const {
  // A solve with the prior costs as much as a product with so many readings.
  const Index of_prior = misfit_.model().discretization().n_wavenumbers() > 1 ? 500 : 8000;
  const Index wanted = std::min(directions_per_electrode * std::ssize(electrodes_), trust_.size());
  const Index affordable = max_products / ((trust_.size() + of_prior) * departure.size());
  const Index rank = std::min(wanted, std::max(least_directions, affordable));
  const std::unique_ptr<Prior> local = prior.localized_at(departure);
  return data_space_of(evaluation, local ? *local : prior, departure, rank, options_.trends);
}

void NoiseModel::fit_scales(Hearing& hearing) const {
  const Vector& confidence = hearing.judgement.confidence;
  Vector& variances = hearing.variances;
  const std::vector<Index> trusted = trusted_by(confidence);
  const Vector precisions = confidence.cwiseQuotient(variances);
  const Matrix normal = hearing.space.normal_matrix(precisions);
  const Scales scales = likeliest_scales(hearing.space, precisions, normal, std::ssize(trusted));
  // Without an estimate of the errors, the variances are all alike and stay at least 1.
  const double factor = std::max(scales.variance, hearing.estimates_errors ? 0 : 1 / variances[0]);
  variances *= factor;
  const LeaveOneOut& fit = hearing.fit.emplace(hearing.space, precisions / factor,
                                               scales.prior_precision, normal / factor);
  if (hearing.first_residuals.size() == 0) {
    hearing.first_residuals = fit.residuals();
  }
  if (hearing.estimates_errors) {
    const Vector squares =
        (fit.residuals().cwiseAbs2() + hearing.scatter).cwiseProduct(hearing.units.cwiseAbs2());
    hearing.judgement.error_parts = likeliest_parts(
        {squares(trusted), 1 - fit.leverages()(trusted).array(), data_.observed(trusted),
         options_.least_errors.values(trusted), data_.errors(trusted)},
        !options_.least_errors.fixes_absolute_part);
    variances = errors_under(hearing.judgement).cwiseQuotient(hearing.units).cwiseAbs2();
  }
}

bool NoiseModel::find_blunders(Hearing& hearing, const Mask& barred) const {
  LeaveOneOut& fit = hearing.fit.value();
  Vector& confidence = hearing.judgement.confidence;
  const std::vector<Index> trusted = trusted_by(confidence);
  // Many blunders would hide behind the variance that they cause. So the search starts from the
  // errors that were stated or assumed, with any absolute part, and then takes the median.
  const Eigen::ArrayXd variances = hearing.variances;
  const Eigen::ArrayXd scores =
      fit.residuals().array() / (variances * (1 - fit.leverages().array())).sqrt();
  const double share = std::exchange(hearing.starts_narrow, false) ? 0
                       : hearing.sees_the_noise ? std::min(1.0, robust_chi2(scores(trusted)))
                                                : 1;
  const double absolute = hearing.judgement.error_parts.value_or(ErrorParts()).absolute;
  const Vector of_sound_ones =
      (share * variances).max(variances.min(1 + (absolute / hearing.units.array()).square()));
  confidence = confidence_by_others(fit, trust_, barred, of_sound_ones,
                                    holds_the_fit(hearing.space.rank(), electrodes_, trust_.size())
                                        ? electrodes_
                                        : ElectrodeReadings());
  return trusted_by(confidence) != trusted;
}

std::vector<StandIn> NoiseModel::stand_ins_of(const Hearing& hearing,
                                              const MisfitEvaluation& evaluation) const {
  const double unit = std::sqrt(trust_.sum());
  const Vector residuals = unit * evaluation.weighted_residuals();
  const Vector slopes = unit * evaluation.residual_scales();
  const Vector& confidence = hearing.judgement.confidence;
  std::vector<StandIn> stand_ins;
  for (const Index i : places_of(confidence.array() > 0 && confidence.array() < least_confidence)) {
    const Miss miss = hearing.fit.value().miss_of(i, 1);
    const double predicted = evaluation.predicted()[i];
    const double change = -(miss.size + residuals[i]) / slopes[i];
    // The linearization is of the logarithm, and holds only so far.
    const double ratio = std::exp(std::clamp(change / predicted, -1.0, 1.0));
    const double error = ratio / slopes[i];
    const double looseness = std::sqrt(miss.variance);
    stand_ins.push_back({i, ratio * predicted, error, looseness});
  }
  return stand_ins;
}

Judgement NoiseModel::conclusion_of(Hearing& hearing, const Judgement& before,
                                    bool raises_errors) const {
  Judgement judgement = std::move(hearing.judgement);
  const LeaveOneOut& fit = hearing.fit.value();
  const Eigen::ArrayXd deviations = hearing.variances.cwiseSqrt();
  for (const Index i : trusted_by(judgement.confidence)) {
    if (is_unchecked(fit.miss_of(i, hearing.variances[i]), fit.residuals()[i] / deviations[i])) {
      judgement.unchecked.push_back(i);
    }
  }
  judgement.is_settled =
      trusted_by(judgement.confidence) == trusted_by(before.confidence) ||
      ((fit.residuals() - hearing.first_residuals).array().abs() < settled_shift * deviations)
          .all();
  const bool are_larger = deviations.log().matrix().dot(trust_) > 0;
  if (!hearing.estimates_errors || (are_larger && !raises_errors && !before.error_parts)) {
    judgement.error_parts = before.error_parts;
    hearing.variances.setOnes();
  }
  // Errors that have moved by a factor of e call for another step too.
  const Vector moves = hearing.variances.array().log() / 2;
  judgement.is_settled = judgement.is_settled && moves.cwiseAbs2().dot(trust_) < trust_.sum();
  judgement.noise_misfit =
      judgement.confidence.dot(
          (fit.residuals().cwiseAbs2() + hearing.scatter).cwiseQuotient(hearing.variances)) /
      judgement.confidence.sum();
  return judgement;
}

Judgement NoiseModel::judge(MisfitEvaluation& evaluation, const Prior& prior,
                            const Vector& departure, const Judgement& before,
                            const Occasion& occasion) const {
  const Weighing full = weighing_at(evaluation.predicted(), {trust_, before.error_parts});
  evaluation.reweight(full);
  const Vector residuals = evaluation.residuals();
  DataSpace space = occasion.is_far || !misfit_.has_jacobian()
                        ? data_space_of(evaluation, prior, departure, 0, {})
                        : space_at(evaluation, prior, departure);
  const bool are_raised =
      2 * (full.errors.array() > data_.errors.array()).count() > misfit_.n_used();
  const bool sees_the_noise = occasion.raises_errors || are_raised ||
                              holds_the_fit(space.rank(), electrodes_, trust_.size());
  Hearing hearing{std::move(space),
                  full.errors,
                  trust_.sum() * evaluation.merged_scatter(),
                  sees_the_noise,
                  sees_the_noise && options_.least_errors.values.size() > 0,
                  sees_the_noise && !before.error_parts && occasion.raises_errors,
                  {options_.norm == Norm::l1 ? in_use(before.confidence) : before.confidence}};
  const Mask barred = before.confidence.array() < least_confidence &&
                      residuals.array().abs() > (occasion.keeps_doubts ? clear_miss : infinity);
  for (int pass = 0; pass < (sees_the_noise ? max_passes : 1); ++pass) {
    fit_scales(hearing);
    if (options_.norm == Norm::l2 || !find_blunders(hearing, barred)) {
      break;
    }
  }
  if (options_.norm == Norm::l1) {
    hearing.judgement.confidence = l1_confidence(residuals);
  } else if (holds_the_fit(hearing.space.rank(), electrodes_, trust_.size())) {
    hearing.judgement.stand_ins = stand_ins_of(hearing, evaluation);
  }
  return conclusion_of(hearing, before, occasion.raises_errors);
}

}  // namespace ohmlens
