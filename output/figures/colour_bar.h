#pragma once

#include <optional>

#include "ohmlens/output/figures/figure.h"

namespace ohmlens {

enum class ColourScale {
  linear,
  logarithmic,
  about_zero,  // these two run from blue through white to red
  about_one    // logarithmic
};

enum class Palette { viridis, cividis, spectral, blue_yellow_red, blue_red, blues, grey };
inline constexpr auto palette_names =
    "viridis|cividis|spectral|blue-yellow-red|blue-red|blues|grey";

Colour blend(const Colour& from, const Colour& to, double share);

/// Bands of colour between round values.
class ColourBar {
 public:
  /// Without `ends` it leaves out the extreme 0.5% at each, which would take up most of the scale.
  /// The default palettes are perceptually uniform, and suit the colour-blind.
  ColourBar(std::vector<double> values, ColourScale scale, const std::string& label,
            std::span<const double> ends = {}, std::optional<Palette> palette = {});

  Colour at(double value) const;
  /// Between the bands, rising.
  const std::vector<double>& levels() const { return levels_; }
  /// 0 lies under the first level.
  Colour of_band(std::size_t band) const;
  /// From 0 to 1 along the palette.
  Colour at_fraction(double fraction) const;
  bool is_logarithmic() const { return axis_.logarithmic; }
  const std::string& label() const { return axis_.label; }
  std::pair<double, double> range() const { return {axis_.low, axis_.high}; }
  /// Level, with the middle of its upper edge at the given pixel.
  void draw(Figure& figure, double centre, double top, double width = 500) const;

 private:
  std::pair<double, double> ends_of(std::size_t band) const;

  Axis axis_;
  Palette palette_;
  std::vector<double> levels_;
};

}  // namespace ohmlens
