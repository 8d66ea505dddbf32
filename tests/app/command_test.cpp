#include "ohmlens/output/files/vtu.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/io/formats/writers.h"
#include "ohmlens/survey/io/load.h"
#include "program.h"

namespace ohmlens {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

struct Commands : Program {
  Commands() { write("plan.ohm", format_unified(line_survey(Array::dipole_dipole, 12, 4))); }
  const std::string hillside = quoted(source_file("experiments/hillside.ohm"));
};

TEST_F(Commands, InvertWritesConsistentFiles) {
  ASSERT_EQ(ohmlens("invert " + hillside), 0) << errors();
  const auto result = summary("hillside-result");
  EXPECT_EQ(result["status"], "converged");
  for (const char* key : {"pde_solves", "factorizations", "wall_seconds", "seed", "version"}) {
    EXPECT_TRUE(result.contains(key)) << key;
  }
  EXPECT_THAT(read("hillside-result/predicted.csv"),
              StartsWith("a,b,m,n,observed,predicted,error,used\n2,1,3,4,"));
  EXPECT_THAT(read("hillside-result/model.csv"),
              StartsWith("x,y,z,size,resistivity,coverage,lower,upper,untrained\n"));
  EXPECT_THAT(read("hillside-result/model.png"), StartsWith("\x89PNG"));
  EXPECT_EQ(table("hillside-result/history.csv")["chi2"].size(),
            result["iterations"].get<std::size_t>() + 1);

  Table readings = table("hillside-result/predicted.csv");
  ASSERT_EQ(readings["used"].size(), result["readings"]);
  double sum = 0;
  for (std::size_t i = 0; i < readings["used"].size(); ++i) {
    sum += std::pow((readings["predicted"][i] - readings["observed"][i]) / readings["error"][i], 2);
  }
  EXPECT_NEAR(sum / result["readings_used"].get<double>(), result["chi2"], 1e-5);

  Table cells = table("hillside-result/model.csv");
  const Grid grid = read_vtu(folder / "hillside-result/model.vtu");
  ASSERT_EQ(grid.mesh.n_cells(), result["parameters"]);
  ASSERT_EQ(cells["x"].size(), result["parameters"]);
  EXPECT_NEAR(grid.mesh.bounds().second.z(), 105.4, 0.2);
  const auto value = [&](const char* name) { return grid.values(name)[99]; };
  EXPECT_NEAR(value("resistivity") / cells["resistivity"][99], 1, 1e-8);
  EXPECT_NEAR(value("conductivity") * cells["resistivity"][99], 1, 1e-8);
  EXPECT_NEAR(value("coverage") / cells["coverage"][99], 1, 1e-8);
  const auto lowest = std::ranges::min_element(cells["resistivity"]) - cells["resistivity"].begin();
  EXPECT_LT(std::hypot(cells["x"][lowest] - 27, cells["z"][lowest] - 97.5), 4) << "the clay lens";
}

TEST_F(Commands, TheBundledSurveyIsWhatItsParameterFileSimulates) {
  ASSERT_EQ(ohmlens("run " + quoted(source_file("experiments/hillside.prm"))), 0) << errors();
  const Survey again = load_survey(folder / "hillside-result/simulated.ohm");
  const Survey bundled = load_survey(source_file("experiments/hillside.ohm"));
  ASSERT_EQ(again.readings.size(), bundled.readings.size());
  for (std::size_t i = 0; i < again.readings.size(); ++i) {
    ASSERT_NEAR(again.readings[i].resistance / bundled.readings[i].resistance, 1, 3e-3);
  }
}

TEST_F(Commands, SimulateNeedsOnlyElectrodesAndItsOutputInverts) {
  ASSERT_EQ(ohmlens("simulate plan.ohm --set Model/Layers=70 -o out"), 0) << errors();
  EXPECT_THAT(table("out/apparent.csv")["predicted"], testing::Each(testing::DoubleNear(70, 0.07)));
  ASSERT_EQ(ohmlens("invert out/simulated.ohm -o out --overwrite"), 0) << errors();
  EXPECT_THAT(table("out/model.csv")["resistivity"], testing::Each(testing::DoubleNear(70, 0.07)));
  EXPECT_TRUE(std::filesystem::exists(folder / "out/simulated.ohm"));
}

TEST_F(Commands, TheSavedParametersRepeatARun) {
  std::filesystem::rename(folder / "plan.ohm", folder / "line #1.ohm");
  write("settings/a.prm",
        "set Seed = 3\r\nsubsection Model\r\n set Layers = 100:3, 10\r\n set Noise = 0.3\r\nend\r\n"
        "subsection Output\r\n set Directory = ../first\r\nend");
  ASSERT_EQ(
      ohmlens("invert --set Model/Noise=0.0123456789 'line #1.ohm' -p settings/a.prm --quiet"), 0)
      << errors();
  EXPECT_EQ(errors() + output(), "");
  EXPECT_EQ(summary("first")["seed"], 3);
  EXPECT_LT(summary("first")["model_error"], 1);
  ASSERT_EQ(ohmlens("run first/parameters.prm --threads 1"), 0) << errors();
  EXPECT_EQ(read("first-again/model.csv"), read("first/model.csv"));
}

TEST_F(Commands, AHandfulOfReadingsIsFittedRatherThanTakenForNoise) {
  write("few.ohm", format_unified(line_survey(Array::wenner, 8, 2)));
  ASSERT_EQ(ohmlens("--set 'Model/Layers=100:2, 10' invert few.ohm --set Model/Noise=0.02"), 0)
      << errors();
  EXPECT_NEAR(summary("few-result")["chi2"], 0.93, 0.12);
  EXPECT_EQ(summary("few-result")["readings_used"], 7);
}

TEST_F(Commands, OverwritingNeverReplacesTheInput) {
  ASSERT_EQ(ohmlens("simulate plan.ohm --set 'Model/Conductivity=if(x>5&&x<9,1,2)' -o out"), 0)
      << errors();
  EXPECT_EQ(ohmlens("simulate out/simulated.ohm --set Model/Layers=5 -o out --overwrite"), 2);
  write("parameters.prm", "# mine\n");
  EXPECT_EQ(ohmlens("invert out/simulated.ohm -p parameters.prm -o . --overwrite"), 2);
  EXPECT_EQ(read("parameters.prm"), "# mine\n");
}

TEST_F(Commands, AnEarlierResultIsKeptUnlessOverwritingIsAsked) {
  ASSERT_EQ(ohmlens("invert plan.ohm --set Model/Layers=70"), 0);
  const std::string before = read("plan-result/predicted.csv");
  EXPECT_EQ(ohmlens("simulate plan.ohm --set Model/Layers=5"), 2);
  EXPECT_THAT(errors(), HasSubstr("--overwrite"));
  EXPECT_EQ(ohmlens("simulate plan.ohm --set Model/Layers=-5 --overwrite"), 2);
  EXPECT_EQ(read("plan-result/predicted.csv"), before);
  EXPECT_EQ(ohmlens("simulate plan.ohm --set Model/Layers=5 --overwrite"), 0);
  EXPECT_NE(read("plan-result/predicted.csv"), before);
  EXPECT_FALSE(std::filesystem::exists(folder / "plan-result/history.csv"));
}

TEST_F(Commands, BadInputExitsWithTwoAndItsCause) {
  write("bad.ohm", "2\n0 0\n1 0\n1\n1 0 3 0 5\n");
  write("key.prm", "subsection Data\n  set Relativ error = 0.1\nend\n");
  write("value.prm", "# note\nsubsection Data\n  set Relative error = 3\nend\n");
  write("section.prm", "\nsubsection inversion\nend\n");
  write("open.prm", "subsection Data\n");
  write("loop.prm", "\ninclude loop.prm\n");
  write("syntax.prm", "Seed = 3\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "Usage"},
      {"invert", "no survey"},
      {"invert plan.ohm --frobnicate", "--frobnicate"},
      {"invert absent.ohm", "absent.ohm: cannot open"},
      {"invert bad.ohm", "bad.ohm:5: electrode m is 3"},
      {"invert plan.ohm", "the readings have no values"},
      {"invert plan.ohm -o plan.ohm/out", "this is a file"},
      {"invert plan.ohm --threads many", "Threads cannot be \"many\""},
      {"invert plan.ohm --set Mesh/Layers=1", "did you mean \"Model/Layers\""},
      {"run key.prm",
       R"(key.prm:2: unknown parameter "Data/Relativ error"; did you mean "Data/Relative error")"},
      {"run value.prm",
       "value.prm:3: Data/Relative error cannot be \"3\"; allowed: a number from 0 to 1"},
      {"run section.prm",
       R"(section.prm:2: unknown subsection "inversion"; did you mean "Inversion")"},
      {"run open.prm", "no \"end\""},
      {"run loop.prm", "loop.prm:2: the files include each other"},
      {"run syntax.prm", "syntax.prm:1: cannot read"},
      {"simulate plan.ohm", "Model/Layers"},
      {"simulate plan.ohm --set 'Model/Layers=100:4'", "every layer but the last"},
      {"simulate plan.ohm --set 'Model/Conductivity=1+'", "Model/Conductivity cannot be"},
      {"simulate plan.ohm --set 'Model/Conductivity=z'", "Model/Conductivity is -"},
      {"invert " + hillside + " --method sdna", "sdna needs the rows of a linear model"},
      {"invert " + hillside + " --method sketched", "unknown method"}};
  for (const auto& [arguments, cause] : cases) {
    EXPECT_EQ(ohmlens(arguments), 2) << arguments;
    EXPECT_THAT(errors(), HasSubstr(cause));
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "plan-result"));
}

