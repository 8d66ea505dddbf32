#include "ohmlens/survey/reference_survey.h"

namespace ohmlens {
namespace {

using Line = std::vector<int>;  // of electrodes

class Layout {
 public:
  explicit Layout(int cells_per_side) : cell_(1.0 / cells_per_side) {}

  /// In cells.
  Line add_line(const Position& first, const Position& step, int count) {
    Line line;
    for (int i = 0; i < count; ++i) {
      line.push_back(static_cast<int>(survey_.electrodes.size()));
      survey_.electrodes.emplace_back(cell_ * (first + i * step));
    }
    return line;
  }

  void pair_all(const Line& sources, const Line& sinks) {
    for (const int a : sources) {
      for (const int b : sinks) {
        dipoles_.emplace_back(a, b);
      }
    }
  }

  /// The receivers are lines of `count` nodes along x.
  Survey with_receivers(const std::vector<Position>& firsts, int count) {
    const auto first_receiver = static_cast<int>(survey_.electrodes.size());
    for (const Position& first : firsts) {
      add_line(first, Position::UnitX(), count);
    }
    survey_.readings.reserve(dipoles_.size() * firsts.size() * count);
    for (const auto& [a, b] : dipoles_) {
      for (int m = first_receiver; m < std::ssize(survey_.electrodes); ++m) {
        survey_.readings.push_back({.electrodes = {a, b, m, remote}});
      }
    }
    return std::move(survey_);
  }

  Survey with_receivers_on_top(int n) {
    std::vector<Position> firsts;
    for (int y = 0; y <= n; ++y) {
      firsts.emplace_back(0, y, n);
    }
    return with_receivers(firsts, n + 1);
  }

 private:
  double cell_;
  Survey survey_{.file = "reference case", .format = "generated"};
  std::vector<std::pair<int, int>> dipoles_;
};

}  // namespace

Survey square_reference_survey(int cells_per_side) {
  const int n = cells_per_side;
  Layout layout(n);
  const Line left = layout.add_line({0, 2, 0}, {0, 2, 0}, n / 2 - 1);
  layout.pair_all(left, layout.add_line(Position(n, 2, 0), {0, 2, 0}, n / 2 - 1));
  return layout.with_receivers({Position(1, 0, 0), Position(1, n, 0)}, n - 1);
}

Survey cube_reference_survey(int cells_per_side) {
  const int n = cells_per_side;
  Layout layout(n);
  for (const int x : {0, n}) {
    const Line edge = layout.add_line(Position(x, 0, 0), Position::UnitZ(), n);
    layout.pair_all(edge, layout.add_line(Position(n - x, n, 0), Position::UnitZ(), n));
  }
  return layout.with_receivers_on_top(n);
}

Survey walls_reference_survey(int cells_per_side) {
  const int n = cells_per_side;
  Layout layout(n);
  for (int z = 0; z < n; ++z) {
    for (int i = 1; i < n; ++i) {
      for (const auto& [node, across] : {std::pair(Position(0, i, z), Position(n, 0, 0)),
                                         std::pair(Position(i, 0, z), Position(0, n, 0))}) {
        const Line ends = layout.add_line(node, across, 2);
        layout.pair_all({ends[0]}, {ends[1]});
      }
    }
  }
  return layout.with_receivers_on_top(n);
}

}  // namespace ohmlens
