
#include <algorithm>
#include <cmath>
#include <format>
#include <map>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/io/formats/readers.h"

namespace ohmlens {
namespace {

/// Whether the values fall with distance, as voltages do even over a thin conductive sheet, whose
/// logarithmic potential is the slowest to fall. Apparent chargeabilities do not.
bool could_be_voltages(const Survey& survey) {
  constexpr std::size_t max_samples = 10'000;  // more would not change the verdict
  // The values are no voltages if enough of them, over a wide enough range of the sheet's log
  // voltage, rise with it at a slope that is clearly below a voltage's 1.
  constexpr double least_samples = 20;
  constexpr double least_variance = 0.15;
  constexpr double least_slope = 0.5;
  constexpr double n_standard_errors = 3;
  std::vector<Eigen::Vector2d> logs;  // of the sheet's voltage and of the value
  Eigen::Vector2d mean = Eigen::Vector2d::Zero();
  for (const Reading& reading : survey.readings) {
    double sheet = 0;
    double balance = 0;
    for (const auto [source, receiver, sign] : PolePairs(reading.electrodes)) {
      sheet += sign * std::log((survey.electrodes[source] - survey.electrodes[receiver]).norm());
      balance += sign;
    }
    if (balance == 0 && std::isnormal(sheet) && std::isnormal(reading.resistance)) {
      mean += logs.emplace_back(std::log(std::abs(sheet)), std::log(std::abs(reading.resistance)));
    }
    if (logs.size() >= max_samples) {
      break;
    }
  }
  const auto count = static_cast<double>(logs.size());
  Eigen::Matrix2d covariance = Eigen::Matrix2d::Zero();
  for (const Eigen::Vector2d& pair : logs) {
    covariance += (pair - mean / count) * (pair - mean / count).transpose() / count;
  }
  const double slope = covariance(0, 1) / covariance(0, 0);
  const double slope_error = std::sqrt(covariance(1, 1) / covariance(0, 0) / count);
  return !(count >= least_samples && covariance(0, 0) > least_variance &&
           slope + n_standard_errors * slope_error < least_slope);
}

class Ubc {
 public:
  explicit Ubc(TextTable table) : table_(std::move(table)) { survey_.format = "ubc"; }

  Survey read(bool has_count) {
    advance();
    const int count_line = table_.line();
    int count = 0;
    if (has_count) {
      count = table_.whole_number(0, max_readings, "the number of sources");
      advance();
    }
    const int n_found = has_blocks() ? read_blocks() : read_simple_rows();
    if (has_count && n_found != count) {
      table_.fail(std::format("line {} announces {} sources, but the file has {}", count_line,
                              count, n_found));
    }
    // Or else these are a header and a source.
    if (!has_count && n_found < 2 && width_ < 4) {
      table_.fail("the file ends too early");
    }
    if (n_axes_ == 2) {
      settle_second_axis();
    }
    registry_.hand_over(survey_);
    settle_values();
    return std::move(survey_);
  }

 private:
  /// To the next row of numbers, minding the keywords on the way.
  bool advance() {
    while (table_.next_fields() && !table_.starts_with_number()) {
      if (table_.mentions("iptype")) {
        const std::size_t digit = table_.text().find_first_of("012");
        const int type = digit == std::string_view::npos ? -1 : table_.text()[digit] - '0';
        if (type < 0 || (!survey_.readings.empty() && type != ip_type_)) {
          table_.fail("IPTYPE must be 0, 1 or 2, and the same throughout the file");
        }
        ip_type_ = type;
      }
      is_general_ =
          is_general_ || table_.mentions("general format") || table_.mentions("common_current");
      is_surface_ = is_surface_ || table_.mentions("surface format");
    }
    return !table_.fields().empty();
  }

  bool has_blocks() {
    const std::size_t width = table_.n_numbers();
    const double last = width > 0 ? table_.number(width - 1) : 0;
    if (width != 5) {
      return width == 3 || width == 7;
    }
    // A simple row ends in a voltage, and a source in a count, which may be written as a real.
    TextTable next = table_;
    next.next_numbers();
    return last >= 1 && last == std::floor(last) &&
           (is_general_ || is_surface_ || next.n_numbers() != width ||
            table_.fields()[4].find_first_of(".,eE") == std::string_view::npos);
  }

  /// Two equal positions are a pole.
  std::pair<int, int> dipole(std::size_t field) {
    std::array<Position, 2> ends{Position::Zero(), Position::Zero()};
    for (Position& end : ends) {
      for (Index axis = 0; axis < n_axes_; ++axis) {
        end[axis] = table_.number(field++);
      }
    }
    const int first = registry_.at(ends[0], table_);
    return {first, ends[0] == ends[1] ? remote : registry_.at(ends[1], table_)};
  }

  void add(std::pair<int, int> source, std::size_t field) {
    const std::size_t first_value = field + 2 * n_axes_;
    if (survey_.readings.empty()) {
      width_ = std::clamp(table_.n_numbers(), first_value, first_value + 2);
    }
    table_.expect_numbers(width_, "a reading of this UBC file");
    const auto [m, n] = dipole(field);
    add_reading(
        survey_,
        {.electrodes = {source.first, source.second, m, n},
         .resistance = width_ > first_value ? table_.number(first_value) : missing,
         .absolute_error = width_ > first_value + 1 ? table_.number(first_value + 1) : missing},
        table_);
  }

