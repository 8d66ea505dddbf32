#include <format>

#include "ohmlens/base/text.h"
#include "ohmlens/output/files/result_folder.h"
#include "ohmlens/survey/io/formats/writers.h"
#include "program.h"

namespace ohmlens {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

/// Short lines a.ohm, b.ohm and c.ohm, over ground that changes from one to the next.
struct Folders : Program {
  Folders() {
    for (const auto& [name, change] : {std::pair("a", 0.0), {"b", 0.3}, {"c", 0.6}}) {
      Survey survey = line_survey(Array::wenner, 10, 3);
      for (Reading& reading : survey.readings) {
        const auto [a, b, m, n] = reading.electrodes;
        reading.apparent_resistivity = 100 * std::exp(-0.04 * (b - a) + change * (a + b) / 18);
      }
      write(std::format("{}.ohm", name), format_unified(survey));
    }
  }

  /// In which $ohmlens is the program.
  int in_script(const std::string& script) const {
    write("script.sh", "ohmlens=$1\n" + script);
    return ohmlens("", "bash script.sh");
  }

  const std::string series = "invert b.ohm c.ohm b.ohm --reference a.ohm ";
};

TEST_F(Folders, HaveOneOwner) {
  {
    const ResultFolder held(folder / "out", false, false);
    EXPECT_EQ(ohmlens("invert a.ohm -o out --overwrite"), 2);
    EXPECT_THAT(errors(), HasSubstr("another run"));
  }
  EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST_F(Folders, AFailedOverwriteLeavesTheResultWithItsCheckpoint) {
  ASSERT_EQ(ohmlens("invert b.ohm -o out --set 'Inversion/Max iterations=1'"), 0);
  const std::string model = read("out/model.csv");
  EXPECT_EQ(ohmlens("invert c.ohm -o out --overwrite", "prlimit --fsize=30000"), 1);
  EXPECT_EQ(read("out/model.csv"), model);
  ASSERT_EQ(ohmlens("invert b.ohm -o out --resume"), 0) << errors();
  EXPECT_THAT(errors(), HasSubstr("Resumed after iteration 1."));
}

TEST_F(Folders, AReplacementThatWasCutOffIsFinished) {
  ASSERT_EQ(ohmlens(series + "-o out"), 0) << errors();
  ASSERT_EQ(ohmlens("invert c.ohm -o new"), 0);
  const std::string model = read("new/model.csv");
  fs::rename(folder / "new", folder / "out/.complete");
  write("out/.complete/.outdated",
        joined(summary("out")["files"].get<std::vector<std::string>>(), std::string(1, '\0')));
  fs::remove(folder / "out/summary.json");
  fs::remove(folder / "out/step.1.vtu");
  write("out/.partial-7/fit.png", "of a killed run");
  ASSERT_EQ(ohmlens("invert c.ohm -o out --resume"), 0) << errors();
  EXPECT_EQ(read("out/model.csv"), model);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "out"), {}),
            summary("out")["files"].size() + 2);
}

TEST_F(Folders, ResumingNeverReplacesFinishedWork) {
  ASSERT_EQ(ohmlens(series + "-o out"), 0) << errors();
  const std::string finished = read("out/summary.json");
  EXPECT_EQ(ohmlens(series + "-o out --resume"), 0);
  EXPECT_THAT(output(), HasSubstr("nothing is replaced"));
  EXPECT_EQ(ohmlens("invert c.ohm --reference a.ohm -o out --resume"), 2);
  EXPECT_EQ(ohmlens(series + "-o out --resume --set Output/Report=false"), 2);
  EXPECT_THAT(errors(), HasSubstr("--overwrite"));
  EXPECT_EQ(read("out/summary.json"), finished);
}

TEST_F(Folders, ASeriesKeepsItsFinishedStepsThroughSigterm) {
  std::string steps;
  for (int pair = 0; pair < 20; ++pair) {
    steps += "b.ohm c.ohm ";
  }
  const std::string command = "invert " + steps + "--reference a.ohm --set Output/Report=false ";
  ASSERT_EQ(ohmlens(command + "-o whole"), 0) << errors();
  ASSERT_EQ(
      in_script("mkfifo log; $ohmlens " + command +
                "-o out 2>log & run=$!\n"
                "{ grep -q '^Step 3,'; kill $run; kill $run; cat >/dev/null; } <log; wait $run"),
      0);
  ASSERT_EQ(summary("out")["status"], "interrupted");
  write("out/checkpoint.json", read("out/checkpoint.json") + R"({"cut":)");
  ASSERT_EQ(ohmlens(command + "-o out --resume"), 0) << errors();
  EXPECT_THAT(errors(), HasSubstr("Resumed after time step"));
  EXPECT_THAT(errors(), Not(HasSubstr("Step 2,")));
  for (const char* name : {"/model.csv", "/step.2.vtu", "/predicted.1.csv"}) {
    EXPECT_EQ(read(std::string("out") + name), read(std::string("whole") + name)) << name;
  }
}

