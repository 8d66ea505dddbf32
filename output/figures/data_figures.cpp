#include "ohmlens/output/figures/data_figures.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <set>

#include "ohmlens/output/figures/pseudosection.h"

namespace ohmlens {
namespace {

constexpr int page_width = 1130;
constexpr Index max_marks = 30'000;  // more would only cover each other

/// Those that a figure shows.
struct Marks {
  std::vector<Index> readings;
  std::vector<Pixel> places;
  Eigen::AlignedBox2d box;
  bool is_pseudosection;
};

Marks marks_of(const Result& result) {
  Marks marks{.is_pseudosection = has_pseudosection(result.model)};
  const Index count = result.data.values.size();
  for (Index i = 0; i < count; i += count / max_marks + 1) {
    if (result.data.used(i)) {
      marks.readings.push_back(i);
    }
  }
  marks.places = places_of(result, marks.readings);
  std::ranges::for_each(marks.places, [&](const Pixel& place) { marks.box.extend(place); });
  const Pixel margin = 0.03 * marks.box.diagonal() +
                       Pixel::Constant(marks.is_pseudosection
                                           ? 0.2 * result.model.site.value().profile.value().spacing
                                           : 0.6);
  marks.box = marks.readings.empty()
                  ? Eigen::AlignedBox2d(Pixel(0, 0), Pixel(1, 1))
                  : Eigen::AlignedBox2d(marks.box.min() - margin, marks.box.max() + margin);
  return marks;
}

/// Between the levels of a pseudosection.
double least_rise(const Marks& marks) {
  std::set<double> levels;
  std::ranges::for_each(marks.places, [&](const Pixel& place) { levels.insert(place.y()); });
  double least = infinity;
  for (const auto [upper, lower] : levels | std::views::pairwise) {
    least = lower > 1.02 * upper ? std::min(least, lower - upper) : least;
  }
  return least;
}

Vector residuals_of(const Result& result) {
  return (result.predicted - result.data.values).cwiseQuotient(result.data.errors);
}

void draw_histogram(Figure& figure, const Result& result) {
  constexpr int n_bins = 41;
  const double reach =
      5 * std::max(1.0, std::ceil(std::sqrt(result.data.chi2(result.predicted)) - 0.5));
  const double step = 2 * reach / n_bins;
  const Vector residuals = residuals_of(result);
  Vector counts = Vector::Zero(n_bins);
  for (Index i = 0; i < residuals.size(); ++i) {
    if (result.data.used(i)) {
      ++counts[static_cast<Index>(std::clamp((residuals[i] + reach) / step, 0.0, n_bins - 1.0))];
    }
  }
  const double peak = counts.sum() * step / std::sqrt(2 * std::numbers::pi);
  const Axis across{-reach, reach, 90.5, 530.5, "(predicted − measured) / error"};
  const Axis up{0, 1.1 * std::max(counts.maxCoeff(), std::min(peak, 2 * counts.maxCoeff())), 260.5,
                30.5, "Readings"};
  for (int bin = 0; bin < n_bins; ++bin) {
    figure.fill(
        rectangle(across.pixel(bin * step - reach), across.pixel((bin + 0.9) * step - reach),
                  up.pixel(counts[bin]), up.first_pixel),
        accent);
  }
  std::vector<Pixel> bell;
  for (int point = -40; point <= 40; ++point) {
    bell.emplace_back(across.pixel(0.1 * point),
                      up.pixel(std::min(up.high, peak * std::exp(-0.005 * point * point))));
  }
  figure.stroke(bell, ink, 1.5, true);
  draw_axes(figure, across, up);
}

void draw_descent(Figure& figure, const std::vector<double>& history, double target) {
  const auto [least, most] = std::ranges::minmax(history);
  const Axis across{0, std::max(history.size() - 1.0, 4.0), 650.5, 1090.5, "Iteration"};
  const Axis up{std::clamp(least, 0.01 * target, target) / 1.5,
                1.5 * std::max(most, target),
                260.5,
                30.5,
                "χ²",
                true};
  std::vector<Pixel> line;
  for (const double chi2 : history) {
    figure.dot(line.emplace_back(across.pixel(line.size()), up.pixel(std::max(chi2, up.low))), 3);
  }
  figure.stroke(line, accent, 2);
  figure.stroke(std::array{Pixel(across.first_pixel, up.pixel(target)),
                           Pixel(across.last_pixel, up.pixel(target))},
                ink, 1.5, true);
  draw_axes(figure, across, up);
}

}  // namespace

std::string readings_figure(const Result& result, Figure::Format format,
                            const ReadingsStyle& style) {
  const Marks marks = marks_of(result);
  std::vector<std::pair<const char*, Vector>> panels{
      {"Measured", sizes_shown(result, result.data.values)(marks.readings)}};
  const bool has_model = result.predicted.size() > 0;
  if (has_model) {
    panels.emplace_back("Predicted", sizes_shown(result, result.predicted)(marks.readings));
    panels.emplace_back("Residuals", residuals_of(result)(marks.readings));
  }
  const ColourBar sizes({std::from_range, panels[0].second}, ColourScale::logarithmic,
                        name_of_sizes(result), style.range, style.palette);
  const ColourBar residuals({std::from_range, panels.back().second}, ColourScale::about_zero,
                            "(predicted − measured) / error");
  const bool is_stacked = marks.is_pseudosection || !has_model;
  const Pixel size = !has_model   ? Pixel(1000, 330)
                     : is_stacked ? Pixel(1000, 130)
                                  : Pixel(270, 330);
  const double top = style.title.empty() ? 30.5 : 70.5;
  const double bottom = top + size.y() + (is_stacked && has_model ? 410 : 0);
  const Pixel half =
      marks.is_pseudosection
          ? Pixel(std::clamp(0.5 * size.x() * result.model.site.value().profile.value().spacing /
                                 marks.box.diagonal().x(),
                             1.0, 12.0),
                  std::clamp(0.5 * size.y() * least_rise(marks) / marks.box.diagonal().y(), 3.5,
                             0.1 * size.y()))
          : Pixel((0.5 * size.cwiseQuotient(marks.box.diagonal())).cwiseMax(0.8));
  const std::unique_ptr<Figure> sheet =
      blank_figure(page_width, static_cast<int>(bottom + 130), format);
  Figure& figure = *sheet;
  figure.text(style.title, {page_width / 2.0, 16}, {0.5, 0}, false, title_size);
  const auto [horizontal_label, vertical_label] = axes_of_readings(result.model);
  for (int panel = 0; panel < std::ssize(panels); ++panel) {
    const Pixel corner = Pixel(90.5, top) + panel * (is_stacked ? Pixel(0, 205) : Pixel(365, 0));
    const Axis across{marks.box.min().x(), marks.box.max().x(), corner.x(), corner.x() + size.x(),
                      horizontal_label};
    const Axis down{marks.box.max().y(), marks.box.min().y(), corner.y() + size.y(), corner.y(),
                    vertical_label};
    const auto& [caption, values] = panels[panel];
    figure.clipped(corner, corner + size, [&] {
      for (Index i = 0; i < values.size(); ++i) {
        const Pixel at(across.pixel(marks.places[i].x()), down.pixel(marks.places[i].y()));
        figure.fill(
            rectangle(at.x() - half.x(), at.x() + half.x(), at.y() - half.y(), at.y() + half.y()),
            (panel < 2 ? sizes : residuals).at(values[i]));
      }
    });
    draw_axes(figure, across, down);
    figure.text(caption, corner - Pixel(0, 9), {0, 1});
  }
  sizes.draw(figure, has_model ? 310.5 : 590.5, bottom + 62, 440);
  if (has_model) {
    residuals.draw(figure, 870.5, bottom + 62, 440);
  }
  return figure.bytes();
}

std::string fit_figure(const Inversion& result, Figure::Format format) {
  const std::unique_ptr<Figure> sheet = blank_figure(page_width, 320, format);
  Figure& figure = *sheet;
  draw_histogram(figure, result);
  if (!result.is_comparison && !result.attempts.empty()) {
    std::vector<double> history;
    for (const HistoryRow& row : result.attempts.back().history) {
      history.push_back(row.iteration.chi2);
    }
    draw_descent(figure, history, result.stopping.target_chi2);
  }
  return figure.bytes();
}

}  // namespace ohmlens
