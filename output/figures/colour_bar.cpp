#include "ohmlens/output/figures/colour_bar.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "ohmlens/base/statistics.h"

namespace ohmlens {
namespace {

// Nine even samples of each palette. Viridis is by van der Walt and Smith (CC0), cividis by Nuñez,
// Anderton and Renslow, and the next four are Cynthia Brewer's Spectral, RdYlBu, RdBu and YlGnBu
// (Apache 2.0).
constexpr std::array<std::array<unsigned, 9>, 7> palettes{
    {{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725},
     {0x00224e, 0x1a386f, 0x434e6c, 0x61656f, 0x7d7c78, 0x9b9476, 0xbcae6c, 0xdec958, 0xfee838},
     {0x3288bd, 0x66c2a5, 0xabdda4, 0xe6f598, 0xffffbf, 0xfee08b, 0xfdae61, 0xf46d43, 0xd53e4f},
     {0x4575b4, 0x74add1, 0xabd9e9, 0xe0f3f8, 0xffffbf, 0xfee090, 0xfdae61, 0xf46d43, 0xd73027},
     {0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b},
     {0xffffd9, 0xedf8b1, 0xc7e9b4, 0x7fcdbb, 0x41b6c4, 0x1d91c0, 0x225ea8, 0x253494, 0x081d58},
     {0x202020, 0x3a3a3a, 0x545454, 0x6e6e6e, 0x888888, 0xa2a2a2, 0xbcbcbc, 0xd6d6d6, 0xf0f0f0}}};

Colour colour_of(unsigned rgb) {
  return {(rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0};
}

/// The finest round ones that leave at most so many bands.
std::vector<double> levels_within(const Axis& axis) {
  constexpr double most_bands = 21;
  const double decades = axis.logarithmic ? std::log10(axis.high / axis.low) : 0;
  const std::vector<std::vector<double>> series{
      {1, 1.1, 1.25, 1.4, 1.6, 1.8, 2, 2.25, 2.5, 2.8, 3.2, 3.6, 4, 4.5, 5, 5.6, 6.3, 7, 8, 9},
      {1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.3, 8},
      {1, 1.5, 2, 3, 5, 7},
      {1, 2, 5},
      {1}};
  std::vector<double> levels;
  if (decades > 0.4) {
    const auto digits = std::ranges::find_if(series.begin(), series.end() - 1, [&](auto& list) {
      return decades * static_cast<double>(list.size()) <= most_bands;
    });
    for (int power = std::floor(std::log10(axis.low)); power <= std::log10(axis.high); ++power) {
      std::ranges::for_each(*digits,
                            [&](double digit) { levels.push_back(digit * std::pow(10, power)); });
    }
  } else {
    const double step = round_step((axis.high - axis.low) / most_bands);
    for (auto count = std::llround(axis.low / step); count * step < axis.high; ++count) {
      levels.push_back(count * step);
    }
  }
  std::erase_if(levels, [&](double level) { return std::abs(axis.fraction(level) - 0.5) > 0.49; });
  return levels;
}

}  // namespace

Colour blend(const Colour& from, const Colour& to, double share) {
  return {std::lerp(from[0], to[0], share), std::lerp(from[1], to[1], share),
          std::lerp(from[2], to[2], share)};
}

ColourBar::ColourBar(std::vector<double> values, ColourScale scale, const std::string& label,
                     std::span<const double> ends, std::optional<Palette> palette) {
  const bool diverges = scale >= ColourScale::about_zero;
  palette_ = palette.value_or(diverges ? Palette::blue_red : Palette::viridis);
  const bool is_logarithmic = scale == ColourScale::logarithmic || scale == ColourScale::about_one;
  std::ranges::for_each(values,
                        [&](double& value) { value = is_logarithmic ? std::log(value) : value; });
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  values.resize(std::max<std::size_t>(values.size(), 1));
  const double low = quantile(values, 0.005);
  const double high = quantile(values, 0.995);
  const double middle = diverges ? 0 : (low + high) / 2;
  const double least = scale == ColourScale::logarithmic ? 0.2
                       : scale == ColourScale::linear    ? 0.01 * std::abs(middle) + 1e-9
                                                         : 0.02;
  const double reach = std::max({1.02 * (high - middle), 1.02 * (middle - low), least});
  axis_ = {is_logarithmic ? std::exp(middle - reach) : middle - reach,
           is_logarithmic ? std::exp(middle + reach) : middle + reach,
           0,
           0,
           label,
           is_logarithmic};
  if (!ends.empty()) {
    axis_.low = ends.front();
    axis_.high = ends.back();
  }
  levels_ = levels_within(axis_);
  // No change has a band of its own.
  std::erase_if(levels_, [&](double level) {
    return diverges && std::abs(level - (is_logarithmic ? 1 : 0)) < 1e-9;
  });
}

std::pair<double, double> ColourBar::ends_of(std::size_t band) const {
  return {band > 0 ? axis_.fraction(levels_[band - 1]) : 0,
          band < levels_.size() ? axis_.fraction(levels_[band]) : 1};
}

Colour ColourBar::of_band(std::size_t band) const {
  const auto [low, high] = ends_of(band);
  return at_fraction((low + high) / 2);
}

Colour ColourBar::at(double value) const {
  return of_band(std::ranges::lower_bound(levels_, value) - levels_.begin());
}

Colour ColourBar::at_fraction(double fraction) const {
  const double place = 8 * std::clamp(fraction, 0.0, 1.0);
  const int below = std::min(7, static_cast<int>(place));
  const auto& samples = palettes.at(std::to_underlying(palette_));
  return blend(colour_of(samples[below]), colour_of(samples[below + 1]), place - below);
}

void ColourBar::draw(Figure& figure, double centre, double top, double width) const {
  Axis axis = axis_;
  axis.first_pixel = centre - width / 2;
  axis.last_pixel = centre + width / 2;
  const double bottom = top + 16;
  for (std::size_t band = 0; band <= levels_.size(); ++band) {
    const auto [low, high] = ends_of(band);
    figure.fill(
        rectangle(axis.first_pixel + low * width, axis.first_pixel + high * width, top, bottom),
        of_band(band));
  }
  figure.stroke(rectangle(axis.first_pixel, axis.last_pixel, top, bottom));
  // Along a narrow logarithmic scale, the round numbers are too few.
  if (axis.logarithmic && axis.ticks(45).size() < 5) {
    for (const double level :
         levels_ | std::views::stride(levels_.size() * 50 / static_cast<std::size_t>(width) + 1)) {
      axis.named_ticks.emplace_back(level, std::format("{:g}", level));
    }
  }
  draw_bottom_axis(figure, axis, bottom);
}

}  // namespace ohmlens
