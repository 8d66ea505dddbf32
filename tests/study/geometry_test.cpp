#include <numbers>
#include <ranges>

#include "ohmlens/study/inversion.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/io/merge.h"
#include "support.h"

// Positions that allow two readings.

namespace ohmlens {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr double degree = std::numbers::pi / 180;

/// With the resistances of flat ground of 100 ohm m, times `gain` of each reading's first
/// electrode.
Survey with_flat_values(Survey survey, const std::function<double(int)>& gain = nullptr) {
  for (Reading& reading : survey.readings) {
    reading.resistance = 100 / flat_geometric_factor(reading.electrodes, survey.electrodes) *
                         (gain ? gain(reading.electrodes.a) : 1);
  }
  return survey;
}

/// A line of 20 that takes these steps of 2 m, as angles below the horizontal.
Survey line_along(const std::function<double(int)>& dip_after) {
  Survey survey = line_survey(Array::dipole_dipole, 20, 5);
  survey.electrodes[0].z() = 80;
  for (int i = 1; i < 20; ++i) {
    const double dip = dip_after(i - 1) * degree;
    survey.electrodes[i] =
        survey.electrodes[i - 1] + 2 * Position(std::cos(dip), 0, -std::sin(dip));
  }
  return survey;
}

Survey bent_line() {
  Survey survey = line_survey(Array::dipole_dipole, 20, 5);
  for (Position& place : survey.electrodes) {
    place.y() = 0.4 * std::abs(place.x() - 14);
  }
  return survey;
}

TEST(BendOrHill, IsDecidedByTheReadings) {
  const Inversion flat = invert(Problem::of_ground(with_flat_values(bent_line())));
  EXPECT_EQ(flat.model.site.value().shape, Shape::volume);
  EXPECT_TRUE(flat.model.resistivity().isApproxToConstant(100, 0.01));
  EXPECT_THAT(flat.notes, testing::Not(Contains(HasSubstr("heights are terrain"))));

  Survey valley = bent_line();
  ProblemOptions uniform;
  uniform.model.layers = "100";
  const Problem simulated = Problem::of_ground(valley, uniform);
  for (std::size_t i = 0; i < valley.readings.size(); ++i) {
    valley.readings[i].resistance = simulated.data().values[i];
  }
  const Inversion hilly = invert(Problem::of_ground(valley));
  EXPECT_EQ(hilly.model.site.value().shape, Shape::profile);
  EXPECT_TRUE(hilly.model.resistivity().isApproxToConstant(100, 0.01));
  EXPECT_THAT(hilly.model.site.value().warnings, testing::IsEmpty());
}

TEST(BendOrHill, IsLeftInDoubtWhereTheGroundHidesIt) {
  const Problem problem =
      Problem::of_ground(with_flat_values(bent_line(), [](int a) { return std::exp(0.3 * a); }));
  EXPECT_THAT(problem.model(problem.reference_conductivity()).site.value().warnings,
              Contains(HasSubstr("cannot tell that from a bent line")));
}

TEST(SlopeOrHole, IsRefusedUntilItIsSet) {
  for (const double dip : {55, 75}) {
    for (const int n_level : {0, 8}) {
      const Survey survey = line_along([&](int i) { return i < n_level ? 0 : dip; });
      EXPECT_THAT([&] { site_of(survey); }, is_refused_with("Geometry/Steep parts"));
      for (const SteepChains kind : {SteepChains::terrain, SteepChains::boreholes}) {
        Survey settled = survey;
        settle_site(settled, {.steep_chains = kind});
        EXPECT_EQ(settled.has_buried_electrodes(), kind == SteepChains::boreholes);
      }
    }
  }
}

TEST(SlopeOrHole, IsACliffIfTheLineGoesOnAtItsFoot) {
  const auto with_face = [](double dip) {
    return line_along([dip](int i) { return i >= 7 && i < 12 ? dip : 0; });
  };
  Survey leaning = with_face(88);
  EXPECT_FALSE(settle_site(leaning).is_flat);
  EXPECT_FALSE(leaning.has_buried_electrodes());
  Survey upright = with_face(90);
  for (Position& place : upright.electrodes) {
    place.x() = std::round(place.x());
  }
  EXPECT_THAT([&] { site_of(upright); }, is_refused_with("on a cliff"));
}

TEST(SidePole, IsNeverTerrainAndIsModelledWhereItIsNear) {
  for (const auto& [y, shape] : {std::pair(6.0, Shape::volume), {-300.0, Shape::profile}}) {
    Survey survey = line_survey(Array::pole_dipole, 20, 8);
    survey.electrodes.emplace_back(19, y, 0);
    for (Reading& reading : survey.readings) {
      reading.electrodes.b = 20;
    }
    const Inversion result = invert(Problem::of_ground(with_flat_values(survey)));
    EXPECT_EQ(result.model.site.value().shape, shape);
    EXPECT_TRUE(result.model.site.value().is_flat);
    EXPECT_EQ(result.data.n_used(), std::ssize(survey.readings));
    EXPECT_TRUE(result.model.resistivity().isApproxToConstant(100, 0.01));
  }
}

TEST(LakeOrValley, IsAskedOnlyBetweenLevelShores) {
  const auto doubts_about = [](int last_dry) {
    return site_of(line_along([=](int i) { return i < 6 ? 15 : i < last_dry ? -15 : 0; })).warnings;
  };
  EXPECT_THAT(doubts_about(12), Contains(HasSubstr("Geometry/Water level")));
  EXPECT_THAT(doubts_about(16), testing::IsEmpty());
}

TEST(LineOnAMap, IsShownFromItsFirstElectrode) {
  for (const double bearing : {30, 90, 127, 200, 270}) {
    Survey survey = line_survey(Array::wenner, 12, 2);
    for (Position& place : survey.electrodes) {
      place = Position(4e5, 5e6, 50) +
              place.x() * Position(std::cos(bearing * degree), std::sin(bearing * degree), 0);
    }
    const Site site = site_of(survey);
    EXPECT_NEAR(site.shown_distance(site.electrodes[3].x()), 6, 1e-6) << bearing;
    EXPECT_NEAR(site.distance_in_mesh(6), site.electrodes[3].x(), 1e-6) << bearing;
    if (bearing == 127) {
      EXPECT_THAT(site.notes, Contains(HasSubstr("from electrode 1 in the south-east")));
    }
  }
}

TEST(TaperedColumn, HasTheVolumeOfItsFrustum) {
  Survey survey = line_survey(Array::dipole_dipole, 36, 4);
  for (int i = 0; i < 36; ++i) {
    const int ring = i / 12;
    const double z = 0.1 * ring;
    survey.electrodes[i] =
        (0.1 + 0.2 * z) * Position(std::cos(30 * i * degree), std::sin(30 * i * degree), 0) +
        z * Position::UnitZ();
  }
  ProblemOptions options;
  options.geometry = {.surface = 0.25, .bottom = -0.05};
  const Problem problem = Problem::of_ground(with_flat_values(survey), options);
  const Mesh mesh = problem.model(problem.reference_conductivity()).mesh;
  double volume = 0;
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    volume += mesh.size(cell);
  }
  EXPECT_NEAR(volume / (std::numbers::pi * 0.1 * (0.09 * 0.09 + 0.09 * 0.15 + 0.15 * 0.15)), 1,
              0.01);
}

