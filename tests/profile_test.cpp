#include "ohmlens/survey/profile.h"

#include "support.h"

namespace ohmlens {
namespace {

Survey placed(const std::function<Position(int)>& position) {
  Survey survey = line_survey(Array::wenner, 12, 1);
  for (int i = 0; i < 12; ++i) {
    survey.electrodes[i] = position(i);
  }
  return survey;
}

TEST(Profile, KeepsTheUsersCoordinates) {
  const Survey survey =
      placed([](int i) { return Position(5e5 - 1.2 * i, 6e6 + 1.6 * i, 300 + std::sin(i)); });
  const Profile profile = profile_of(survey);
  EXPECT_FALSE(profile.is_flat());
  EXPECT_NEAR(std::abs(profile.electrodes[1].x() - profile.electrodes[0].x()), 2, 1e-8);
  for (int i = 0; i < 12; ++i) {
    EXPECT_LT((profile.to_user(profile.electrodes[i]) - survey.electrodes[i]).norm(), 1e-8);
  }
}

TEST(Profile, FindsHeightsInY) {
  const Profile in_y =
      profile_of(placed([](int i) { return Position(2 * i, 40 + std::sin(i), 0); }));
  const Profile in_z =
      profile_of(placed([](int i) { return Position(2 * i, 0, 40 + std::sin(i)); }));
  EXPECT_EQ(in_y.electrodes, in_z.electrodes);
  EXPECT_EQ(in_y.origin, in_z.origin);
}

TEST(Profile, ATopographyListSuppliesOrExtendsTheTerrain) {
  Survey survey = line_survey(Array::wenner, 12, 1);
  survey.topography = {{0, 0, 100}, {22, 0, 111}};
  EXPECT_DOUBLE_EQ(profile_of(survey).electrodes[3].y(), 103);
  survey.topography = {{-10, 0, -4}, {40, 0, 9}};
  const Profile extended = profile_of(survey);
  EXPECT_EQ(extended.electrodes[3].y(), 0);
  EXPECT_DOUBLE_EQ(extended.terrain.height_at(-5), -2);
  EXPECT_DOUBLE_EQ(extended.terrain.height_at(500), 9);
}

TEST(Profile, RefusesOtherLayoutsByName) {
  const auto refusal = [](const Survey& survey, const std::string& cause) {
    EXPECT_THAT([&] { profile_of(survey); }, is_refused_with(cause));
  };
  refusal(placed([](int i) { return Position(i < 6 ? 0 : 5, 0, -1 - i % 6); }), "borehole");
  refusal(placed([](int i) { return Position(0, 0, -1 - i); }), "borehole");
  refusal(placed([](int i) { return Position(i % 4, (i - i % 4) / 4.0, 0); }), "3D");
  refusal(placed([](int i) { return Position(std::cos(i / 2.0), std::sin(i / 2.0), 0); }), "ring");
  refusal(placed([](int) { return Position(0, 0, 0); }), "distinct positions");
  Survey sunk = placed([](int i) { return Position(2 * i, 0, -5); });
  sunk.topography = {{0, 0, 0}, {11, 0, 0}, {22, 0, 0}};
  refusal(sunk, "buried");
}

}  // namespace
}  // namespace ohmlens
