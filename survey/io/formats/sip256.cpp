#include <cmath>
#include <format>
#include <map>
#include <numbers>
#include <ranges>

#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/spectra.h"

namespace ohmlens {
namespace {

constexpr double degree = 1000 * std::numbers::pi / 180;  // in mrad

class Sip256 {
 public:
  explicit Sip256(TextTable table) : table_(std::move(table)) {
    survey_.format = "sip256";
    survey_.polarization_unit = "mrad";
    survey_.follows_tape = true;
  }

  Survey read() {
    bool is_in_layout = false;
    while (table_.next_fields()) {
      if (table_.starts_with_number()) {
        is_in_layout ? read_stakes() : read_harmonic();
        continue;
      }
      const std::string row = lower_case(trimmed(table_.text()));
      is_in_layout = row.starts_with("[begin layout]");
      if (row.starts_with("reading:") || row.starts_with("remote unit:")) {
        end_spectrum();
        start_spectrum(row);
      }
    }
    end_spectrum();
    registry_.hand_over(survey_);
    note_columns(survey_, 0, 1, "frequency");
    note_column(survey_, 1, Quantity::apparent_resistivity, "ohm m");
    note_column(survey_, 2, Quantity::polarization, "degrees");
    note_column(survey_, 3, Quantity::scatter, "%");
    note_column(survey_, 4, Quantity::polarization_error, "degrees");
    note_column(survey_, 7, Quantity::geometric_factor, "m");
    return std::move(survey_);
  }

 private:
  void read_stakes() {
    table_.expect_numbers(6, "a position of the layout");
    stakes_[table_.whole_number(1, max_electrodes, "the position's number")] = {
        Position(table_.coordinate(2), table_.coordinate(3), 0),
        Position(table_.coordinate(4), table_.coordinate(5), 0)};
  }

  /// From "Reading: n / RU-A: a RU-B: b" or "Remote Unit: u".
  void start_spectrum(const std::string& row) {
    std::vector<int> numbers;
    for (const auto part : std::views::split(row, ':') | std::views::drop(1)) {
      const double number =
          parse_cell(words_of(std::string(std::string_view(part)) + " ?")[0]).value_or(-1);
      if (!(number >= 0 && number <= max_electrodes)) {
        table_.fail("expected a number after each colon");
      }
      numbers.push_back(static_cast<int>(number));
    }
    if (row.starts_with("remote")) {
      unit_ = numbers[0];
    } else if (numbers.size() < 3) {
      table_.fail("expected the reading's number, RU-A and RU-B");
    } else {
      is_calibration_ = numbers[0] == 0;
      driven_ = {numbers[1], numbers[2]};
      unit_.reset();
    }
  }

  void read_harmonic() {
    if (!unit_ || is_calibration_) {
      return;
    }
    // The widths are fixed, so a large factor runs into the current, which has three decimals.
    const auto& fields = table_.fields();
    const std::string_view current = fields.size() > 7 ? fields[6] : "";
    const std::size_t end = std::min(current.size(), current.find('.') + 4);
    if (current.empty()) {
      table_.fail("this row of a spectrum is cut short");
    }
    const double factor =
        parse_cell(current.substr(end).empty() ? fields[7] : current.substr(end)).value_or(missing);
    const double frequency = table_.number(0);
    if (const double resistance = table_.number(1) / factor;
        std::isnormal(resistance) && frequency > 0) {
      if (spectrum_.empty()) {
        first_row_ = table_;
        factor_ = factor;
      }
      spectrum_.push_back({frequency, resistance, degree * table_.number(2),
                           0.01 * table_.number(3), degree * table_.number(4)});
    }
  }

  void end_spectrum() {
    if (spectrum_.empty()) {
      return;
    }
    const auto stake = [&](int position, std::size_t kind) {
      const auto found = stakes_.find(position);
      if (found == stakes_.end() && position != 0) {
        first_row_.fail(std::format("position {} is not in the layout", position));
      }
      return found == stakes_.end() ? remote : registry_.at(found->second.at(kind), first_row_);
    };
    const int unit = unit_.value_or(0);
    Reading reading{.electrodes = {stake(driven_[0], 0), stake(driven_[1], 0), stake(unit, 1),
                                   stake(unit + 1, 1)},
                    .geometric_factor = factor_};
    attach_spectrum(reading, std::exchange(spectrum_, {}));
    add_reading(survey_, reading, first_row_);
  }

  TextTable table_;
  TextTable first_row_ = table_;  // of the spectrum
  Survey survey_;
  ElectrodeRegistry registry_;
  std::map<int, std::array<Position, 2>> stakes_;  // for the current, and for the potential
  std::array<int, 2> driven_{};
  std::optional<int> unit_;  // measures from its position to the next
  bool is_calibration_ = true;
  double factor_ = missing;
  std::vector<Dispersion::Harmonic> spectrum_;
};

}  // namespace

Survey read_sip256(TextTable table, const ReadOptions& /*options*/) {
  return Sip256(std::move(table)).read();
}

}  // namespace ohmlens
