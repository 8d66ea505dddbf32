#include "ohmlens/output/figures/time_figure.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

namespace ohmlens {
namespace {

// Okabe and Ito's, which the colour-blind can tell apart.
constexpr std::array<Colour, 6> curve_colours{
    {accent, {0.84, 0.37, 0}, {0, 0.62, 0.45}, {0.8, 0.47, 0.65}, {0.9, 0.62, 0}, ink}};

/// At whole hours, days or months, in days.
std::vector<std::pair<double, std::string>> date_ticks(const Axis& axis) {
  using namespace std::chrono;
  constexpr double most = 8;
  const double span = axis.high - axis.low;
  const auto rounded = [](double least, std::initializer_list<int> steps) {
    const auto* const step = std::ranges::lower_bound(steps, least);
    return step != steps.end()
               ? *step
               : steps.end()[-1] * static_cast<int>(std::ceil(least / steps.end()[-1]));
  };
  const sys_days start{days(static_cast<int>(axis.low))};
  std::vector<std::pair<double, std::string>> ticks;
  if (span > 90) {
    const months step(rounded(span / 30.4 / most, {1, 2, 3, 6, 12}));
    for (year_month month = year_month_day(start).year() / January;
         in_days(sys_days(month / 1)) <= axis.high; month += step) {
      ticks.emplace_back(in_days(sys_days(month / 1)), std::format("{:%b %Y}", month));
    }
  } else {
    const hours step(rounded(24 * span / (most - 2), {1, 3, 6, 12, 24}));
    for (Date date = start; in_days(date) <= axis.high; date += step) {
      ticks.emplace_back(in_days(date), date_text(date));
    }
  }
  std::erase_if(ticks, [&](const auto& tick) { return tick.first < axis.low; });
  return ticks;
}

Axis axis_over(const std::vector<double>& values, double least_margin, const Pixel& pixels,
               const std::string& label) {
  const auto [low, high] = std::ranges::minmax(values);
  const double margin = std::max(0.05 * (high - low), least_margin);
  return {low - margin, high + margin, pixels.x(), pixels.y(), label};
}

}  // namespace

std::string time_figure(const TimeCurves& series, const std::string& title, Figure::Format format) {
  const bool has_dates = !series.dates.empty();
  std::vector<double> times;
  times.reserve(series.curves.at(0).second.size());
  for (Index step = 0; step < series.curves.at(0).second.size(); ++step) {
    times.push_back(has_dates ? in_days(series.dates[step]) : step);
  }
  Axis across = axis_over(times, 0.05, {100.5, 990.5}, has_dates ? "" : "Step");
  across.named_ticks = has_dates ? date_ticks(across) : across.named_ticks;
  const std::vector values(std::from_range, series.curves | std::views::values | std::views::join);
  Axis up = axis_over(values, 0.01 * std::abs(values[0]) + 1e-9, {390.5, 55.5}, series.label);
  if (!series.range.empty()) {
    std::tie(up.low, up.high) = std::pair(series.range[0], series.range[1]);
  }
  const auto n_key_rows = static_cast<int>(series.curves.size() + 2) / 3;
  const std::unique_ptr<Figure> sheet = blank_figure(1030, 450 + 24 * n_key_rows, format);
  sheet->text(title, {515, 16}, {0.5, 0}, false, title_size);
  for (const auto& [i, curve] : std::views::enumerate(series.curves)) {
    const Colour& colour = curve_colours.at(i % curve_colours.size());
    const bool is_dashed = i >= std::ssize(curve_colours);
    std::vector<Pixel> line;
    for (const auto [time, value] : std::views::zip(times, curve.second)) {
      line.emplace_back(across.pixel(time), up.pixel(value));
    }
    std::ranges::stable_sort(line, {}, [](const Pixel& point) { return point.x(); });
    sheet->clipped({across.first_pixel, up.first_pixel}, {across.last_pixel, up.last_pixel}, [&] {
      sheet->stroke(line, colour, 2.2, is_dashed);
      std::ranges::for_each(line, [&](const Pixel& point) { sheet->dot(point, 2.5); });
    });
    const Eigen::Vector2i key(100 + 300 * (i % 3), 452 + 24 * (i / 3));
    sheet->stroke(std::array<Pixel, 2>{key.cast<double>(), key.cast<double>() + Pixel(26, 0)},
                  colour, 3, is_dashed);
    sheet->text(curve.first, key.cast<double>() + Pixel(34, 0), {0, 0.5});
  }
  draw_axes(*sheet, across, up);
  return sheet->bytes();
}

}  // namespace ohmlens