  int read_blocks() {
    n_axes_ = static_cast<Index>(table_.n_numbers() / 2);
    int n_sources = 0;
    for (; !table_.fields().empty(); ++n_sources) {
      table_.expect_numbers(2 * n_axes_ + 1, "a source of this UBC file");
      const std::pair<int, int> source = dipole(0);
      const int count = table_.whole_number(2 * n_axes_, max_readings, "the number of receivers");
      const int count_line = table_.line();
      if (count == 0 && n_sources == 0) {
        table_.fail("the first source has no receivers");
      }
      for (int row = 0; row < count; ++row) {
        if (!advance()) {
          table_.fail(std::format("line {} announces {} receivers, but only {} follow", count_line,
                                  count, row));
        }
        add(source, 0);
      }
      advance();
    }
    return n_sources;
  }

  int read_simple_rows() {
    for (; !table_.fields().empty(); advance()) {
      if (table_.n_numbers() < 5 && survey_.readings.empty()) {
        table_.fail("a reading of UBC's simple format has four positions and a value");
      }
      add(dipole(0), 2);
    }
    is_bare_ = !ip_type_ && !is_general_ && !is_surface_;
    survey_.notes.emplace_back(
        "The columns are taken as in UBC's simple format: x of A, B, M and N, then V/A.");
    return static_cast<int>(survey_.readings.size());
  }

  /// Two coordinates are x z in DCIP2D's general format, but x y in DCIP3D's surface format.
  void settle_second_axis() {
    std::map<double, double> heights;
    bool is_stacked = false;
    bool is_below_zero = true;
    for (const Position& position : registry_.positions()) {
      is_stacked = !heights.try_emplace(position.x(), position.y()).second || is_stacked;
      is_below_zero = is_below_zero && position.y() <= 0;
    }
    const bool is_height = !is_surface_ && (is_general_ || !is_stacked || is_below_zero);
    if (is_height) {
      registry_.swap_y_and_z();
    }
    if (!is_surface_ && !is_general_) {
      survey_.notes.push_back(std::format(
          "The two coordinates are taken as x and {}; a line \"! {} FORMAT\" would "
          "make them x and {}.",
          is_height ? 'z' : 'y', is_height ? "surface" : "general", is_height ? 'y' : 'z'));
    }
  }

  void note_values() {
    const std::size_t first = width_ - (survey_.has(&Reading::absolute_error) ? 2 : 1);
    const bool is_ip = ip_type_ > 0;
    const std::string unit = ip_type_ == 1 ? "" : "V/A";
    if (survey_.has(&Reading::resistance)) {
      note_columns(survey_, 0, first, "positions");
      note_column(survey_, first, is_ip ? Quantity::polarization : Quantity::resistance, unit);
      survey_.columns.back().is_unit_assumed = is_bare_;
    }
    if (survey_.has(&Reading::absolute_error)) {
      note_column(survey_, first + 1,
                  is_ip ? Quantity::polarization_error : Quantity::absolute_error, unit);
    }
  }

  void settle_values() {
    if (!ip_type_ && !is_bare_ && !could_be_voltages(survey_)) {
      ip_type_ = 1;
      survey_.notes.emplace_back(
          "The values do not fall with distance, so they are taken as "
          "chargeabilities; a line IPTYPE=0 would make them V/A.");
    }
    note_values();
    if (ip_type_ > 0) {
      survey_.polarization_unit = ip_type_ == 2 ? "V/A" : "";
      for (Reading& reading : survey_.readings) {
        std::swap(reading.polarization, reading.resistance);
        std::swap(reading.polarization_error, reading.absolute_error);
      }
    }
  }

  TextTable table_;
  Survey survey_;
  ElectrodeRegistry registry_;
  Index n_axes_ = 1;
  std::size_t width_ = 0;
  std::optional<int> ip_type_;
  bool is_general_ = false;
  bool is_surface_ = false;
  bool is_bare_ = false;  // simple rows without a keyword
};

}  // namespace

Survey read_ubc(TextTable table, const ReadOptions& /*options*/) {
  TextTable ahead = table;
  ahead.next_numbers();
  const std::size_t first_width = ahead.n_numbers();
  const double first = first_width > 0 ? ahead.number(0) : 0;
  ahead.next_numbers();
  const std::size_t second_width = ahead.n_numbers();
  if (first_width != 3 || second_width == 2 || second_width == 4 || first < 1 ||
      first != std::floor(first)) {
    return Ubc(std::move(table)).read(first_width == 1);
  }
  // A header such as "27 1 1" looks like a source whose receivers have no standard deviations.
  try {
    return Ubc(table).read(true);
  } catch (const InputError& with_header) {
    try {
      return Ubc(table).read(false);
    } catch (const InputError& without) {
      throw without.line() > with_header.line() ? without : with_header;
    }
  }
}

}  // namespace ohmlens
