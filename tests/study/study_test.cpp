#include <clocale>
#include <future>

#include "ohmlens/study/inspection.h"
#include "ohmlens/study/inversion.h"
#include "ohmlens/study/simulation.h"
#include "ohmlens/survey/io/merge.h"
#include "ohmlens/survey/io/recording_file.h"
#include "ohmlens/survey/plan.h"
#include "support.h"

namespace ohmlens {
namespace {

Survey synthetic_line(const std::string& layers, int n_lines = 1) {
  ProblemOptions truth;
  truth.model.layers = layers;
  truth.model.noise = 0.02;
  truth.mesh.cell_size = n_lines > 1 ? 2 : 1;
  truth.mesh.refinement = n_lines > 1 ? 0.5 : 1;
  const Plan plan{PlannedArray::dipole_dipole, n_lines > 1 ? 8 : 16, 1, n_lines};
  return simulate(planned_survey(plan), truth).noisy_survey.value_or(Survey());
}

TEST(Study, AResultOutlivesItsProblemAndFitsTheGround) {
  const Inversion result = invert(Problem::of_ground(synthetic_line("100:1.5, 20")));
  EXPECT_EQ(result.outcome.status, Status::converged);
  EXPECT_NEAR(result.chi2(), result.attempts.back().history.back().iteration.chi2, 1e-9);
  const Vector resistivity = result.model.resistivity();
  for (int cell = 0; cell < resistivity.size(); ++cell) {
    if (const Position centre = result.model.centre(cell); std::abs(centre.x() - 7.5) < 4) {
      EXPECT_TRUE(centre.z() < -0.5 || resistivity[cell] > 70) << centre.transpose();
      EXPECT_TRUE(centre.z() > -3 || resistivity[cell] < 35) << centre.transpose();
    }
  }
}

TEST(Study, InversionsAtOnceGiveWhatTheyGiveAlone) {
  ProblemOptions coarse;
  coarse.mesh.cell_size = 2;
  coarse.mesh.refinement = 0.5;
  ProblemOptions on_petsc = coarse;
  on_petsc.solver.kind = SolverKind::mumps;
  const std::vector<std::pair<Survey, ProblemOptions>> cases{
      {synthetic_line("100:1.5, 20"), {}},
      {synthetic_line("10:1, 200"), on_petsc},
      {synthetic_line("100:1, 30", 3), coarse}};
  const auto run = [&](std::size_t i) {
    return invert(Problem::of_ground(cases[i].first, cases[i].second));
  };
  std::vector<std::future<Inversion>> running;
  running.reserve(2 * cases.size());
  for (std::size_t i = 0; i < 2 * cases.size(); ++i) {  // twice, so that like meets like
    running.push_back(std::async(std::launch::async, run, i / 2));
  }
  std::vector<Inversion> together;
  std::ranges::transform(running, std::back_inserter(together), &std::future<Inversion>::get);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Inversion alone = run(i);
    for (const Inversion& result : std::span(together).subspan(2 * i, 2)) {
      EXPECT_EQ(result.model.conductivity, alone.model.conductivity) << i;
      EXPECT_EQ(result.cost.solves, alone.cost.solves) << i;
    }
  }
}

TEST(Study, OneProblemServesTwoThreadsAndEachCountsItsOwnSolves) {
  const Problem problem = Problem::of_ground(synthetic_line("100:1.5, 20"));
  auto other = std::async(std::launch::async, [&] { return invert(problem); });
  const Inversion one = invert(problem);
  const Inversion two = other.get();
  EXPECT_EQ(one.model.conductivity, two.model.conductivity);
  EXPECT_TRUE(problem.predict(one.parameters).isApprox(one.predicted, 1e-9));
  EXPECT_EQ(one.cost.solves, invert(problem).cost.solves);
  EXPECT_EQ(one.cost.solves, two.cost.solves);
}

TEST(Study, PrintsNothingAndLeavesTheLocaleAlone) {
  const std::string earlier = std::setlocale(LC_ALL, nullptr);
  ASSERT_NE(std::setlocale(LC_ALL, "C.UTF-8"), nullptr);
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  synthetic_line("100:1, 30", 3);  // by way of Gmsh
  invert(Problem::of_ground(synthetic_line("50")));
  EXPECT_EQ(testing::internal::GetCapturedStderr() + testing::internal::GetCapturedStdout(), "");
  EXPECT_STREQ(std::setlocale(LC_ALL, nullptr), "C.UTF-8");
  std::setlocale(LC_ALL, earlier.c_str());
}

TEST(Study, ASeriesStopsEvenIfItsStepsNeedNoIteration) {
  const Survey line = synthetic_line("100:1.5, 20");
  Context context;
  bool is_at_step = false;
  context.observer = [&](const Attempt& attempt) { is_at_step = attempt.time_step > 0; };
  context.should_stop = [&] { return is_at_step; };
  const Inversion stopped =
      invert(Problem::of_time_steps(merge({line, line, line, line}, true)), {}, context);
  EXPECT_EQ(stopped.outcome.status, Status::interrupted);
  EXPECT_EQ(stopped.steps.size(), 2);
}

TEST(Study, AStoppedInversionResumesToTheSameModel) {
  const Problem problem = Problem::of_ground(synthetic_line("100:1.5, 5"));
  Context context;
  std::size_t n_rows = 0;
  context.observer = [&](const Attempt& attempt) { n_rows = attempt.history.size(); };
  context.should_stop = [&] { return n_rows == 2; };
  Checkpoint last;
  const Inversion stopped =
      invert(problem, {}, context, {.keep = [&](const Checkpoint& reached) { last = reached; }});
  EXPECT_EQ(stopped.outcome.status, Status::interrupted);
  EXPECT_EQ(stopped.iterations, 1);

  const Inversion resumed = invert(problem, {}, {}, {last});
  const Inversion whole = invert(problem);
  EXPECT_EQ(resumed.model.conductivity, whole.model.conductivity);
  EXPECT_EQ(resumed.attempts[0].history.size(), whole.attempts[0].history.size());
}

TEST(Study, AProblemPredictsAndLinearizes) {
  const Problem problem = Problem::of_ground(synthetic_line("50"));
  const Vector uniform = Vector::Constant(problem.layout().size(), 1.0 / 50);
  const Vector predicted = problem.predict(uniform);
  EXPECT_NEAR(problem.data().chi2(predicted), 1, 0.4);

  Linearized linear = problem.linearize(uniform);
  EXPECT_TRUE(linear.readings().isApprox(predicted, 1e-10));
  EXPECT_TRUE(linear.times(uniform).isApprox(-predicted, 1e-6)) << "R is of degree -1 in sigma";
  EXPECT_TRUE((linear.jacobian() * uniform).isApprox(-predicted, 1e-5));
  EXPECT_NEAR(linear.transpose_times(predicted).dot(uniform) / predicted.squaredNorm(), -1, 1e-6);

  Observations halved = problem.data();
  halved.values = predicted / 2;
  halved.errors /= 2;
  const Model model = invert(problem.with_data(halved)).model;
  EXPECT_NEAR(model.resistivity().mean(), 25, 1.5);
}

TEST(Study, RefusesOptionsAndValuesOutOfRange) {
  ProblemOptions options;
  options.mesh.cell_size = 0;
  const Survey survey = synthetic_line("50");
  EXPECT_THAT([&] { Problem::of_ground(survey, options); }, is_refused_with("Mesh/Cell size"));
  EXPECT_THAT([&] { Problem::of_ground({}); }, is_refused_with("no readings"));
  const Problem problem = Problem::of_ground(survey);
  EXPECT_THAT([&] { invert(problem, {.method = {.name = "newtn"}}); },
              is_refused_with("unknown method"));
  EXPECT_THAT([&] { problem.predict(Vector::Ones(3)); }, is_refused_with("conductivities"));
}

TEST(Study, RefusesASurveyThatContradictsItself) {
  const std::vector<std::pair<std::function<void(Survey&)>, std::string>> slips{
      {[](Survey& s) { s.readings[2].electrodes.n = 8; }, "readings[2] names electrode 8"},
      {[](Survey& s) { s.readings[0].electrodes.a = -7; }, "names electrode -7"},
      {[](Survey& s) { s.electrodes.clear(); }, "the 0 electrodes"},
      {[](Survey& s) { s.electrodes[3].x() = missing; }, "electrodes[3] is not a finite"},
      {[](Survey& s) { s.topography = {{0, 0, infinity}}; }, "topography[0]"},
      {[](Survey& s) { s.buried = {true}; }, "buried must have 8 entries"},
      {[](Survey& s) { s.readings[1].part = 9; }, "of part 9"},
      {[](Survey& s) { s.readings.clear(); }, "no readings"}};
  for (const auto& [slip, cause] : slips) {
    Survey survey = planned_survey({PlannedArray::wenner, 8});
    slip(survey);
    EXPECT_THAT([&] { Problem::of_ground(survey); }, is_refused_with(cause));
    EXPECT_THAT([&] { simulate(survey, {}); }, is_refused_with(cause));
    EXPECT_THAT([&] { inspect(survey); }, is_refused_with(cause));
  }
}

TEST(Study, RefusesARecordingThatContradictsItself) {
  Recording recording = load_recording(
      "", {.currents = {"adjacent"}, .measurements = {"adjacent"}, .n_electrodes = 8});
  EXPECT_THAT([&] { inspect(recording); }, is_refused_with("no voltages"));
  EXPECT_THAT([&] { Problem::of_tank(recording, recording, {}); }, is_refused_with("no voltages"));
  recording.frames = Matrix::Ones(5, 1);
  EXPECT_THAT([&] { Problem::of_tank(recording, {}, {}); },
              is_refused_with("must have 64 entries"));
  EXPECT_THAT([&] { Problem::of_tank({}, {}, {}); }, is_refused_with("no readings"));
}

TEST(Study, RefusesVectorsThatDoNotFitTheProblem) {
  const Problem problem = Problem::of_ground(synthetic_line("50"));
  Linearized linear = problem.linearize(problem.reference_conductivity());
  const Vector two = Vector::Ones(2);
  EXPECT_THAT([&] { linear.times(two); }, is_refused_with("each parameter, not 2"));
  EXPECT_THAT([&] { linear.transpose_times(two); }, is_refused_with("each reading, not 2"));
  EXPECT_THAT([&] { problem.model(two); }, is_refused_with("each parameter, not 2"));
  EXPECT_THAT([&] { problem.data().chi2(two); }, is_refused_with("each reading, not 2"));
  Observations data = problem.data();
  data.errors[4] = 0;
  EXPECT_THAT([&] { problem.with_data(data); }, is_refused_with("reading 4 needs"));
  data.flaws[4] = Flaw::no_value;
  EXPECT_EQ(problem.with_data(data).data().n_used(), data.values.size() - 1);
}

}  // namespace
}  // namespace ohmlens
