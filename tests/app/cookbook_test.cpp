#include <format>

#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/io/formats/number_arrays.h"
#include "ohmlens/survey/io/formats/writers.h"
#include "ohmlens/survey/io/load.h"
#include "program.h"

namespace ohmlens {
namespace {

struct Cookbook : Program {
  void cook(const std::string& name, const std::string& more = "") {
    ASSERT_EQ(
        ohmlens(std::format("run {} -o out --overwrite {}",
                            quoted(source_file("experiments/cookbook/" + name + ".prm")), more)),
        0)
        << errors();
    cells = table("out/model.csv");
  }

  /// The median over the cells near a point of a section.
  double near(const std::string& field, double x, double z, double reach = 1) {
    std::vector<double> values;
    for (std::size_t i = 0; i < cells["x"].size(); ++i) {
      if (std::hypot(cells["x"][i] - x, cells["z"][i] - z) < reach) {
        values.push_back(cells.at(field)[i]);
      }
    }
    return median(values);
  }

  double model_error() const { return summary("out")["model_error"]; }

  /// Of a small line, in NAME.ohm.
  void simulate(const std::string& name, const std::string& settings) {
    ASSERT_EQ(
        ohmlens(
            "simulate -o s --overwrite --set Plan/Array=dipole-dipole --set Plan/Electrodes=16 " +
            settings),
        0)
        << errors();
    write(name + ".ohm", read("s/simulated.ohm"));
  }

