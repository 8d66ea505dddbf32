
#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/geometry/draping.h"
#include "ohmlens/survey/io/formats/geotomo.h"
#include "ohmlens/survey/io/formats/readers.h"

namespace ohmlens {
namespace {

enum ArrayCode {
  wenner = 1,
  pole_pole,
  dipole_dipole,
  wenner_beta,
  wenner_gamma,
  pole_dipole,
  schlumberger,
  equatorial,
  offset_pole_dipole = 10,
  gradient = 15
};

constexpr double relative_tolerance = 0.04;  // of the unit spacing; n and midpoints are rounded
/// The same for a general array, which lists its positions.
constexpr double general_tolerance = 1e-3;
constexpr double least_spacing = 1e-6;  // m; a smaller one stands for zero

/// Of A, B, M and N from the leftmost electrode, for a dipole length and a gap of n times that.
std::array<double, 4> offsets_of(int code, double a, double gap) {
  switch (code) {
    case wenner:
      return {0, 3 * a, a, 2 * a};
    case pole_pole:
      return {0, infinity, a, infinity};
    case dipole_dipole:
      return {a, 0, a + gap, 2 * a + gap};
    case wenner_beta:
      return {a, 0, 2 * a, 3 * a};
    case wenner_gamma:
      return {0, 2 * a, a, 3 * a};
    case schlumberger:
      return {0, 2 * gap + a, gap, gap + a};
    case equatorial:
      return {0, 0, a, a};
    default:
      return gap > 0 ? std::array{0.0, infinity, gap, gap + a}
                     : std::array{a - gap, infinity, a, 0.0};
  }
}

class Res2DInv {
 public:
  explicit Res2DInv(TextTable table) : table_(std::move(table)) {
    table_.allow_mixed_separators();
    survey_.format = "res2dinv";
  }

  Survey read(const ReadOptions& options) {
    constexpr int with_windows = 11;
    const std::string_view title = title_of(table_);
    read_array();
    const int count = header_flag(table_, max_readings, "the number of readings");
    const int count_line = table_.line();
    x_flag_ = header_flag(table_, 2, "the type of x-location");
    const int ip_flag = header_flag(table_, max_readings, "the IP flag");
    if (ip_flag > 1 && ip_flag != with_windows) {
      table_.fail(
          std::format("the IP flag is {}, but must be 0, 1 or 11; Res2DInv's time-lapse "
                      "files are not supported, so export each time by itself",
                      ip_flag));
    }
    values_.read_blocks(table_, ip_flag, survey_);
    ElectrodeRegistry registry(is_general() ? general_tolerance * spacing_
                                            : relative_tolerance * spacing_);
    read_announced_rows(table_, count, count_line, [&] {
      add_reading(survey_, is_general() ? general_row(registry) : indexed_row(registry), table_);
    });
    registry.hand_over(survey_);
    if (survey_.electrodes.empty()) {
      table_.fail("the file holds no readings");
    }
    values_.finish(survey_, title, options);
    add_finite_poles();
    survey_.follows_tape = !is_general() || x_flag_ == 2;
    if (is_general() && x_flag_ == 2) {
      at_this_line([&] { level_tape(survey_); });
    }
    read_topography();
    read_closing_flags();
    return std::move(survey_);
  }

 private:
  bool is_general() const { return code_ == general_array || code_ == gradient; }

  void read_array() {
    spacing_ = header_number(table_, "the unit electrode spacing");
    if (!(spacing_ > least_spacing && spacing_ < max_coordinate)) {
      table_.fail("the unit electrode spacing must be positive");
    }
    code_ = header_flag(table_, 100, "the array code");
    if (code_ == 12 || code_ == 13) {
      table_.fail(
          std::format("Res2DInv's cross-borehole layout (array code {}) is not supported; "
                      "export a general array (code 11)",
                      code_));
    } else if (is_general()) {
      values_.read_general_header(table_);
    } else if (code_ == equatorial || code_ == offset_pole_dipole) {
      width_ = header_number(table_, "the distance between the two lines");
    } else if (code_ < wenner || code_ > schlumberger) {
      table_.fail(std::format("Res2DInv's array code {} is not supported", code_));
    }
    if (TextTable ahead = table_; ahead.next_fields() && ahead.mentions("remote")) {
      read_finite_poles();
    }
  }

  void read_finite_poles() {
    for (TextTable ahead = table_; ahead.next_fields() && ahead.n_numbers() != 1; table_ = ahead) {
      if (ahead.starts_with_number()) {
        ahead.expect_numbers(3, "the position of a remote electrode");
        poles_.emplace_back(ahead.coordinate(0), ahead.coordinate(1), ahead.coordinate(2));
      }
      has_exact_factors_ = has_exact_factors_ || ahead.mentions("exact");
    }
  }

  Reading general_row(ElectrodeRegistry& registry) {
    const int count = n_listed_electrodes(table_);
    Reading reading = values_.read(table_, 1 + 2 * count);
    reading.electrodes = listed_electrodes(table_, 1, count, 2, registry);
    return reading;
  }

