#include "exact_lines.h"
#include "support.h"

// Steps on the coarse model, on lines whose readings are analytic.

namespace ohmlens {
namespace {

struct CoarseFit : testing::Test {
  static Survey measured(ExactLine line) {
    line.survey = line_survey(Array::dipole_dipole, 28, 10);
    measure(line, 1, true);
    return line.survey;
  }

  static InversionOptions stepping(CoarseSteps steps) {
    InversionOptions options;
    options.method.coarse_steps = steps;
    return options;
  }

  const Survey survey = measured({.first = 200, .second = 20, .boundary = 3});
  const Problem problem = Problem::of_ground(survey);
  InversionOptions coarse = stepping(CoarseSteps::always);

  void expect_exact(const Inversion& result) const {
    EXPECT_TRUE(result.predicted.isApprox(problem.predict(result.parameters), 1e-9));
  }
};

TEST_F(CoarseFit, EndsOnExactPredictionsNearTheModelOfExactSteps) {
  const Inversion found = invert(problem, coarse);
  const Inversion expected = invert(problem, stepping(CoarseSteps::never));
  expect_exact(found);
  EXPECT_EQ(found.outcome.status, Status::converged);
  EXPECT_EQ(found.prior, expected.prior);
  const Eigen::ArrayXd ratios = found.model.conductivity.cwiseQuotient(expected.model.conductivity);
  EXPECT_LT(ratios.log().abs().mean(), 0.05);
  const std::vector<HistoryRow>& history = found.attempts[0].history;
  EXPECT_FALSE(history.front().iteration.chi2_is_exact);
  EXPECT_TRUE(history.back().iteration.chi2_is_exact);
}

TEST_F(CoarseFit, ThatRunsOutOfIterationsIsExactToo) {
  coarse.method.stopping.max_iterations = 1;
  const Inversion found = invert(problem, coarse);
  EXPECT_EQ(found.outcome.status, Status::budget);
  expect_exact(found);
}

TEST_F(CoarseFit, GoesOnFromEveryCheckpointToTheSameModel) {
  std::vector<Checkpoint> kept;
  const Inversion whole = invert(problem, coarse, {},
                                 {.keep = [&](const Checkpoint& point) { kept.push_back(point); }});
  ASSERT_GT(kept.size(), 3U);
  for (const Checkpoint& point : kept) {
    EXPECT_EQ(invert(problem, coarse, {}, {.from = point}).parameters, whole.parameters);
  }
}

TEST_F(CoarseFit, StallsOnlyAfterExactSteps) {
  Observations data = problem.data();
  data.errors /= 10;
  coarse.method.norm = Norm::l2;
  std::optional<DescentState> last;
  const Inversion found = invert(problem.with_data(data), coarse, {},
                                 {.keep = [&](const Checkpoint& point) { last = point.state; }});
  EXPECT_EQ(found.outcome.status, Status::stalled);
  EXPECT_TRUE(last.value().calibration.is_given_up);
  expect_exact(found);
}

}  // namespace
}  // namespace ohmlens
