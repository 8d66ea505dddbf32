#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <format>
#include <thread>

#include "ohmlens/output/files/vtu.h"
#include "ohmlens/survey/io/formats/writers.h"
#include "ohmlens/survey/io/load.h"
#include "program.h"

namespace ohmlens {
namespace {

using testing::HasSubstr;

struct LongRuns : Program {
  /// A small 3D survey over a block, with a coarse mesh.
  void write_volume() {
    write("plan.ohm", format_unified(grid_survey(Array::dipole_dipole, 3, 8, 4)));
    write("coarse.prm", "subsection Mesh\nset Cell size = 1.5\nset Refinement = 0.3\nend\n");
    ASSERT_EQ(
        ohmlens("simulate plan.ohm -p coarse.prm --set Model/Noise=0.02 --set "
                "'Model/Conductivity=if(abs(x-6)<2 && abs(y-3)<2 && z<-1 && z>-4, 0.1, 0.01)'"),
        0)
        << errors();
  }

  /// A short line with three bad readings, so that the fit goes through all its phases.
  void write_spoiled_line() {
    write("plan.ohm", format_unified(line_survey(Array::dipole_dipole, 16, 6)));
    ASSERT_EQ(ohmlens("simulate plan.ohm --set Model/Noise=0.02 --set 'Model/Layers=100:2, 20'"),
              0);
    Survey survey = load_survey(folder / "plan-result/simulated.ohm");
    for (const int i : {17, 30, 44}) {
      survey.readings[i].resistance *= 8;
    }
    write("line.ohm", format_unified(survey));
  }

  void expect_same_model(const std::string& result, const std::string& other, double tolerance) {
    const std::vector<double> first = table(result + "/model.csv")["resistivity"];
    const std::vector<double> second = table(other + "/model.csv")["resistivity"];
    ASSERT_EQ(first.size(), second.size());
    double worst = 0;
    for (std::size_t i = 0; i < first.size(); ++i) {
      worst = std::max(worst, std::abs(std::log(first[i] / second[i])));
    }
    EXPECT_LE(worst, tolerance) << other;
    EXPECT_EQ(summary(result)["iterations"], summary(other)["iterations"]);
  }

  /// The iteration after which the checkpoint was saved: -1 for none yet, and -2 without the file.
  int saved_iteration(const std::string& result) const {
    const auto checkpoint =
        nlohmann::json::parse(read(result + "/checkpoint.json"), nullptr, false);
    return checkpoint.is_discarded()          ? -2
           : checkpoint.at("state").is_null() ? -1
                                              : checkpoint["state"].at("iterations").get<int>();
  }

  /// Inverts line.ohm into `out`, and kills the run once it has saved an iteration. It cannot get
  /// further meanwhile, since its progress goes to a pipe that has room for only so many bytes.
  /// Returns the status of waitpid.
  int kill_after(int iteration, std::size_t room) const {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
    const std::string filling(fcntl(ends[1], F_GETPIPE_SZ) - room, ' ');
    EXPECT_EQ(::write(ends[1], filling.data(), filling.size()), std::ssize(filling));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    const std::array<const char*, 6> words{OHMLENS_PROGRAM, "invert", "line.ohm", "-o", "out"};
    pid_t run = 0;
    int status = 0;
    if (posix_spawn(&run, words[0], &actions, nullptr, const_cast<char* const*>(words.data()),
                    environ) == 0) {
      // The deadline only keeps a broken program from hanging the test.
      for (int polls = 0; polls < 6000 && saved_iteration("out") < iteration; ++polls) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
      }
      kill(run, SIGKILL);
      waitpid(run, &status, 0);
    }
    posix_spawn_file_actions_destroy(&actions);
    std::ranges::for_each(ends, close);
    return status;
  }