TEST_F(Folders, ASeriesThatCouldNotBeWrittenNeedsNoFitAgain) {
  ASSERT_EQ(ohmlens(series + "-o whole"), 0);
  fs::create_directories(folder / "out/step.3.vtu");  // in the way
  EXPECT_EQ(ohmlens(series + "-o out"), 2);
  fs::remove(folder / "out/step.3.vtu");
  ASSERT_EQ(ohmlens(series + "-o out --resume"), 0) << errors();
  EXPECT_THAT(errors(), Not(HasSubstr("iteration")));
  EXPECT_EQ(read("out/model.csv"), read("whole/model.csv"));
}

TEST_F(Folders, AClosedOrFullLogLosesNothing) {
  EXPECT_EQ(in_script("set -o pipefail; $ohmlens invert a.ohm -o closed 2>&1 | head -1"), 0);
  EXPECT_EQ(in_script("$ohmlens invert a.ohm -o full >/dev/full 2>&1"), 0);
  EXPECT_EQ(summary("closed")["chi2"], summary("full")["chi2"]);
}

TEST_F(Folders, AResultRepeatsWhereverItIsMoved) {
  const std::string terrain = " {2}, #1 \"50%23\"\\\tx ";
  write("site/" + terrain, "0 10\n20 14\n");
  write("site/a.ohm", read("a.ohm"));
  ASSERT_EQ(ohmlens("invert site/a.ohm -o site/out --topography 'site/" + terrain + "'"), 0)
      << errors();
  const std::string model = read("site/out/model.csv");
  ASSERT_EQ(in_script("sha256sum a.ohm"), 0);
  EXPECT_EQ(summary("site/out")["inputs"][0]["sha256"], output().substr(0, 64));
  fs::rename(folder / "site/out", folder / "alone");
  ASSERT_EQ(ohmlens("run alone/parameters.prm -o first --set 'Output/Report=false'"), 0)
      << errors();
  fs::rename(folder / "alone", folder / "site/out");
  fs::rename(folder / "site", folder / "moved");
  ASSERT_EQ(ohmlens("run moved/out/parameters.prm -o second"), 0) << errors();
  EXPECT_EQ(read("first/model.csv"), model);
  EXPECT_EQ(read("second/model.csv"), model);
  write("moved/a.ohm", read("b.ohm"));
  ASSERT_EQ(ohmlens("run moved/out/parameters.prm -o third"), 0);
  EXPECT_THAT(errors(), HasSubstr("is not the file that the result was made from"));
}

TEST_F(Folders, UnderAnyAddressLimitARunFinishesOrRefuses) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer maps terabytes";
#endif
  for (const int megabytes : {150, 400, 700, 900, 3000}) {
    // The limit on processor time ends a run that spins.
    const int status = ohmlens("invert a.ohm --overwrite",
                               std::format("prlimit --cpu=60 --as={}000000", megabytes));
    EXPECT_THAT(status, testing::AnyOf(0, 2)) << megabytes << errors();
    EXPECT_TRUE(status == 0 || (errors().contains("ulimit") && megabytes < 3000)) << errors();
  }
}

TEST_F(Folders, PetscsEnvironmentChangesNothing) {
  const std::string command = "simulate a.ohm --set Model/Layers=100 --set Solver/Kind=mumps";
  ASSERT_EQ(ohmlens(command, "PETSC_OPTIONS='-pc_type jacobi -ohmlens_pc_type jacobi'"), 0)
      << errors();
  EXPECT_THAT(table("a-result/apparent.csv")["predicted"],
              testing::Each(testing::DoubleNear(100, 0.5)));
}

TEST_F(Folders, ASettingThatARunCannotUseIsAnErrorOrInAFileANote) {
  for (const auto& [arguments, place] :
       {std::pair("invert a.ohm --set 'Data/Error floor=0.1'", "to tanks"),
        {"fit a.ohm --reference b.ohm", "time steps"},
        {"convert a.ohm out.ohm --method arc", "to invert"},
        {"info a.ohm -o out", "to invert, simulate and fit"}}) {
    EXPECT_EQ(ohmlens(arguments), 2) << arguments;
    EXPECT_THAT(errors(), HasSubstr(place));
  }
  write("p.prm", "subsection Data\nset Error floor = 0.1\nend\n");
  ASSERT_EQ(ohmlens("invert a.ohm -p p.prm"), 0);
  EXPECT_THAT(errors(), HasSubstr("does not use the parameter file's Data/Error floor"));
}

}  // namespace
}  // namespace ohmlens