TEST_F(Commands, ParameterFilesIncludeOthersAndContinueLines) {
  write("site/common.prm", "set File = a.ohm # beside the first file\n");
  write("site/main.prm",
        "SUBSECTION Data\n\tinclude common.prm\nEND\nsubsection Model\n"
        "  set Layers = 100:4, \\\n      10\nend\n");
  ASSERT_EQ(ohmlens("parameters -p site/main.prm"), 0) << errors();
  EXPECT_THAT(output(), testing::ContainsRegex("set File +. site/a.ohm\n"));
  EXPECT_THAT(output(), testing::ContainsRegex("set Layers +. 100:4, 10\n"));
}

TEST_F(Commands, RangesOfElectrodesStayRanges) {
  ASSERT_EQ(ohmlens("parameters --set 'Data/Exclude electrodes=3, 17-20'"), 0) << errors();
  EXPECT_THAT(output(), testing::ContainsRegex("set Exclude electrodes +. 3, 17-20\n"));
}

TEST_F(Commands, OnlyARunThatNeedsThemLoadsTheLargeLibraries) {
  write("rows", "1 1:1\n0 2:1\n1 1:2\n");
  const auto loaded_by = [&](const std::string& arguments) {
    EXPECT_EQ(ohmlens(arguments, "LD_DEBUG=files"), 0) << arguments;
    return errors();
  };
  for (const std::string arguments :
       {"--help", "info plan.ohm", "convert plan.ohm a.csv", "fit rows"}) {
    EXPECT_THAT(loaded_by(arguments),
                testing::Not(testing::ContainsRegex("deal|gmsh|petsc|trilinos|libmpi|vtk|matio")));
  }
  EXPECT_THAT(loaded_by("simulate plan.ohm --set Model/Layers=1"), HasSubstr("libdeal"));
}

TEST_F(Commands, TheParameterReferenceIsCurrentAndValid) {
  ASSERT_EQ(ohmlens("parameters"), 0);
  EXPECT_EQ(output(), read(source_file("docs/parameters.prm")))
      << "run: build/ohmlens parameters > docs/parameters.prm";
  EXPECT_EQ(ohmlens("simulate plan.ohm --set Model/Layers=1 -p " +
                    quoted(source_file("docs/parameters.prm"))),
            0);
}

}  // namespace
}  // namespace ohmlens