  const std::string volume = "invert plan-result/simulated.ohm -p coarse.prm ";
  const std::string launcher =
      "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca pml ob1 -n ";
  const std::string two_ranks = launcher + "2";
};

TEST_F(LongRuns, TwoRanksAgreeWithOneInBothModes) {
  write_volume();
  ASSERT_EQ(ohmlens(volume + "-o one"), 0) << errors();
  EXPECT_EQ(summary("one")["status"], "converged");
  // Each model costs one factorization, and one solve for each of the 24 electrodes.
  const int n_models = summary("one")["factorizations"];
  EXPECT_GT(n_models, summary("one")["iterations"]);
  EXPECT_EQ(summary("one")["pde_solves"], 24 * n_models);
  for (const std::string kind : {"direct", "mumps", "hypre"}) {
    ASSERT_EQ(ohmlens(std::format("{0} -o {1} --set Solver/Kind={1}", volume, kind), two_ranks), 0)
        << errors();
    EXPECT_THAT(errors(), HasSubstr("on 2 ranks"));
    EXPECT_EQ(summary(kind)["pde_solves"], 24 * n_models) << kind;
    EXPECT_EQ(summary(kind)["factorizations"], n_models) << kind;
    expect_same_model("one", kind, 1e-4);
  }
  std::vector<double> pieces;
  for (const std::string name : {"model.0.vtu", "model.1.vtu"}) {
    EXPECT_THAT(read("mumps/model.pvtu"), HasSubstr(std::format("<Piece Source=\"{}\"/>", name)));
    const Vector values = read_vtu(folder / "mumps" / name).values("resistivity");
    pieces.insert(pieces.end(), values.begin(), values.end());
  }
  EXPECT_THAT(pieces, testing::Pointwise(testing::DoubleNear(1e-4),
                                         table("mumps/model.csv")["resistivity"]));
}

TEST_F(LongRuns, FourRanksTakeTheSameCoarseSteps) {
  write_volume();
  const std::string command = volume + "--set 'Inversion/Coarse steps=always' -o ";
  ASSERT_EQ(ohmlens(command + "one"), 0) << errors();
  ASSERT_EQ(ohmlens(command + "four", launcher + "4"), 0) << errors();
  EXPECT_THAT(errors(), HasSubstr("~"));
  expect_same_model("one", "four", 1e-4);
}

// Contacts that a cut runs through, a body that is grounded on one rank, and a mesh of boxes whose
// fields are sketched or give adjoints.
TEST_F(LongRuns, ThreeRanksDivideATankAndAReferenceCase) {
  write("tank.prm",
        "subsection Tank\nset Radius = 0.1\nset Electrodes = 12\nend\n"
        "subsection Patterns\nset Currents = adjacent\nset Measurements = adjacent\nend\n");
  ASSERT_EQ(ohmlens("simulate -p tank.prm -o tank --set 'Model/Conductivity=0.2+x'"), 0)
      << errors();
  // Long runs of plain CG would magnify the differences in rounding.
  const std::string few_steps =
      " --method subsampled-gauss-newton --set 'Sampling/CG iterations=3' --set 'Inversion/Max "
      "iterations=4'";
  const std::string square = "run " + quoted(source_file("experiments/roosta_2d.prm"));
  for (const std::string& command :
       {std::string("invert tank/simulated.txt -p tank.prm"), square, square + few_steps}) {
    ASSERT_EQ(ohmlens(command + " --overwrite -o one"), 0) << errors();
    ASSERT_EQ(ohmlens(command + " --overwrite -o three", launcher + "3"), 0) << errors();
    expect_same_model("one", "three", 1e-4);
    EXPECT_EQ(summary("three")["pde_solves"], summary("one")["pde_solves"]);
  }
}

TEST_F(LongRuns, RanksDivideAProfileAndReportAFaultOnce) {
  write_spoiled_line();
  ASSERT_EQ(ohmlens("invert plan-result/simulated.ohm -o one"), 0);
  ASSERT_EQ(ohmlens("invert plan-result/simulated.ohm -o two", two_ranks), 0) << errors();
  expect_same_model("one", "two", 1e-4);
  for (const char* count : {"pde_solves", "factorizations"}) {  // no rank repeats another's work
    EXPECT_EQ(summary("two")[count], summary("one")[count]) << count;
  }
  EXPECT_EQ(summary("two")["pde_solves"], 16 * summary("two")["factorizations"].get<int>());
  EXPECT_EQ(ohmlens("invert absent.ohm", two_ranks), 2);
  EXPECT_EQ(errors().find("cannot open"), errors().rfind("cannot open"));
}

TEST_F(LongRuns, ResumeFromEveryStepGivesTheSameModel) {
  write_spoiled_line();
  ASSERT_EQ(ohmlens("invert line.ohm -o whole"), 0);
  ASSERT_EQ(summary("whole")["set_aside"]["outlier"], 3);
  for (int steps = 0; steps <= summary("whole")["iterations"]; ++steps) {
    ASSERT_EQ(ohmlens(std::format(
                  "invert line.ohm -o parts --resume --set 'Inversion/Max iterations={}'", steps)),
              0)
        << errors();
  }
  expect_same_model("whole", "parts", 0);
  EXPECT_EQ(table("parts/history.csv")["chi2"], table("whole/history.csv")["chi2"]);
  EXPECT_EQ(ohmlens("invert line.ohm -o parts --resume --set 'Data/Relative error=0.1'"), 2);
  EXPECT_THAT(errors(), HasSubstr("other data"));
  EXPECT_EQ(ohmlens("invert line.ohm -o parts --resume --set Sampling/Sources=all"), 2);
  EXPECT_EQ(ohmlens("simulate line.ohm -o parts --resume --set Model/Layers=5"), 2);
  expect_same_model("whole", "parts", 0);
}

TEST_F(LongRuns, ARunThatIsKilledMidwayResumesToTheSameModel) {
  write_spoiled_line();
  ASSERT_EQ(ohmlens("invert line.ohm -o out"), 0);
  const std::string progress = errors();
  std::filesystem::rename(folder / "out", folder / "whole");
  ASSERT_GT(summary("whole")["iterations"], 2);
  for (int last = -1; last < summary("whole")["iterations"]; ++last) {
    const std::size_t next_row = progress.find(std::format("\n{:9} ", last + 1));
    ASSERT_NE(next_row, std::string::npos) << progress;
    const int status = kill_after(last, next_row + 1);
    ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    ASSERT_EQ(saved_iteration("out"), last);
    ASSERT_FALSE(std::filesystem::exists(folder / "out/summary.json"));

    ASSERT_EQ(ohmlens("invert line.ohm -o out --resume"), 0) << errors();
    EXPECT_THAT(errors(), HasSubstr(last < 0 ? "starts from the beginning"
                                             : std::format("Resumed after iteration {}.", last)));
    expect_same_model("whole", "out", 0);
    std::filesystem::remove_all(folder / "out");
  }
}

TEST_F(LongRuns, TooLittleMemoryIsRefusedAtOnceWithAdvice) {
  write_volume();
  EXPECT_EQ(ohmlens(volume + "--set 'Solver/Max memory=0.1'"), 2);
  EXPECT_THAT(errors(), HasSubstr("raise Mesh/Cell size"));
  EXPECT_FALSE(std::filesystem::exists(folder / "simulated-result"));
}

}  // namespace
}  // namespace ohmlens
