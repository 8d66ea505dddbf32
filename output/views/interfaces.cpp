#include "ohmlens/output/views/interfaces.h"

#include <cmath>
#include <ranges>

#include "ohmlens/output/views/ground_probe.h"

namespace ohmlens {
namespace {

constexpr Index n_probed_depths = 120;
constexpr std::size_t points_at_a_time = 4000;

// A place counts the samples of a column, and may lie between two.

double value_at(const Vector& column, double place) {
  const Index above = std::min(static_cast<Index>(place), column.size() - 2);
  return std::lerp(column[above], column[above + 1], place - static_cast<double>(above));
}

double zero_of(const Vector& column, InterfaceRule::Crossing crossing) {
  double place = missing;
  for (Index i = 0; i + 1 < column.size(); ++i) {
    if (column[i] * column[i + 1] <= 0 && column[i] != column[i + 1] &&
        (std::isnan(place) || crossing == InterfaceRule::Crossing::last)) {
      place = static_cast<double>(i) + column[i] / (column[i] - column[i + 1]);
    }
  }
  return place;
}

/// The steepest part of the largest unbroken change in the wanted direction. The steepest sample of
/// all would often be a small step among the fine cells at the surface.
double steepest_place(const Vector& logs, const Vector& depths, InterfaceRule::Kind kind) {
  constexpr double least_change = 0.1;  // of ln rho
  constexpr double focus = 3;           // the power of the gradient that weighs the places
  const auto change = [&](Index i) { return logs[i + 1] - logs[i]; };
  const auto go_together = [&](Index one, Index next) { return change(one) * change(next) > 0; };
  double largest = least_change;
  double place = missing;
  for (const auto run :
       std::views::iota(Index{0}, logs.size() - 1) | std::views::chunk_by(go_together)) {
    const double total = logs[run.back() + 1] - logs[run.front()];
    const double size = kind == InterfaceRule::Kind::rise   ? total
                        : kind == InterfaceRule::Kind::fall ? -total
                                                            : std::abs(total);
    if (size > largest) {
      largest = size;
      Eigen::Vector2d moments(0, 0);
      for (const Index i : run) {
        const double height = depths[i + 1] - depths[i];
        moments +=
            height * std::pow(std::abs(change(i)) / height, focus) * Eigen::Vector2d(1, i + 0.5);
      }
      place = moments[1] / moments[0];
    }
  }
  return place;
}

/// From a place in one direction, as far as the margin stays positive and the model reaches.
double reach_of_band(const Vector& margin, double place, int direction) {
  double last = place;
  double last_margin = 0;
  for (auto i = static_cast<Index>(place) + (direction > 0 ? 1 : 0);
       i >= 0 && i < margin.size() && !std::isnan(margin[i]); i += direction) {
    if (margin[i] < 0) {
      return std::lerp(last, static_cast<double>(i), last_margin / (last_margin - margin[i]));
    }
    last = static_cast<double>(i);
    last_margin = margin[i];
  }
  return last;
}

}  // namespace

std::vector<InterfacePick> pick_interface(const Model& model, const InterfaceRule& rule,
                                          const std::vector<Position>& points,
                                          std::optional<double> depth) {
  const double deepest = std::min(depth.value_or(infinity), depth_seen(model, true));
  // Like the cells, the samples thin out with depth.
  const Vector depths = deepest * Eigen::ArrayXd::LinSpaced(n_probed_depths, 0, 1).pow(1.7);
  const bool has_band = model.fields.contains("lower");
  std::vector<InterfacePick> picks;
  for (const auto part : points | std::views::chunk(points_at_a_time)) {
    const GroundProbe probe(model, {std::from_range, part}, depths);
    const auto logs_of = [&](const Vector& values) { return probe(values.array().log()); };
    const Matrix logs = logs_of(model.resistivity());
    const Matrix visibility = probe(visibility_of(model));
    const Matrix lower = has_band ? logs_of(model.fields.at("lower")) : Matrix();
    const Matrix upper = has_band ? logs_of(model.fields.at("upper")) : Matrix();
    for (Index i = 0; i < logs.cols(); ++i) {
      InterfacePick& pick = picks.emplace_back();
      const double place =
          rule.kind == InterfaceRule::Kind::value
              ? zero_of(logs.col(i).array() - std::log(rule.resistivity), rule.crossing)
              : steepest_place(logs.col(i), depths, rule.kind);
      if (std::isnan(place)) {
        continue;
      }
      pick.depth = value_at(depths, place);
      pick.is_seen = value_at(visibility.col(i), place) > 0;
      if (has_band) {
        const double level = value_at(logs.col(i), place);
        const Vector margin = (upper.col(i).array() - level).min(level - lower.col(i).array());
        pick.shallowest = value_at(depths, reach_of_band(margin, place, -1));
        pick.deepest = value_at(depths, reach_of_band(margin, place, 1));
      }
    }
  }
  return picks;
}

}  // namespace ohmlens
