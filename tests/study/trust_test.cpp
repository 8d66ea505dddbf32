#include "exact_lines.h"
#include "ohmlens/base/random.h"
#include "ohmlens/base/statistics.h"
#include "support.h"

// Whether a model and its verdict can be trusted, on lines whose readings are analytic.

namespace ohmlens {
namespace {

using testing::Contains;
using testing::HasSubstr;

Inversion inverted(const Survey& survey, const InversionOptions& options = {},
                   const ProblemOptions& of_problem = {}) {
  return invert(Problem::of_ground(survey, of_problem), options);
}

/// With electrodes 1 m apart.
ExactLine line_over(ExactLine ground, Array array, int n_electrodes, int max_n,
                    double noise = 0.02) {
  ground.survey = line_survey(array, n_electrodes, max_n);
  for (Position& electrode : ground.survey.electrodes) {
    electrode /= 2;
  }
  measure(ground, 1, false, noise);
  return ground;
}

const ExactLine uniform{.first = 100, .second = 100, .boundary = 1};
const ExactLine layers{.first = 120, .second = 300, .boundary = 2.4};
const ExactLine contact{.first = 80, .second = 120, .boundary = 11.5, .is_contact = true};

double median_error(const Inversion& inversion) {
  const Vector shares = inversion.data.errors.cwiseQuotient(inversion.data.values).cwiseAbs();
  return median({shares.begin(), shares.end()});
}

TEST(CleanLines, AllConvergeWithTheirReadingsAndNearlyAllAreGood) {
  int n_good = 0;
  for (std::uint64_t seed = 1000; seed < 1020; ++seed) {
    const ExactLine line = exact_line(seed);
    const Inversion inversion = inverted(line.survey);
    EXPECT_EQ(faults_of(inversion, line), "") << line.description;
    n_good += static_cast<int>(inversion.verdict.grade == Grade::good);
  }
  EXPECT_GE(n_good, 19);
}

TEST(Contrast, OfTenThousandIsRecoveredInBothSensesFromFewReadings) {
  // With only six electrodes on the conductive side, a smooth model misses it by 2.5 times.
  for (const auto& [right, boundary] : {std::pair(1e-2, 14.5), {1e6, 17.5}}) {
    const ExactLine line =
        line_over({.first = 100, .second = right, .boundary = boundary, .is_contact = true},
                  Array::dipole_dipole, 24, 12);
    const Inversion inversion = inverted(line.survey);
    EXPECT_EQ(faults_of(inversion, line), "") << right;
    EXPECT_EQ(inversion.data.n_used(), inversion.predicted.size());
    EXPECT_LE(inversion.iterations, 12);
  }
}

TEST(Contrast, UnderAShallowArrayIsNotTakenForNoise) {
  ExactLine line =
      line_over({.first = 10, .second = 14'000, .boundary = 1.9}, Array::dipole_dipole, 44, 3);
  measure(line, 1, true);
  EXPECT_EQ(faults_of(inverted(line.survey), line), "");
}

TEST(BadReadings, NamesItsCulpritsAndKeepsItsModel) {
  const ExactLine line = line_over(layers, Array::wenner, 40, 12, 0.015);
  const Inversion clean = inverted(line.survey);
  for (const Spoiling spoiling :
       {Spoiling::some_readings, Spoiling::one_reading, Spoiling::one_electrode}) {
    const SpoiltLine bad = spoilt(line.survey, spoiling, 1);
    const Inversion inversion = inverted(bad.survey);
    EXPECT_TRUE(names_the_culprits(inversion, bad));
    EXPECT_TRUE(damage_to(inversion, clean).is_small());
    EXPECT_EQ(inversion.verdict.grade, Grade::good);
  }
}

TEST(BadReadings, LeaveNoSagWhereTheOthersPredictThem) {
  const ExactLine line =
      line_over({.first = 1000, .second = 10, .boundary = 1.1}, Array::wenner, 40, 3);
  Survey survey = line.survey;
  survey.readings[0].resistance *= 10;
  const ProblemOptions smooth{.prior = {.kind = PriorKind::smooth}};  // the default sags less
  const Inversion clean = inverted(line.survey, {}, smooth);
  const Inversion filled = inverted(survey, {}, smooth);
  EXPECT_EQ(filled.data.flaws[0], Flaw::outlier);
  survey.readings[0].valid = false;
  const Damage with_gap = damage_to(inverted(survey, {}, smooth), clean);
  EXPECT_GT(with_gap.largest, std::log(2));
  EXPECT_LT(damage_to(filled, clean).largest, std::log(2)) << with_gap.largest;
}

TEST(BadReadings, ATenthOfThemDoNotPassForNoise) {
  Survey survey = line_over(layers, Array::dipole_dipole, 24, 10).survey;
  for (std::size_t i = 25; i < survey.readings.size(); i += 8) {
    survey.readings[i].resistance *= 2;
  }
  const Inversion inversion = inverted(survey);
  for (std::size_t i = 0; i < survey.readings.size(); ++i) {
    EXPECT_EQ(inversion.data.used(static_cast<Index>(i)), i < 25 || i % 8 != 1) << i;
  }
  EXPECT_NEAR(median_error(inversion), 0.02, 0.005);
}

TEST(BadReadings, ADeadElectrodeIsNamedAndTheRunEnds) {
  for (const std::uint64_t seed : {1, 2, 3, 4}) {
    Survey survey = line_over(layers, Array::dipole_dipole, 24, 10).survey;
    Random random(seed);
    for (Reading& reading : survey.readings) {
      if (std::ranges::contains(reading.electrodes.all(), 11)) {
        reading.resistance = normal_vector(1, random)[0];
      }
    }
    const Inversion inversion = inverted(survey);
    EXPECT_THAT(inversion.suspect_electrodes, testing::ElementsAre(11)) << seed;
    EXPECT_LT(inversion.iterations, 16) << seed;
  }
}

TEST(BadReadings, ASlippedDecimalPointAtTheEdgeBuildsNoBodyButUnderLeastSquares) {
  for (const Array array : {Array::wenner, Array::dipole_dipole}) {
    Survey survey = line_over(uniform, array, 24, 7).survey;
    survey.readings[0].resistance *= 10;
    InversionOptions options;
    for (const Norm norm : {Norm::robust, Norm::l1}) {
      options.method.norm = norm;
      const Inversion inversion = inverted(survey, options);
      EXPECT_EQ(inversion.data.flaws[0], Flaw::outlier);
      EXPECT_EQ(inversion.data.n_used(), inversion.predicted.size() - 1);
      EXPECT_LT(inversion.model.resistivity().maxCoeff(), 120);
    }
    options.method.norm = Norm::l2;
    const Inversion inversion = inverted(survey, options);
    EXPECT_EQ(inversion.data.n_used(), inversion.predicted.size());
    EXPECT_GT(inversion.model.resistivity().maxCoeff(), 150);
    EXPECT_NE(inversion.verdict.grade, Grade::good);
  }
}

TEST(NegativeReadings, AreKeptIfTheGroundCausesThemAndElseNamed) {
  ProblemOptions pipe;
  pipe.model.layers = "100";
  pipe.model.bodies = "(x - 22)^2 + (z + 2)^2 < 1: 0.01";
  pipe.model.noise = 0.01;
  Survey measured = Problem::of_ground(line_survey(Array::dipole_dipole, 24, 12), pipe).survey();
  for (Reading& reading : measured.readings) {
    reading.relative_error = missing;  // no mesh could fit those near zero to 1%
  }
  const Problem problem = Problem::of_ground(measured);
  ASSERT_THAT(problem.data().flaws, Contains(Flaw::wrong_sign));
  const Inversion inversion = invert(problem);
  EXPECT_EQ(inversion.data.n_used(), inversion.predicted.size());
  EXPECT_EQ(inversion.outcome.status, Status::converged);

  Survey survey = line_over(layers, Array::dipole_dipole, 24, 6).survey;
  survey.readings[50].resistance *= -1;
  EXPECT_EQ(inverted(survey).data.flaws[50], Flaw::wrong_sign);
}

TEST(Errors, AreEstimatedUnlessTheFileStatesThem) {
  for (const double noise : {0.02, 0.05}) {
    ExactLine line = line_over(layers, Array::dipole_dipole, 32, 8, noise);
    const Inversion inversion = inverted(line.survey);
    EXPECT_EQ(inversion.outcome.status, Status::converged);
    EXPECT_NEAR(median_error(inversion), noise, 0.15 * noise);
    measure(line, 1, true, noise);
    EXPECT_NEAR(median_error(inverted(line.survey)), noise, 1e-12);
  }
}

TEST(Errors, GetAnAbsolutePartWhereSmallReadingsDrownInIt) {
  Survey survey = line_over(uniform, Array::dipole_dipole, 24, 12).survey;
  constexpr double absolute = 0.01;  // ohm; the smallest reading is 0.015
  Random random;
  for (Reading& reading : survey.readings) {
    reading.resistance += absolute * normal_vector(1, random)[0];
  }
  const Inversion inversion = inverted(survey);
  EXPECT_EQ(inversion.outcome.status, Status::converged);
  EXPECT_EQ(inversion.data.n_used(), inversion.predicted.size());
  EXPECT_NEAR(inversion.data.errors.minCoeff(), absolute, 0.25 * absolute);
  EXPECT_LT((inversion.model.resistivity() / 100).array().log().abs().maxCoeff(), 0.2);
}

TEST(Weight, ThatARunReportsGivesItsModelAgainAndALargerOneASmoother) {
  const Survey survey = line_over(layers, Array::dipole_dipole, 24, 8).survey;
  const Inversion automatic = inverted(survey);
  InversionOptions options;
  options.method.weight = automatic.weight;
  const Inversion again = inverted(survey, options);
  EXPECT_EQ(again.outcome.status, Status::converged);
  EXPECT_EQ(again.weight, automatic.weight);
  EXPECT_LT(damage_to(again, automatic).rms, 0.02);
  options.method.weight = 100 * automatic.weight;
  const Inversion smooth = inverted(survey, options);
  EXPECT_EQ(smooth.outcome.status, Status::converged);
  EXPECT_GT(smooth.chi2(), 2);
  options.method.name = "subsampled-gauss-newton";
  EXPECT_THAT([&] { inverted(survey, options); }, is_refused_with("Inversion/Weight"));
}

TEST(Fading, DoesNotFollowTheDepthOfTheMesh) {
  const Survey survey = line_over(layers, Array::wenner, 24, 7).survey;
  const auto depth_seen = [&](double mesh_depth) {
    ProblemOptions options;
    options.mesh.depth = mesh_depth;
    const Model model = inverted(survey, {}, options).model;
    double depth = 0;
    for (int cell = 0; cell < model.mesh.n_cells(); ++cell) {
      if (model.coverage[cell] >= model.coverage_threshold) {
        depth = std::max(depth, -model.centre(cell).z());
      }
    }
    return depth;
  };
  EXPECT_NEAR(depth_seen(60) / depth_seen(15), 1, 0.2);
}

struct LaterSurvey : testing::Test {
  LaterSurvey() {
    measure(before, 1, true, 0.02);
    measure(after, 2, true, 0.02);
  }

  Inversion series() const {
    Survey survey = before.survey;
    survey.parts = {"before", "after"};
    for (Reading reading : after.survey.readings) {
      reading.part = 1;
      survey.readings.push_back(reading);
    }
    return invert(Problem::of_time_steps(survey));
  }

  ExactLine before = line_over(contact, Array::dipole_dipole, 24, 12);
  ExactLine after = before;
};

TEST_F(LaterSurvey, CountsTheNoiseOfBothAndShrugsOffABadReading) {
  after.survey.readings[70].resistance *= 3;
  const Inversion inversion = series();
  EXPECT_NEAR(median_error(inversion), 0.02 * std::sqrt(2), 1e-6);
  EXPECT_EQ(inversion.data.flaws[70], Flaw::outlier);
  EXPECT_LT(inversion.model.fields.at("ratio").array().log().abs().maxCoeff(), 0.05);
  EXPECT_EQ(inversion.verdict.grade, Grade::good);
}

TEST_F(LaterSurvey, ShowsAUniformChangeBelowTheErrors) {
  for (Reading& reading : after.survey.readings) {
    reading.resistance *= 0.975;
  }
  EXPECT_LT((series().model.fields.at("ratio").array() - 0.975).abs().maxCoeff(), 0.008);
}

/// A fit that misses every reading by one error of 2%.
struct Verdicts : testing::Test {
  Grade grade() const { return verdict_of(fit, findings).grade; }

  std::shared_ptr<const Survey> survey =
      std::make_shared<Survey>(line_survey(Array::dipole_dipole, 40, 8));
  Index count = std::ssize(survey->readings);
  Prediction fit{
      survey,
      {Vector::Ones(count), Vector::Constant(count, 0.02), std::vector(count, Flaw::none)},
      Vector::Constant(count, 1.02)};
  FitFindings findings;
};

TEST_F(Verdicts, FollowThePercentagesWhateverTheErrors) {
  for (const auto& [miss, expected] :
       {std::pair(0.02, Grade::good), {0.06, Grade::doubtful}, {0.54, Grade::poor}}) {
    fit.predicted.setConstant(1 + miss);
    fit.data.errors.setConstant(miss);
    EXPECT_EQ(grade(), expected) << miss;
  }
  fit.predicted.setConstant(1.02);
  fit.predicted.head(10).setConstant(3);
  fit.data.errors.setConstant(2);
  EXPECT_THAT(verdict_of(fit, findings).reasons,
              testing::ElementsAre(HasSubstr("RMS misfit is 39%")));
}

TEST_F(Verdicts, CountLostReadingsButNotThoseThatTheUserLeftOut) {
  for (const auto& [stride, flaw, expected] : {std::tuple(50, Flaw::outlier, Grade::good),
                                               {10, Flaw::outlier, Grade::doubtful},
                                               {3, Flaw::outlier, Grade::poor},
                                               {3, Flaw::large_factor, Grade::good}}) {
    for (Index i = 0; i < count; ++i) {
      fit.data.flaws[i] = i % stride == 0 ? flaw : Flaw::none;
    }
    EXPECT_EQ(grade(), expected) << stride;
  }
}

TEST_F(Verdicts, ExcuseOneSuspectElectrodeIfTheOthersFillItsGap) {
  for (Index i = 0; i < count; ++i) {
    if (std::ranges::contains(survey->readings[i].electrodes.all(), 20)) {
      fit.data.flaws[i] = Flaw::outlier;
    }
  }
  findings.widest_gap = 1;
  EXPECT_EQ(grade(), Grade::good);
  findings.widest_gap = 8;
  EXPECT_THAT(verdict_of(fit, findings).reasons, Contains(HasSubstr("suspect electrode 21;")));
}

TEST_F(Verdicts, DoubtAnUnfinishedFitTooSmallErrorsAndUncheckedReadings) {
  findings = {.status = Status::budget};
  EXPECT_EQ(grade(), Grade::doubtful);
  findings = {.target_chi2 = 0.25};
  EXPECT_EQ(grade(), Grade::doubtful);
  findings = {.target_chi2 = 4, .has_given_weight = true};
  EXPECT_EQ(grade(), Grade::doubtful);
  findings = {.unchecked = {6}};
  EXPECT_THAT(verdict_of(fit, findings).reasons, Contains(HasSubstr("bear out: 7.")));
}

}  // namespace
}  // namespace ohmlens