Survey run_named(const std::string& name, bool is_reversed) {
  Survey survey =
      with_flat_values(line_survey(Array::dipole_dipole, 16, 4), [](int a) { return 5.0 + a; });
  survey.file = name;
  if (is_reversed) {
    survey.renumber(first_numbers(16) | std::views::reverse | std::ranges::to<std::vector>());
  }
  return survey;
}

TEST(ReversedCable, IsThatOfTheMinorityOrOfTheTimeStep) {
  const Survey right = run_named("right", false);
  const Survey wrong = run_named("wrong", true);
  for (const Survey& whole : {merge({wrong, right, right}), merge({right, right, wrong}, true)}) {
    EXPECT_THAT(whole.warnings, testing::ElementsAre(HasSubstr("wrong")));
    for (std::size_t i = 0; i < whole.readings.size(); ++i) {
      ASSERT_EQ(whole.readings[i].electrodes.all(),
                right.readings[i % right.readings.size()].electrodes.all());
    }
  }
  EXPECT_THAT(merge({wrong, right}).doubts, Contains(HasSubstr("may be mirrored")));
  EXPECT_THAT(merge({wrong, right}).warnings, Contains(HasSubstr("first file sets the direction")));
}

TEST(AbsoluteError, ReplacesTheAssumedOneAndLeavesThePercentages) {
  Survey survey =
      with_flat_values(line_survey(Array::wenner, 12, 3), [](int a) { return a == 0 ? 1.25 : 1; });
  for (Reading& reading : survey.readings) {
    reading.current = 0.001;
  }
  ProblemOptions options;
  options.data.absolute_error = 5;
  const Observations data = Problem::of_ground(survey, options).data();
  EXPECT_TRUE(data.errors.isApprox((0.03 * data.values.array().abs() + 5).matrix()));
  options.data.relative_error = 0.03;  // or else the fit would estimate it
  const Inversion result = invert(Problem::of_ground(survey, options));
  EXPECT_TRUE(result.data.errors.isApprox(data.errors));
  // The uniform start fits, and misses 3 of the 18 readings by a fifth.
  EXPECT_NEAR(result.rms_percent(), 20 / std::sqrt(6), 0.1);
  EXPECT_LT(result.median_misfit_percent(), 0.2);
}

}  // namespace
}  // namespace ohmlens
