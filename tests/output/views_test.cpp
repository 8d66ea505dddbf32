#include <numbers>
#include <ranges>

#include "ohmlens/meshes/delaunay.h"
#include "ohmlens/output/figures/contours.h"
#include "ohmlens/output/views/interfaces.h"
#include "ohmlens/output/views/petrophysics.h"
#include "support.h"

namespace ohmlens {
namespace {

TEST(Contours, GoRoundADiscOnAMap) {
  const Position centre(500'000, 5'700'000, 0);
  const Raster raster{centre - Position(2, 2, 0), {0.04, 0.05, 1}, {101, 81, 1}};
  const Vector values = Vector::NullaryExpr(
      raster.size(), [&](Index i) { return -(raster.point(i) - centre).norm(); });
  const Area area = area_above(raster, values, -1.234);
  ASSERT_EQ(area.size(), 1);
  EXPECT_EQ(area[0].front(), area[0].back());
  for (const Pixel& point : area[0]) {
    EXPECT_NEAR((point - centre.head<2>()).norm(), 1.234, 1e-3);
  }
}

/// 40 m wide and 10 m deep, with cells that grow downwards.
Model section_with(const std::function<double(double)>& log_resistivity_at_depth) {
  Model model{delaunay_mesh({{{0, 0, 0}, {40, 0, 0}, {40, -10, 0}, {0, -10, 0}, {0, 0, 0}}},
                            [](const Position& point) { return 0.3 - 0.06 * point.y(); })};
  model.site =
      Site{.shape = Shape::profile, .depth_of = [](const Position& point) { return -point.y(); }};
  const Vector resistivity = at_cell_centres(model.mesh, [&](const Position& point) {
    return std::exp(log_resistivity_at_depth(-point.y()));
  });
  model.conductivity = resistivity.cwiseInverse();
  model.coverage = Vector::Ones(resistivity.size());
  model.fields = {{"lower", resistivity / std::numbers::e},
                  {"upper", resistivity * std::numbers::e}};
  return model;
}

const std::vector<Position> picked_places{{7, 0, 0}, {19.3, 0, 0}, {31.9, 0, 0}};

TEST(Interfaces, AreExactOnAnEvenSlope) {
  const Model model = section_with([](double depth) { return 0.5 * depth; });
  for (const InterfacePick& pick :
       pick_interface(model, {.resistivity = std::exp(2.5)}, picked_places, {})) {
    EXPECT_NEAR(pick.depth, 5, 1e-3);
    EXPECT_NEAR(pick.shallowest, 3, 1e-3);
    EXPECT_NEAR(pick.deepest, 7, 1e-3);
  }
  EXPECT_TRUE(std::isnan(pick_interface(model, {.resistivity = 1e4}, picked_places, {})[0].depth));
}

TEST(Interfaces, FollowTheSteepestChangeOfTheWantedSign) {
  using enum InterfaceRule::Kind;
  const Model model = section_with(
      [](double depth) { return std::tanh(2 * (depth - 6)) - 0.5 * std::tanh(3 * (depth - 2)); });
  for (const auto& [kind, depth] : {std::pair(steepest, 6), {rise, 6}, {fall, 2}}) {
    for (const InterfacePick& pick : pick_interface(model, {kind}, picked_places, {})) {
      EXPECT_NEAR(pick.depth, depth, 0.2);
    }
  }
}

TEST(Interfaces, AreTheFirstOrTheLastCrossing) {
  using enum InterfaceRule::Crossing;
  const Model model = section_with([](double depth) { return std::abs(depth - 5); });
  for (const auto& [crossing, depth] : {std::pair(first, 3), {last, 7}}) {
    const InterfaceRule rule{.resistivity = std::exp(2), .crossing = crossing};
    EXPECT_NEAR(pick_interface(model, rule, picked_places, {})[0].depth, depth, 1e-3);
  }
}

TEST(Soil, InvertsArchieAndWaxmanSmits) {
  EXPECT_NEAR(Soil(std::array{0.3, 20.0}).water_content(20 / (0.15 * 0.15)), 0.15, 1e-8);
  const double conductivity = std::pow(0.4, 1.5) * std::pow(0.5, 2.2) * (1 / 20.0 + 0.3 / 0.5);
  EXPECT_NEAR(Soil(std::array{0.4, 20.0, 1.5, 2.2, 0.3}).water_content(1 / conductivity), 0.2,
              1e-8);
  EXPECT_EQ(Soil(std::array{0.3, 20.0}).water_content(1), 0.3);
  EXPECT_THAT([] { return Soil(std::array{30.0, 20.0}); }, is_refused_with("a fraction"));
}

TEST(Seasons, ObeyTheHeatEquation) {
  using namespace std::chrono;
  const Temperature wave = seasonal_temperature(std::array{8.0, 10.0, 2.0});
  EXPECT_NEAR(wave(sys_days(2008y / July / 20), 0), 18, 0.01);
  const Date day = sys_days(2008y / March / 1);
  const double diffusivity = std::numbers::pi / 365.2425 * 2 * 2;  // omega d^2 / 2, in m^2 a day
  EXPECT_NEAR((wave(day + days(1), 1) - wave(day - days(1), 1)) / 2,
              diffusivity * (wave(day, 1.01) - 2 * wave(day, 1) + wave(day, 0.99)) / 1e-4, 1e-4);
}

}  // namespace
}  // namespace ohmlens