  Reading indexed_row(ElectrodeRegistry& registry) {
    const bool has_poles = code_ == pole_dipole || code_ == offset_pole_dipole;
    const bool has_n = code_ == dipole_dipole || code_ == schlumberger || has_poles;
    Reading reading = values_.read(table_, has_n ? 3 : 2);
    const double a = snapped(table_.coordinate(1));
    const double gap = has_n ? snapped(a * table_.coordinate(2)) : a;
    if (!(a > 0 && (gap > 0 || (has_poles && gap < 0)))) {
      table_.fail("the spacing a and the factor n must be positive");
    }
    const auto offsets = offsets_of(code_, a, gap);
    const double middle = code_ == pole_dipole ? (offsets[0] + offsets[2]) / 2
                          : has_poles          ? (std::abs(gap) + a) / 2
                          : code_ == pole_pole ? a / 2
                                               : std::ranges::max(offsets) / 2;
    const double left = on_grid(table_.coordinate(0) - (x_flag_ == 1 ? middle : 0));
    const auto electrode = [&](int role) {
      const bool is_beside = code_ == equatorial ? role % 2 == 1 : role == 0;
      return registry.at({left + offsets[role], is_beside ? width_ : 0, 0}, table_);
    };
    reading.electrodes = {electrode(0), electrode(1), electrode(2), electrode(3)};
    return reading;
  }

  /// Midpoints are rounded, so a left end near the grid of the first one lies on it.
  double on_grid(double x) {
    // In unit spacings. A smaller gap leaves the file's own number as it is, and one of a quarter
    // or more is meant.
    constexpr double on_node = 1e-9;
    constexpr double off_grid = 0.22;
    first_left_ = std::isnan(first_left_) ? x : first_left_;
    const double node = first_left_ + spacing_ * std::round((x - first_left_) / spacing_);
    const double gap = std::abs(x - node);
    return x_flag_ == 1 && gap > on_node * spacing_ && gap < off_grid * spacing_ ? node : x;
  }

  /// n = 1.33 stands for 4/3.
  double snapped(double length) const {
    const double whole = spacing_ * std::round(length / spacing_);
    return whole != 0 && std::abs(length - whole) < relative_tolerance * spacing_ ? whole : length;
  }

  void add_finite_poles() {
    if (!has_exact_factors_ && !poles_.empty()) {
      pin_factors(survey_);
    }
    for (std::size_t pole = 0; pole < std::min<std::size_t>(poles_.size(), 2); ++pole) {
      for (Reading& reading : survey_.readings) {
        int& electrode = pole == 0 ? reading.electrodes.b : reading.electrodes.n;
        electrode = electrode == remote ? static_cast<int>(survey_.electrodes.size()) : electrode;
      }
      survey_.electrodes.push_back(poles_[pole]);
    }
  }

  void read_topography() {
    if (table_.mentions("topo") && !table_.starts_with_number()) {
      table_.next_numbers();
    }
    int flag = table_.starts_with_number() ? table_.whole_number(0, 2, "the topography flag") : 0;
    if (flag == 0) {
      return;
    }
    const int count = header_flag(table_, max_readings, "the number of topography points");
    const int count_line = table_.line();
    std::vector<Position> points;
    table_.next_fields();
    table_.read_rows(count, count_line, "topography points", [&] {
      table_.expect_numbers(2, "a topography point");
      points.emplace_back(table_.coordinate(0), 0, table_.coordinate(1));
    });
    if (table_.n_numbers() == 2) {
      table_.fail(std::format("line {} announces {} points, but more follow", count_line, count));
    }
    const int first = table_.starts_with_number()
                          ? table_.whole_number(0, count, "the first electrode's point")
                          : 0;
    // A line that starts later than that point may merely lack its first electrodes.
    if (const double shift = first > 0 ? survey_.electrodes[0].x() - points[first - 1].x() : 0;
        shift < -relative_tolerance * spacing_) {
      std::ranges::for_each(points, [&](Position& point) { point.x() += shift; });
      survey_.notes.push_back(std::format(
          "The topography is shifted by {:g} m, so that its point {} is at the first electrode.",
          shift, first));
    } else if (shift > relative_tolerance * spacing_) {
      survey_.warnings.push_back(
          std::format("The first electrode in use is {:g} m past topography point {}, where the "
                      "file puts the first electrode. The distances are taken as they stand.",
                      shift, first));
    }
    if (flag == 1 && survey_.follows_tape) {
      points = along_the_ground(points, survey_.electrodes[0].x());
      flag = 2;
    }
    at_this_line([&] { drape_line(survey_, points, flag == 2); });
  }

  void at_this_line(const std::function<void()>& step) const {
    try {
      step();
    } catch (const InputError& error) {
      table_.fail(error.what());
    }
  }

  void read_closing_flags() {
    const auto next_is_set = [&] {
      return table_.next_fields() && table_.n_numbers() == 1 && table_.number(0) != 0;
    };
    if (next_is_set()) {
      survey_.warnings.push_back(
          std::format("Res2DInv's fixed regions (line {}), and what follows them, are not applied.",
                      table_.line()));
    } else if (table_.starts_with_number() && next_is_set()) {
      table_.fail("Res2DInv's block for a water layer is not supported");
    }
  }

  TextTable table_;
  Survey survey_;
  ValueColumns values_;
  double spacing_ = 1;
  double first_left_ = missing;
  int code_ = 0;
  int x_flag_ = 0;
  double width_ = 0;  // between the two lines of an equatorial or offset array
  std::vector<Position> poles_;
  bool has_exact_factors_ = false;
};

}  // namespace

Survey read_res2dinv(TextTable table, const ReadOptions& options) {
  return Res2DInv(std::move(table)).read(options);
}

}  // namespace ohmlens
