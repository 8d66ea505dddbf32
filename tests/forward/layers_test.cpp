#include <numbers>

#include "ohmlens/forward/layers/layered_earth.h"
#include "support.h"

namespace ohmlens {
namespace {

/// Of a unit current over two layers, by images. Both points lie in the upper one, at y = -depth.
double by_images(const Position& source, const Position& receiver, double top, double bottom,
                 double depth) {
  const double reflection = (bottom - top) / (bottom + top);
  const double across = std::hypot(source.x() - receiver.x(), source.z() - receiver.z());
  const auto pair_at = [&](double shift) {
    return 1 / std::hypot(across, shift + source.y() - receiver.y()) +
           1 / std::hypot(across, shift + source.y() + receiver.y());
  };
  double sum = pair_at(0);
  double strength = reflection;
  for (int image = 1; std::abs(strength) > 1e-14; ++image, strength *= reflection) {
    sum += strength * (pair_at(2 * image * depth) + pair_at(-2 * image * depth));
  }
  return top * sum / (4 * std::numbers::pi);
}

Survey schlumberger() {
  Survey survey;
  for (int i = 0; i < 16; ++i) {
    const double half = std::pow(10, 0.2 * i);
    for (const double x :
         {-half, half, -half / (i % 2 == 0 ? 5 : 50), half / (i % 2 == 0 ? 5 : 50)}) {
      survey.electrodes.emplace_back(x, 0, 0);
    }
    survey.readings.push_back({{4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3}});
  }
  return survey;
}

Survey borehole() {
  Survey survey = line_survey(Array::pole_dipole, 8, 4);
  for (Position& electrode : survey.electrodes) {
    electrode = {0, -0.3 - electrode.x() / 3, 0};
  }
  return survey;
}

Vector readings_over(const Survey& survey, const Layers& layers) {
  const Protocol protocol = protocol_of(survey);
  const LayeredEarth earth(survey.electrodes, protocol);
  return earth.terms_of(protocol) * earth.potentials(layers);
}

TEST(LayeredEarth, AgreesWithTheImagesOfTwoLayers) {
  double worst = 0;
  for (const Survey& survey : {schlumberger(), line_survey(Array::dipole_dipole, 12, 8),
                               line_survey(Array::pole_pole, 12, 8), borehole()}) {
    for (const double bottom : {0.1, 10.0, 100.0, 1e3, 1e5}) {
      const Vector exact =
          from_potentials(survey, [&](const Position& source, const Position& receiver) {
            return by_images(source, receiver, 100, bottom, 6);
          });
      const Vector found = readings_over(survey, {Vector{{6.0}}, Vector{{0.01, 1 / bottom}}});
      worst = std::max(worst, (found.array() / exact.array() - 1).abs().maxCoeff());
    }
  }
  RecordProperty("worst", testing::PrintToString(worst));
  EXPECT_LT(worst, 1e-4);
}

TEST(LayeredEarth, AnInterfaceBetweenEqualLayersChangesNothing) {
  const Vector plain = readings_over(borehole(), {Vector{{2.1}}, Vector{{0.01, 0.2}}});
  EXPECT_TRUE(readings_over(borehole(), {Vector{{0.7, 2.1, 4.0}}, Vector{{0.01, 0.01, 0.2, 0.2}}})
                  .isApprox(plain, 1e-10));
}

TEST(LayeredEarth, HasTheDerivativesOfItsPotentials) {
  const Layers layers{Vector{{1.2, 3.4, 20}}, Vector{{0.01, 0.3, 0.002, 0.05}}};
  for (const Survey& survey : {schlumberger(), borehole()}) {
    const LayeredEarth earth(survey.electrodes, protocol_of(survey));
    const Matrix derivatives = earth.derivatives(layers);
    for (Index entry = 0; entry < 7; ++entry) {
      const auto moved = [&](double factor) {
        Layers other = layers;
        (entry < 4 ? other.conductivities[entry] : other.depths[entry - 4]) *= factor;
        return earth.potentials(other);
      };
      const double value = entry < 4 ? layers.conductivities[entry] : layers.depths[entry - 4];
      const Vector difference = (moved(1 + 1e-4) - moved(1 - 1e-4)) / (2e-4 * value);
      EXPECT_TRUE(difference.isApprox(derivatives.col(entry), 1e-5)) << entry;
    }
  }
}

}  // namespace
}  // namespace ohmlens
