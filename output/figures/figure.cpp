#include "ohmlens/output/figures/figure.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/plug_in.h"
#include "ohmlens/output/figures/svg_figure.h"

namespace ohmlens {
namespace {

constexpr double tick_length = 5;

std::string tick_label(double value) { return std::format("{:.10g}", value + 0.0); }

}  // namespace

std::unique_ptr<Figure> blank_figure(int width, int height, Figure::Format format) {
  return format == Figure::Format::svg ? blank_svg_figure(width, height)
                                       : plug_in<CairoPlugIn>().blank_figure(width, height, format);
}

void Figure::clipped(const Pixel& corner, const Pixel& opposite,
                     const std::function<void()>& draw) {
  const Pixel low = corner.cwiseMin(opposite).array().floor();
  const Pixel high = corner.cwiseMax(opposite).array().ceil();
  within({{std::from_range, rectangle(low.x(), high.x(), low.y(), high.y())}}, draw);
}

double round_step(double least) {
  const double decade = std::pow(10, std::floor(std::log10(least)));
  return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

std::string css_of(const Colour& colour) {
  const auto byte = [&](int part) { return std::lround(255 * colour.at(part)); };
  return std::format("#{:02x}{:02x}{:02x}", byte(0), byte(1), byte(2));
}

std::array<Pixel, 5> rectangle(double left, double right, double top, double bottom) {
  return {Pixel(left, top), Pixel(right, top), Pixel(right, bottom), Pixel(left, bottom),
          Pixel(left, top)};
}

void draw_bottom_axis(Figure& figure, const Axis& axis, double row) {
  const double label_width = 12.0 * tick_label(std::round(axis.high)).size();
  std::vector ticks = axis.named_ticks;
  for (const double tick : axis.ticks(std::max(axis.logarithmic ? 45.0 : 70.0, label_width))) {
    if (axis.named_ticks.empty()) {
      ticks.emplace_back(tick, tick_label(tick));
    }
  }
  for (const auto& [tick, label] : ticks) {
    const double column = axis.pixel(tick);
    figure.stroke(std::array{Pixel(column, row), Pixel(column, row + tick_length)});
    figure.text(label, {column, row + 2 * tick_length}, {0.5, 0});
  }
  figure.text(axis.label, {(axis.first_pixel + axis.last_pixel) / 2, row + 32}, {0.5, 0});
}

double Axis::fraction(double value) const {
  return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

std::vector<double> Axis::ticks(double least_gap) const {
  if (low > high) {
    return Axis{high, low, first_pixel, last_pixel, "", logarithmic}.ticks(least_gap);
  }
  const double most = std::max(2.0, std::abs(last_pixel - first_pixel) / least_gap);
  std::vector<double> values;
  if (logarithmic && high > 6 * low) {
    const bool decades_only = std::log2(high / low) > most;
    const int stride = std::ceil(std::log10(high / low) / most);
    for (int power = std::floor(std::log10(low)); power <= std::log10(high); ++power) {
      for (const double digit : {1, 2, 5}) {
        const double value = digit * std::pow(10, power);
        if (value >= low && value <= high && (digit == 1 || !decades_only) && power % stride == 0) {
          values.push_back(value);
        }
      }
    }
    return values;
  }
  const double least_step = logarithmic ? high * std::log(high / low) / most : (high - low) / most;
  const double step = round_step(least_step);
  for (auto count = std::llround(std::ceil(low / step)); count * step <= high; ++count) {
    values.push_back(count * step);
  }
  return values;
}

void draw_axes(Figure& figure, const Axis& horizontal, const Axis& vertical) {
  const double left = horizontal.first_pixel;
  figure.stroke(rectangle(left, horizontal.last_pixel, vertical.last_pixel, vertical.first_pixel));
  draw_bottom_axis(figure, horizontal, vertical.first_pixel);
  constexpr double digit_width = 9.6;
  std::size_t longest = 0;
  for (const double tick : vertical.ticks(35)) {
    longest = std::max(longest, tick_label(tick).size());
    const double row = vertical.pixel(tick);
    figure.stroke(std::array{Pixel(left, row), Pixel(left - tick_length, row)});
    figure.text(vertical.is_lettered ? tick_label(tick) : "", {left - 2 * tick_length, row},
                {1, 0.5});
  }
  figure.text(vertical.is_lettered ? vertical.label : "",
              {left - 22 - digit_width * longest, (vertical.first_pixel + vertical.last_pixel) / 2},
              {0.5, 1}, true);
}

}  // namespace ohmlens
