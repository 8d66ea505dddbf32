
#include "ohmlens/base/random.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/io/formats/writers.h"
#include "ohmlens/survey/io/load.h"
#include "program.h"

namespace ohmlens {
namespace {

using testing::HasSubstr;

struct SurveyFiles : Program {
  /// Over 100 ohm m with 2% noise; the reciprocal run has one pair's polarity exchanged.
  void write_run(const std::string& name, bool is_reciprocal) {
    Survey survey = line_survey(Array::dipole_dipole, 16, 5);
    for (Reading& reading : survey.readings) {
      const auto [a, b, m, n] = reading.electrodes;
      reading.electrodes = is_reciprocal ? Quadrupole{n, m, a, b} : reading.electrodes;
      reading.resistance = (1 + 0.02 * normal_vector(1, random)[0]) * 100 /
                           flat_geometric_factor(reading.electrodes, survey.electrodes);
    }
    survey.readings[7].resistance *= is_reciprocal ? 0 : 1;
    write(name, write_survey(survey, "csv").texts.at(""));
  }

  Random random{8};
};

TEST_F(SurveyFiles, TwoRunsAreMergedAndEveryRowKeepsItsOwnPrediction) {
  write_run("normal, first.csv", false);
  write_run("reciprocal.csv", true);
  write("terrain.csv", "x,z\n0,10\n30,10\n");
  ASSERT_EQ(ohmlens("invert 'normal, first.csv' reciprocal.csv --topography terrain.csv -o out"), 0)
      << errors();
  Table rows = table("out/predicted.csv");
  ASSERT_EQ(rows["used"].size(), 110U);
  double sum = 0;
  for (std::size_t i = 0; i < 110; ++i) {
    EXPECT_EQ(rows["predicted"][i], -rows["predicted"][(i + 55) % 110]);
    sum +=
        i == 62 ? 0 : std::pow((rows["predicted"][i] - rows["observed"][i]) / rows["error"][i], 2);
  }
  EXPECT_NEAR(summary("out")["chi2"], sum / 109, 1e-5);
  EXPECT_EQ(summary("out")["status"], "converged");
  EXPECT_EQ(summary("out")["set_aside"], nlohmann::json({{"no_value", 1}}));
  EXPECT_THAT(read("out/set_aside.csv"), HasSubstr("\n63,2,9,"));
  ASSERT_EQ(ohmlens("run out/parameters.prm"), 0) << errors();
  EXPECT_EQ(read("out-again/model.csv"), read("out/model.csv"));
}

TEST_F(SurveyFiles, ConvertBringsItsSideTablesAndReplacesNothing) {
  const std::string input = quoted(source_file("experiments/hillside.ohm"));
  ASSERT_EQ(ohmlens("convert " + input + " protocol.dat"), 0) << errors();
  EXPECT_EQ(load_survey(folder / "protocol.dat").electrodes,
            load_survey(source_file("experiments/hillside.ohm")).electrodes);
  EXPECT_EQ(ohmlens("convert " + input + " protocol.dat"), 2);
  EXPECT_EQ(ohmlens("convert protocol.dat protocol.dat --overwrite"), 2);
  EXPECT_EQ(ohmlens("convert protocol.dat line.xyz"), 2);
  ASSERT_EQ(ohmlens("convert " + input + " protocol.dat --format unified --overwrite"), 0);
  EXPECT_FALSE(std::filesystem::exists(folder / "protocol.dat.electrodes.csv"));
}

TEST_F(SurveyFiles, AStingFileFindsItsTerrain) {
  write("line.stg", sample("sting.stg"));
  write("line.trn", sample("terrain.trn"));
  EXPECT_EQ(load_survey(folder / "line.stg").electrodes[0].z(), 50);
  write("protocol.dat", sample("protocol.dat"));
  EXPECT_EQ(ohmlens("invert protocol.dat"), 2);
  EXPECT_THAT(errors(), HasSubstr("--electrodes"));
}

}  // namespace
}  // namespace ohmlens
