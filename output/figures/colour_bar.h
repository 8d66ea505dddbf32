#pragma once

#include "ohmlens/output/figures/figure.h"

namespace ohmlens {

enum class ColourScale {
  linear,
  logarithmic,
  about_zero,  // these two run from blue through white to red
  about_one    // logarithmic
};

Colour blend(const Colour& from, const Colour& to, double share);

/// Perceptually uniform colours for some values. It leaves out the extreme 0.5% at each end, which
/// would take up most of the scale.
class ColourBar {
 public:
  ColourBar(std::vector<double> values, ColourScale scale, const std::string& label);

  Colour at(double value) const { return at_fraction(axis_.fraction(value)); }
  std::pair<double, double> range() const { return {axis_.low, axis_.high}; }
  /// Level, with the middle of its upper edge at the given pixel.
  void draw(Figure& figure, double centre, double top, double width = 500) const;

 private:
  Colour at_fraction(double fraction) const;

  Axis axis_;
  bool diverges_;
};

}  // namespace ohmlens
