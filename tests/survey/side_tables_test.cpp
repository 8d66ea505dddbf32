#include <format>
#include <numbers>

#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/geometry/height_field.h"
#include "ohmlens/survey/geometry/profile.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/io/load.h"
#include "ohmlens/survey/io/merge.h"
#include "ohmlens/survey/io/placement.h"
#include "ohmlens/survey/io/terrain_table.h"
#include "support.h"

namespace ohmlens {
namespace {

Survey placed(const std::string& name, const std::string& table) {
  Survey survey = parse_survey(name, sample(name));
  place_electrodes(survey, parse_point_table("e.csv", table), {});
  return survey;
}

Survey draped(const std::string& name, const std::string& table) {
  Survey survey = parse_survey(name, sample(name));
  add_terrain(survey, parse_point_table("t.csv", table), {});
  return survey;
}

TEST(ElectrodeTable, ReplacesNominalPositionsAndKeepsResistances) {
  for (const char* table :
       {"x,y,z\n0,0,9\n1,0,9\n2,0,8\n3,0,7\n4,0,7\n5,0,7\n", "0 9\n1 9\n2 8\n3 7\n4 7\n5 7\n",
        "Line 1\nX (cm);Elevation (m)\n0;9,0\n100;9\n200;\n300;7\n400;7\n500;7\n",
        ",label,x,z\n0,6,5,7\n1,5,4,7\n2,4,3,7\n3,3,2,8\n4,2,1,9\n5,1,0,9\n",
        "6\n1 0 0 9\n2 1 0 9\n3 2 0 8\n4 3 0 7\n5 4 0 7\n6 5 0 7\n"}) {
    for (const char* name : {"syscal.csv", "res3dinv.dat", "unified.ohm"}) {
      const Survey survey = placed(name, table);
      EXPECT_EQ(survey.electrodes[survey.readings[0].electrodes.m], Position(2, 0, 8)) << table;
      EXPECT_NEAR(resistance_of(survey.readings[0], survey.electrodes), -2.12207, 1e-4);
    }
  }
}

TEST(ElectrodeTable, ThatDoesNotBelongIsRefused) {
  EXPECT_THAT([] { placed("syscal.csv", "x,z\n0,0\n1,0\n"); },
              is_refused_with("e.csv: the table has 2 electrodes and the survey 6"));
  EXPECT_THAT([] { placed("protocol.dat", "x,z\n0,0\n1,0\n"); },
              is_refused_with("uses electrode 3"));
  EXPECT_THAT([] { placed("unified.ohm", "1 0 5\n2 1 5\n3 2 5\n"); },
              is_refused_with("add a header"));
  EXPECT_THAT([] { placed("unified.ohm", "lat,foo,bar\n50,8,1\n"); },
              is_refused_with("e.csv:1: cannot make out"));
}

TEST(ElectrodeTable, IsNeverMatchedOrScaledByGuesswork) {
  const std::string rows = "0,9\n1,9\n2,8\n3,7\n4,7\n5,7\n";
  EXPECT_EQ(placed("syscal.csv", "x,Ortho Height\n" + rows).electrodes[2].z(), 8);
  EXPECT_THAT(placed("syscal.csv", "x,y,hgt\n" + replaced(rows, ",", ",0,")).warnings,
              testing::ElementsAre(testing::HasSubstr("\"hgt\" is not used")));
  EXPECT_EQ(placed("syscal.csv", "x,z\n" + replaced(rows, "2,8", "2,-9999")).electrodes[2].z(), 8);
  const Survey named = placed(
      "unified.ohm", "name,x,z\nbase,70,1\nE1,0,0\nE2,1,0\nE3,2,0\nE4,3,0\nE5,4,0\nE6,5,0\n");
  EXPECT_EQ(named.electrodes[named.readings[0].electrodes.a].x(), 0);
  for (const char* name : {"syscal.csv", "unified.ohm"}) {
    EXPECT_THAT([&] { placed(name, "x,z\n-70,1\n" + rows); }, is_refused_with("has 7 electrodes"));
  }
  EXPECT_THAT([] { placed("syscal.csv", "1 9\n2 9\n3 8\n4 7\n5 7\n6 7\n"); },
              is_refused_with("a number or a distance"));
  EXPECT_THAT(
      [] {
        placed("syscal.csv",
               "x,y\n8.00001,50\n8.00002,50\n8.00003,50\n8.00004,50\n8.00005,50\n8.00006,50\n");
      },
      is_refused_with("degrees"));
}

TEST(Terrain, SparseHeightsAreInterpolatedAlongTheTape) {
  for (const std::string& table : {sample("terrain.trn"), std::string("x,z\n0,50\n5,53\n12.5,53\n"),
                                   std::string("12.5\t53\n5\t53\n0\t50\n")}) {
    const Survey survey = draped("sting.stg", table);
    EXPECT_TRUE(survey.electrodes[1].isApprox(Position(2, 0, 51.5))) << table;
    EXPECT_TRUE(survey.electrodes[5].isApprox(Position(11.5, 0, 53))) << table;
  }
  EXPECT_EQ(draped("ubc.obs", "0 50\n5 53\n12.5 53\n").electrodes[1], Position(2.5, 0, 51.5));
  EXPECT_EQ(
      draped("sting.stg", replaced(sample("terrain.trn"), "\n2\n", "\n1\n")).electrodes[1].x(),
      2.5);
  EXPECT_EQ(draped("ubc.obs", "100 50\n112.5 55\n").electrodes[1].z(), 51);
  EXPECT_THAT([] { draped("ubc.obs", "100 50\n300 55\n"); },
              is_refused_with("t.csv: the terrain reaches"));
}

TEST(Terrain, MayFollowARowWithoutWords) {  // a crash that the fuzzer found
  EXPECT_EQ(parse_point_table("t", ",\n0 50\n10 56\n").positions.size(), 2U);
}

TEST(Terrain, OnAMapGivesAProfileItsOwnSlice) {
  const Profile profile =
      profile_of(draped("ubc.obs", "-50 -50 0\n50 -50 10\n-50 50 40\n50 50 50\n"));
  EXPECT_NEAR(profile.origin.z(), 25, 1e-9);
  for (const double x : {-20.0, 6.0, 30.0}) {
    EXPECT_NEAR(profile.terrain.height_at(x), 0.1 * x, 1e-9);
  }
  EXPECT_EQ(HeightField({Position(0, 0, 1), Position(2, 0, 3)}).height_at({1, 9, 0}), 2);
}

/// Over uniform ground, where a mirrored line agrees as well as the true one.
Survey stretch_from(double x, int n_electrodes) {
  Survey survey = line_survey(Array::wenner, n_electrodes, 4);
  survey.file = std::format("from {}", x);
  std::ranges::for_each(survey.electrodes, [&](Position& place) { place.x() += x; });
  std::ranges::for_each(survey.readings,
                        [](Reading& reading) { reading.apparent_resistivity = 100; });
  return survey;
}

TEST(Merge, KeepsEachStretchOfARollAlongInItsPlace) {
  for (const double shift : {4, 32, 62}) {
    const Survey later = stretch_from(shift, 32);
    const Survey whole = merge({stretch_from(0, 32), later});
    for (std::size_t i = 0; i < later.readings.size(); ++i) {
      ASSERT_EQ(whole.electrodes[whole.readings[later.readings.size() + i].electrodes.a],
                later.electrodes[later.readings[i].electrodes.a])
          << shift;
    }
  }
}

TEST(Merge, MirrorsAReversedCableThatIsAlsoLonger) {
  Survey middle = stretch_from(16, 16);
  Survey reversed = stretch_from(0, 32);
  for (Survey* survey : {&middle, &reversed}) {
    for (Reading& reading : survey->readings) {
      const double x =
          (survey->electrodes[reading.electrodes.m] + survey->electrodes[reading.electrodes.n])
              .x() /
          2;
      reading.apparent_resistivity = std::exp((survey == &middle ? x : 62 - x) / 30);
    }
  }
  EXPECT_THAT(merge({middle, reversed}).warnings,
              testing::Contains(testing::HasSubstr("reversed")));
}

TEST(Merge, LaysOutAListOfLines) {
  const Survey survey = load_survey(source_file("tests/samples/lines.pro"));
  ASSERT_EQ(survey.electrodes.size(), 12U);
  EXPECT_EQ(survey.electrodes[survey.readings[5].electrodes.b], Position(10, 4, 0));
  EXPECT_THAT(survey.file_of(survey.readings[5]), testing::EndsWith("syscal.csv"));
}

/// Over ground whose resistivity grows along the line.
Survey sloping_run(bool is_reciprocal, bool is_reversed, double gain = 1) {
  Survey survey = line_survey(Array::dipole_dipole, 12, 4);
  for (Reading& reading : survey.readings) {
    const auto [a, b, m, n] = reading.electrodes;
    reading.resistance =
        gain * (10 + a + n) / flat_geometric_factor(reading.electrodes, survey.electrodes);
    reading.electrodes = is_reciprocal ? Quadrupole{m, n, a, b} : reading.electrodes;
  }
  if (is_reversed) {
    survey.renumber({11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0});
  }
  return survey;
}

TEST(Merge, MirrorsARunOnlyIfItsCableWasReversed) {
  for (const bool is_reversed : {false, true}) {
    const Survey survey = merge({sloping_run(false, false), sloping_run(true, is_reversed, 1.01)});
    EXPECT_EQ(survey.readings.back().electrodes.all(),
              sloping_run(true, false).readings.back().electrodes.all());
    EXPECT_EQ(survey.warnings.size(), is_reversed ? 1U : 0U);
  }
  EXPECT_THAT([] { merge({sloping_run(false, false), sloping_run(true, false, 5)}); },
              is_refused_with("another line"));
}

TEST(Merge, GivesAFileOfIpValuesToItsResistances) {
  const Survey survey = merge({parse_survey("dc", sample("ubc.obs")),
                               parse_survey("ip", "IPTYPE=1\n0 2.5 1\n7.5 5 0.04 0.001\n")});
  ASSERT_EQ(survey.readings.size(), 5U);
  EXPECT_EQ(survey.readings[0].polarization, 0.04);
}

TEST(SidePole, BecomesRemoteAndKeepsApparentResistivities) {
  Survey survey = line_survey(Array::pole_dipole, 12, 4);
  survey.electrodes.emplace_back(0, 40, 0);
  for (Reading& reading : survey.readings) {
    reading.electrodes.b = 12;
    reading.resistance = 100 / flat_geometric_factor(reading.electrodes, survey.electrodes);
  }
  idealize_side_poles(survey);
  for (const Reading& reading : survey.readings) {
    EXPECT_EQ(reading.electrodes.b, remote);
    EXPECT_NEAR(reading.resistance * flat_geometric_factor(reading.electrodes, survey.electrodes),
                100, 1e-9);
  }
}

}  // namespace
}  // namespace ohmlens
