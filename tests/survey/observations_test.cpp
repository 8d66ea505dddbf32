#include "ohmlens/survey/quality/observations.h"

#include <algorithm>
#include <format>
#include <numbers>

#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/quality/findings.h"
#include "support.h"

namespace ohmlens {
namespace {

using std::numbers::pi;
using testing::ElementsAre;

Survey survey_with(const std::string& columns, const std::string& rows) {
  return parse_survey("f.ohm", std::format("5\n0 0\n1 0\n2 0\n3 0\n4 0\n{}\n# a b m n {}\n{}",
                                           std::ranges::count(rows, '\n'), columns, rows));
}

Observations observe(const Survey& survey, double relative_error = 0) {
  return observations_of(survey, flat_geometric_factors(survey), {relative_error});
}

TEST(GeometricFactor, MatchesTheStandardArrays) {
  const auto positions = line_survey(Array::wenner, 6, 1).electrodes;
  EXPECT_NEAR(flat_geometric_factor({0, 3, 1, 2}, positions), 2 * pi * 2, 1e-10);
  EXPECT_NEAR(flat_geometric_factor({0, 1, 3, 4}, positions), -pi * 2 * 2 * 3 * 4, 1e-10);
  EXPECT_NEAR(flat_geometric_factor({0, remote, 2, 3}, positions), 2 * pi * 2 * 2 * 3, 1e-10);
  EXPECT_NEAR(flat_geometric_factor({0, remote, 2, remote}, positions), 2 * pi * 4, 1e-10);
  EXPECT_EQ(flat_geometric_factor({1, remote, 0, 2}, positions), infinity);
}

TEST(Observations, ApparentResistivityGoesBackToASignedResistance) {
  EXPECT_DOUBLE_EQ(observe(survey_with("rhoa", "1 2 3 4 60\n")).values[0], -10 / pi);
  EXPECT_DOUBLE_EQ(observe(survey_with("rhoa k", "1 2 3 4 60 -20\n")).values[0], -3);
}

TEST(Observations, ErrorsComeFromTheSettingTheFileOrTheDefault) {
  const Survey survey =
      survey_with("r i err", "1 4 2 3 10 0 0.05\n1 4 2 3 10 0 0\n1 2 3 4 -10 0.01 0\n");
  EXPECT_TRUE(observe(survey).errors.isApprox(Eigen::Vector3d(0.5, 0.3, 0.31)));
  EXPECT_TRUE(observe(survey, 0.1).errors.isApprox(Vector::Ones(3)));
}

TEST(Observations, BadReadingsAreSetAsideWithTheirReasons) {
  const Survey survey =
      survey_with("r valid",
                  "1 4 2 3 5 1\n1 2 3 4 -5 1\n1 1 3 4 5 1\n1 2 2 4 5 1\n1 4 2 3 5 0\n1 4 2 3 0 1\n"
                  "1 4 2 3 nan 1\n1 4 2 3 -5 1\n1 3 2 4 -5 1\n");
  const Observations data = observe(survey);
  using enum Flaw;
  EXPECT_THAT(data.flaws, ElementsAre(none, none, not_measurable, not_measurable, marked_invalid,
                                      no_value, no_value, wrong_sign, none));
  EXPECT_THAT(set_aside_notes(data, survey),
              testing::Contains(testing::HasSubstr("2 of 9 readings, the first on line 11")));
  EXPECT_NEAR(data.chi2(1.06 * data.values), 4, 1e-10);
}

TEST(Observations, LostOrReversedSignsAreRestored) {
  for (const char* rows : {"1 2 3 4 5\n1 4 2 3 7\n", "1 2 3 4 5\n1 4 2 3 -7\n"}) {
    const Observations data = observe(survey_with("r", rows));
    EXPECT_EQ(data.values, Eigen::Vector2d(-5, 7));
    EXPECT_EQ(data.n_used(), 2);
  }
}

TEST(Observations, OneNegativeValueDoesNotHideThatTheRestAreMagnitudes) {
  const Observations data =
      observe(survey_with("r", "1 2 3 4 5\n2 3 4 5 5\n1 4 2 3 7\n2 5 3 4 -7\n"));
  EXPECT_EQ(data.values, Eigen::Vector4d(-5, -5, 7, -7));
  EXPECT_EQ(data.n_used(), 3);
}

TEST(Observations, TerrainMayReverseASign) {
  const Survey survey = survey_with("r", "1 2 3 4 -5\n2 3 4 5 0.1\n1 4 2 3 7\n");
  EXPECT_EQ(observations_of(survey, Eigen::Vector3d(-19, 900, 6)).n_used(), 3);
}

TEST(Observations, TheUnitThatTheFileSupportsIsTaken) {
  EXPECT_DOUBLE_EQ(survey_with("r err", "1 4 2 3 5 3\n").readings[0].relative_error, 0.03);
  EXPECT_DOUBLE_EQ(survey_with("rhoa u i", "1 4 2 3 62.8 1000 0.1\n").readings[0].resistance, 10);
}

}  // namespace
}  // namespace ohmlens