  Table cells;
};

TEST_F(Cookbook, APlannedSurveyFindsItsBodiesUnderTerrain) {
  cook("planning");
  EXPECT_LT(near("resistivity", 64, 100), 30);
  EXPECT_GT(near("resistivity", 28, 99), 2 * near("resistivity", 40, 102));
  EXPECT_NEAR(near("resistivity", 48, 85, 3), 500, 150);
}

TEST_F(Cookbook, EveryPlannedArrayReadsUniformGroundAsItIs) {
  for (const auto& [array, count] : {std::pair("wenner", 18),
                                     {"schlumberger", 25},
                                     {"dipole-dipole", 44},
                                     {"pole-dipole", 104},
                                     {"pole-pole", 66}}) {
    simulate(
        "plan",
        std::format("--set Plan/Electrodes=12 --set Model/Layers=70 --set Plan/Array={}", array));
    Table apparent = table("s/apparent.csv");
    EXPECT_THAT(apparent["predicted"], testing::Each(testing::DoubleNear(70, 0.2))) << array;
    EXPECT_THAT(apparent["factor"], testing::Each(testing::Gt(0))) << array;
    EXPECT_EQ(apparent["factor"].size(), count) << array;
  }
}

TEST_F(Cookbook, PriorKnowledgeHoldsAndHelps) {
  cook("prior",
       "--set Prior/Interfaces= --set Prior/Logs= --set Prior/Fixed= --set Prior/Layering=1");
  const double without = model_error();
  cook("prior");
  EXPECT_LT(model_error(), 0.7 * without);
  EXPECT_NEAR(near("resistivity", 20, -0.5, 0.8), 10, 1e-3);
  EXPECT_NEAR(near("resistivity", 55, -10.5, 1.5), 800, 250);
  EXPECT_GT(near("resistivity", 40, -9.5, 1.5), 5 * near("resistivity", 40, -6));
}

TEST_F(Cookbook, BoundsHoldAndReferenceModelsCount) {
  cook("blocky", "--set Prior/Kind=smooth");
  const double plain = model_error();
  EXPECT_LT(std::ranges::min(cells["resistivity"]), 15);
  write("first.csv", read("out/model.csv"));
  cook("blocky", "--set Prior/Kind=smooth --set 'Prior/Start file=first.csv'");
  EXPECT_EQ(summary("out")["iterations"], 0);
  cook("blocky",
       "--set Prior/Kind=smooth --set 'Prior/Lower bound=15' --set 'Prior/Upper bound=400'");
  EXPECT_THAT(cells["resistivity"],
              testing::Each(testing::AllOf(testing::Ge(15), testing::Le(400))));
  cook("blocky",
       "--set Prior/Kind=smooth --set 'Prior/Reference=if(abs(x-10) < 2.5 && abs(z+2) < 1, 12, "
       "100)'");
  EXPECT_LT(model_error(), 0.9 * plain);
}

TEST_F(Cookbook, SharpPriorsServeSurveysToo) {
  cook("blocky", "--set Prior/Kind=smooth");
  const double smooth = model_error();
  for (const std::string kind : {"blocky", "level-set"}) {
    cook("blocky", "--set Prior/Kind=" + kind);
    EXPECT_LT(model_error(), 0.95 * smooth) << kind;
    EXPECT_NEAR(near("resistivity", 10, -1.8, 0.6), 10, 4) << kind;
    EXPECT_NEAR(near("resistivity", 15.5, -2), 100, 8) << kind;
  }
}

TEST_F(Cookbook, TheDefaultBeatsTheSmoothPriorInAVolumeAndInASeries) {
  for (const std::string name : {"volume", "time_lapse"}) {
    const std::string layers = "--set 'Model/Layers=300:1, 100'";
    cook(name, layers + " --set Prior/Kind=smooth --set Appraisal/Band=false");
    const double smooth = model_error();
    EXPECT_FALSE(cells.contains("lower"));
    cook(name, layers);
    EXPECT_EQ(summary("out")["prior"], "learned") << name;
    EXPECT_LT(model_error(), smooth) << name;
    EXPECT_TRUE(std::ranges::equal(cells.at("lower"), cells.at("upper"), std::less())) << name;
  }
}

TEST_F(Cookbook, IpFindsABodyThatResistivityDoesNot) {
  cook("ip");
  EXPECT_NEAR(near("chargeability", 48, -4.5, 3), 80, 25);
  EXPECT_NEAR(near("chargeability", 20, -4, 2), 5, 1);
  EXPECT_NEAR(near("resistivity", 48, -4.5, 2), 200, 30);
  EXPECT_NEAR(summary("out")["ip"]["chi2"], 1, 0.1);
}

TEST_F(Cookbook, APhaseKeepsItsSignAndUnitWhateverThePolarity) {
  write("line.csv",
        "xa,xb,xm,xn,r,phase "
        "(mrad)\n0,3,1,2,15.9,-12\n1,4,3,2,-15.9,-12\n2,5,3,4,15.9,-12\n2,5,4,3,-15.9,-12\n");
  ASSERT_EQ(ohmlens("invert line.csv -o out"), 0) << errors();
  EXPECT_THAT(table("out/model.csv").at("phase"), testing::Each(testing::DoubleNear(-12, 1e-3)));
  EXPECT_THAT(table("out/predicted_ip.csv")["predicted"],
              testing::Each(testing::DoubleNear(-12, 1e-3)));
  EXPECT_EQ(summary("out")["ip"]["unit"], "mrad");
}

TEST_F(Cookbook, ATracerIsFollowedThroughTime) {
  for (const char* variant : {"", "--set Series/Comparison=difference", "--set Series/Memory=0.5",
                              "--set Series/Imaging=one-step"}) {
    cook("time_lapse", variant);
    EXPECT_LT(near("ratio", 21, -2.5), 0.7) << variant;
    EXPECT_NEAR(near("ratio", 9, -2.5), 1, 0.1) << variant;
    EXPECT_NEAR(near("ratio", 28, -1), 1, 0.06) << variant;
    EXPECT_EQ(summary("out")["steps"].size(), 3);
  }
}

TEST_F(Cookbook, IdenticalStepsGiveARatioOfOne) {
  simulate("first", "--set 'Model/Layers=100:1, 30' --set Model/Noise=0.02");
  simulate("other",
           "--set 'Model/Layers=50:1, 30' --set Model/Noise=0.02 --set 'Plan/Max separation=11'");
  simulate("fewer",
           "--set 'Model/Layers=100:1, 30' --set Model/Noise=0.02 --set Plan/Electrodes=15");
  for (const char* steps : {"first.ohm", "other.ohm fewer.ohm first.ohm"}) {
    ASSERT_EQ(ohmlens(std::format("invert {} --reference first.ohm -o out --overwrite", steps)), 0)
        << errors();
    EXPECT_THAT(table("out/model.csv").at("ratio"), testing::Each(testing::DoubleNear(1, 1e-6)));
  }
  const auto steps = summary("out")["steps"];
  EXPECT_GT(steps[0]["iterations"], 0);
  EXPECT_LT(steps[0]["readings_used"], table("out/predicted.1.csv")["used"].size());
  EXPECT_LT(steps[1]["readings_used"], steps[2]["readings_used"]);
}

/// With errors that are too small, the evidence ends each step at the same scatter. That counts as
/// converged up to twice the target.
TEST_F(Cookbook, TimeStepsWithTheirOwnNoiseConvergeUpToTwiceTheTarget) {
  std::vector<double> scatters;
  for (const auto& [error, status] :
       {std::pair(0.01, "converged"), {0.0085, "converged"}, {0.007, "stalled"}}) {
    cook("time_lapse", std::format("--set 'Series/Relative error={}'", error));
    const auto result = summary("out");
    EXPECT_EQ(result["status"], status) << error;
    for (const auto& step : result["steps"]) {
      EXPECT_EQ(step["status"], step["chi2"] <= 2 ? "converged" : "stalled") << error;
    }
    scatters.push_back(error * std::sqrt(result["steps"][0]["chi2"].get<double>()));
    EXPECT_GT(result["steps"][0]["chi2"], 1.15) << "beyond the tolerance of a time step";
  }
  EXPECT_THAT(scatters, testing::Each(testing::DoubleNear(scatters[0], 0.03 * scatters[0])));
}

TEST_F(Cookbook, ASpikeInATimeStepIsNotTakenForScatter) {
  simulate("first",
           "--set 'Model/Layers=100:1, 10' --set Model/Noise=0.02 --set Plan/Electrodes=34");
  const std::string invert =
      "invert later.ohm --reference first.ohm -o out --overwrite --set 'Series/Relative "
      "error=0.02'";
  for (const double factor : {6.0, 0.4, 1.8}) {
    Survey survey = load_survey(folder / "first.ohm");
    const std::size_t spike = survey.readings.size() / 2;
    survey.readings[spike].resistance *= factor;
    survey.readings[spike].apparent_resistivity *= factor;
    write("later.ohm", format_unified(survey));
    ASSERT_EQ(ohmlens(invert), 0) << errors();
    EXPECT_EQ(summary("out")["readings_used"], survey.readings.size() - 1) << factor;
    EXPECT_EQ(table("out/predicted.csv")["used"].at(spike), 0) << factor;
    EXPECT_THAT(table("out/model.csv").at("ratio"), testing::Each(testing::DoubleNear(1, 1e-3)));
  }
  // A fit to the last one ends at a chi2 that would pass as scatter, were it not one reading's.
  ASSERT_EQ(ohmlens(invert + " --set 'Inversion/Set aside outliers=false'"), 0) << errors();
  EXPECT_LT(summary("out")["chi2"], 2);
  EXPECT_EQ(summary("out")["status"], "stalled");
}

TEST_F(Cookbook, AppraisalTellsTheShallowFromTheDeep) {
  cook("appraisal");
  EXPECT_LT(near("doi", 12, -2), 0.1);
  EXPECT_GT(near("doi", 22, -11, 2), 0.3);
  EXPECT_GT(near("resolution", 12, -2), 3 * near("resolution", 22, -10, 2));
  EXPECT_LT(near("uncertainty", 12, -2), near("uncertainty", 22, -10, 2));
  EXPECT_GT(near("coverage", 12, -2), summary("out")["coverage_threshold"]);
}

TEST_F(Cookbook, AVolumeComesWithItsGridAndIterations) {
  cook("volume", "--set 'Mesh/Cell size=1.4'");
  Table grid = table("out/grid.csv");
  const auto least = std::ranges::min_element(grid["resistivity"]) - grid["resistivity"].begin();
  EXPECT_LT(std::hypot(grid["x"][least] - 6, grid["y"][least] - 3, grid["z"][least] + 1.3), 1.2);
  const auto level = std::lround((grid["z"][least] - std::ranges::min(grid["z"])) / 0.5);
  double lowest = infinity;
  for (const long shift : {0, 1}) {  // the lowest level may be empty
    const Matrix values =
        parse_number_rows("", read(std::format("out/grid.{}.asc", level + shift))).values;
    lowest = std::min(lowest, (values.array() > 0).select(values, infinity).minCoeff());
  }
  EXPECT_EQ(lowest, grid["resistivity"][least]);
  EXPECT_THAT(read("out/iterations.pvd"), testing::HasSubstr("iteration.2.vtu"));
  EXPECT_THAT(read("out/model.svg"), testing::HasSubstr("<svg"));
  EXPECT_THAT(read("out/electrodes.vtu"), testing::HasSubstr(R"(NumberOfPoints="60")"));
}

TEST_F(Cookbook, AVolumeJumpsAtAKnownInterface) {
  write("base.csv", "x,y,depth\n-60,-60,1.5\n70,-60,1.5\n-60,70,1.5\n70,70,1.5\n");
  cook("volume",
       "--set 'Mesh/Cell size=1.6' --set Plan/Lines=3 --set Model/Bodies= --set "
       "Model/Layers=100:1.5,500 --set Prior/Interfaces=base.csv --set Output/SVG=false");
  EXPECT_NEAR(near("resistivity", 5, -1.1, 0.35), 100, 15);
  EXPECT_NEAR(near("resistivity", 5, -1.9, 0.35), 500, 150);
}

TEST_F(Cookbook, TheReportStandsAloneAndKeepsNamesAsText) {
  simulate("<script>a&b", "--set 'Model/Layers=100:1, 30' --set Model/Noise=0.02");
  ASSERT_EQ(ohmlens("invert '<script>a&b.ohm' -o out --set 'Data/Exclude electrodes=1'"), 0)
      << errors();
  const std::string page = read("out/report.html");
  for (const char* text : {"&lt;script&gt;a&amp;b.ohm", "The model fits the readings.",
                           "Data/Exclude electrodes", "data:image/png;base64,iVBOR"}) {
    EXPECT_THAT(page, testing::HasSubstr(text));
  }
  EXPECT_FALSE(page.contains("<script>a"));
  EXPECT_TRUE(page.contains("default-src 'none'"));
}

TEST_F(Cookbook, ALogIsReadByItsHeader) {
  write("high.csv", "x,z\n0,50\n15,50\n");
  simulate("line", "--set 'Model/Layers=100:1, 30' --topography high.csv");
  std::vector<std::string> models;
  for (const char* log :
       {"5 48 300\n", "hole;Resistivity (Ohm m);Depth;X\nB1;300;2,0;5\nB1;-999,25;3,0;5\n"}) {
    write("log.csv", log);
    ASSERT_EQ(ohmlens("invert line.ohm -o out --overwrite --set Prior/Logs=log.csv"), 0)
        << errors();
    models.push_back(read("out/model.csv"));
  }
  EXPECT_TRUE(models[0] == models[1]);
}

TEST_F(Cookbook, ASeriesAnswersForItsReferenceAndKeepsOthersFiles) {
  simulate("first", "--set 'Model/Layers=100:1, 10'");
  simulate("moved", "--set 'Model/Layers=100:1, 10' --set Plan/Spacing=1.004");
  const std::string command = "invert moved.ohm --reference first.ohm -o out --overwrite ";
  ASSERT_EQ(ohmlens(command + "--set 'Inversion/Max iterations=0'"), 0) << errors();
  EXPECT_EQ(summary("out")["status"], "budget");
  EXPECT_EQ(summary("out")["readings_used"], summary("out")["readings"]);
  EXPECT_GT(summary("out")["reference"]["chi2"], 10);
  write("out/phase.png", "mine");
  EXPECT_EQ(ohmlens(command + "--set 'Prior/Start file=out/model.csv'"), 2);
  ASSERT_EQ(ohmlens(command + "--set Appraisal/Resolution=true"), 0) << errors();
  EXPECT_EQ(read("out/phase.png"), "mine");
  EXPECT_THAT(table("out/model.csv").at("uncertainty"),
              testing::Each(testing::AllOf(testing::Gt(0.01), testing::Lt(1))));
}

TEST_F(Cookbook, PriorsThatCannotHoldAreRefused) {
  simulate("line", "--set Model/Layers=100");
  write("depths.csv", "x,z\n0,3\n15,4\n");
  write("log.csv", "# BH1\nx,depth,conductivity\n5,1,100\n");
  write("two.csv", "0 -1\n15 -1\n\n0 -3\n15 -3\n");
  write("far.csv", "x,y,z,rho\n5,500,-1,100\n");
  for (const auto& [setting, cause] :
       {std::pair("Interfaces=depths.csv", "does not pass through the model"),
        {"Logs=log.csv", "a column named resistivity"},
        {"Interfaces=two.csv", "runs one way"},
        {"Reference file=far.csv", "beside the line"},
        {"Fixed=water: 20", "needs Geometry/Water level"},
        {"Fixed=x > 3", "a place and its resistivity"},
        {"Decoupled=region 2", "does not pass through"},
        {"Reference=x", "Prior/Reference is"}}) {
    EXPECT_EQ(ohmlens(std::format("invert line.ohm -o out --set 'Prior/{}'", setting)), 2)
        << setting;
    EXPECT_THAT(errors(), testing::HasSubstr(cause));
  }
}

}  // namespace

}  // namespace ohmlens
