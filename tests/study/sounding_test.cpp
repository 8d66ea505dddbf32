#include <format>
#include <ranges>

#include "ohmlens/study/inversion.h"
#include "ohmlens/study/simulation.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "support.h"

namespace ohmlens {
namespace {

/// To AB/2 = 400 m, with two overlaps at each wider MN.
Survey sounding_over(const std::string& layers, int seed = 1) {
  std::string table = "AB/2,MN/2\n";
  for (const auto& [half_mn, first, last] :
       {std::tuple(0.25, 0, 8), {2.0, 7, 15}, {15.0, 14, 21}}) {
    for (int i = first; i <= last; ++i) {
      table += std::format("{:.4f},{}\n", std::pow(1.33, i), half_mn);
    }
  }
  ProblemOptions options;
  options.model = {.layers = layers, .noise = 0.02};
  return simulate(parse_survey("f", table), options, {.seed = seed}).noisy_survey.value();
}

TEST(Sounding, GivesTheLayersWithRangesThatHoldTheTruth) {
  const Layers truth{Vector{{3.0, 23.0}}, Vector{{1 / 300.0, 1 / 30.0, 1 / 1000.0}}};
  int n_held = 0;
  for (int seed = 1; seed <= 10; ++seed) {
    const Inversion result = invert(Problem::of_ground(sounding_over("300:3, 30:20, 1000", seed)));
    EXPECT_EQ(result.verdict.grade, Grade::good) << seed;
    EXPECT_EQ(result.cost.solves, 0U);
    const FewLayers& few = result.few_layers.value();
    if (few.best.depths.size() != 2) {
      continue;  // noise may pass for a further layer
    }
    EXPECT_LT(few.highest.depths[1] / few.lowest.depths[1], 1.6);
    for (const auto member : {&Layers::depths, &Layers::conductivities}) {
      n_held += static_cast<int>(((few.lowest.*member).array() <= (truth.*member).array() &&
                                  (truth.*member).array() <= (few.highest.*member).array())
                                     .count());
    }
  }
  EXPECT_GE(n_held, 40);  // of 50
}

TEST(Sounding, AThinConductorIsKnownOnlyByItsConductance) {
  const FewLayers few =
      invert(Problem::of_ground(sounding_over("200:10, 10:2, 200"))).few_layers.value();
  ASSERT_EQ(few.best.depths.size(), 2);
  EXPECT_GT(few.highest.conductivities[1] / few.lowest.conductivities[1], 5);
  for (const auto& [depths, conductivities] : few.equivalents) {
    EXPECT_NEAR((depths[1] - depths[0]) * conductivities[1], 0.2, 0.07);
  }
}

TEST(Sounding, AShiftAtAWiderDipoleIsNotTakenForALayer) {
  Survey survey = sounding_over("100:5, 20");
  for (Reading& reading : survey.readings | std::views::take(9)) {
    reading.resistance *= 1.3;
    reading.apparent_resistivity *= 1.3;
  }
  const Inversion result = invert(Problem::of_ground(survey));
  EXPECT_EQ(result.verdict.grade, Grade::good);
  ASSERT_EQ(result.few_layers.value().best.depths.size(), 1);
  EXPECT_NEAR(1 / result.few_layers.value().best.conductivities[0], 100, 8);
}

TEST(Sounding, TheFewLayersLeaveOutWhatIsSetAside) {
  Survey survey = sounding_over("300:3, 30:20, 1000");
  survey.readings[12].resistance *= 10;
  const Inversion result = invert(Problem::of_ground(survey));
  EXPECT_EQ(result.data.flaws[12], Flaw::outlier);
  EXPECT_EQ(result.few_layers.value().best.depths.size(), 2);
}

TEST(Sounding, ASteepCurveHasNoShift) {
  const Problem problem = Problem::of_ground(sounding_over("1000:3, 10"));
  EXPECT_EQ(problem.layout().n_contacts, 0);
}

TEST(Sounding, OneBoreholeGivesItsLayers) {
  Survey survey = line_survey(Array::wenner, 20, 3);
  for (Position& electrode : survey.electrodes) {
    electrode = {0, 0, -1 - electrode.x() / 2};
  }
  ProblemOptions options;
  options.geometry = {.shape = Shape::layered, .surface = 0};
  options.model = {.layers = "100:7.5, 10:5, 300", .noise = 0.02};
  const Layers found = invert(Problem::of_ground(survey, options)).few_layers.value().best;
  ASSERT_EQ(found.depths.size(), 2);
  EXPECT_TRUE(found.depths.isApprox(Vector{{7.5, 12.5}}, 0.02)) << found.depths;
  EXPECT_NEAR(1 / found.conductivities[1], 10, 0.7);
}

TEST(Sounding, InAnotherFormatItIsNamedAsOne) {
  Survey survey = sounding_over("100");
  survey.format = "unified";
  EXPECT_THAT(site_of(survey).warnings,
              testing::Contains(testing::HasSubstr("Geometry/Type = layered")));
}

}  // namespace
}  // namespace ohmlens
