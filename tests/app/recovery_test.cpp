#include <format>

#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/io/formats/writers.h"
#include "program.h"

// How closely a simulated ground is fitted and recovered.

namespace ohmlens {
namespace {

using Recovery = Program;

TEST_F(Recovery, TwoLayersComeBackWithTheModelErrorThatIsReported) {
  write("plan.ohm", format_unified(line_survey(Array::dipole_dipole, 12, 4)));
  ASSERT_EQ(ohmlens("invert plan.ohm -o out --seed 3 --set 'Model/Layers=100:3, 10' --set "
                    "Model/Noise=0.012"),
            0)
      << errors();
  Table cells = table("out/model.csv");
  const Index count = std::ssize(cells["z"]);
  Eigen::ArrayXd found(count);
  Eigen::ArrayXd truth(count);
  std::vector<double> top;
  std::vector<double> bottom;
  for (Index i = 0; i < count; ++i) {
    const double depth = -cells["z"][i];
    found[i] = std::log(cells["resistivity"][i]);
    truth[i] = std::log(depth < 3 ? 100 : 10);
    // A smooth model blurs the interface, and the ends of the line are hardly seen.
    if (std::abs(cells["x"][i] - 11) < 5 && (depth < 1.5 || depth > 4)) {
      (depth < 3 ? top : bottom).push_back(cells["resistivity"][i]);
    }
  }
  EXPECT_NEAR(summary("out")["model_error"],
              std::sqrt((found - truth).square().sum() / (truth - truth.mean()).square().sum()),
              1e-6);
  EXPECT_NEAR(median(top), 100, 10);
  EXPECT_NEAR(median(bottom), 10, 7);
}

/// Seven readings can be fitted to any level, so only the aim ends their fit.
TEST_F(Recovery, AFitOfTheGroundLandsOnItsAim) {
  write("few.ohm", format_unified(line_survey(Array::wenner, 8, 2)));
  for (const int seed : {1, 2, 3}) {
    ASSERT_EQ(ohmlens(std::format(
                  "invert few.ohm -o out --overwrite --seed {} --set "
                  "'Model/Layers=100:2, 10' --set Model/Noise=0.02 --set Prior/Kind=smooth",
                  seed)),
              0)
        << errors();
    EXPECT_NEAR(summary("out")["chi2"], 0.86, 0.01) << seed;
  }
}

}  // namespace
}  // namespace ohmlens
