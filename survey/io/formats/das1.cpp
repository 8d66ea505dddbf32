#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>

#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/spectra.h"

namespace ohmlens {
namespace {

constexpr int largest_number = 1'000'000;  // of a cable, an electrode or a column

/// The file has commas within each electrode's name, so its rows are split anew.
class Das1 {
 public:
  explicit Das1(TextTable table) : table_(std::move(table)) {
    survey_.format = "das1";
    survey_.numbers_electrodes = true;
  }

  Survey read() {
    void (Das1::*read_row)(TextTable&) = nullptr;
    while (table_.next_row()) {
      std::string text = trimmed(table_.text());
      if (text.starts_with('#')) {
        std::ranges::replace(text, '=', ' ');
        const std::vector<std::string> words =
            words_of(text.substr(1, text.find('!') - 1) + " ? ?");
        keywords_[words[0]] = parse_cell(words[1]).value_or(missing);
        read_row = words[0] == "elec_start"   ? &Das1::read_electrode
                   : words[0] == "data_start" ? &Das1::read_reading
                                              : nullptr;
      } else if (text.starts_with('!')) {
        units_ = text.contains("Ca El") ? text : units_;
      } else if (read_row != nullptr) {
        TextTable row = table_;
        row.split_at_commas_too();
        (this->*read_row)(row);
      }
    }
    if (read_row != nullptr) {
      survey_.warnings.emplace_back("The file ends before #data_end, so it may be cut short.");
    }
    return std::move(survey_);
  }

 private:
  double keyword(const std::string& name, double otherwise) const {
    const auto found = keywords_.find(name);
    return found == keywords_.end() || std::isnan(found->second) ? otherwise : found->second;
  }

  /// The file counts them from 1.
  std::optional<std::size_t> column(const std::string& name, double otherwise = 0) const {
    const double number = keyword("data_" + name + "_col", otherwise);
    return number >= 1 && number < largest_number ? std::optional<std::size_t>(number - 1)
                                                  : std::nullopt;
  }

  static Label label_at(TextTable& row, std::size_t field) {
    return {row.whole_number(field, largest_number, "a cable's number"),
            row.whole_number(field + 1, largest_number, "an electrode's number")};
  }

  void read_electrode(TextTable& row) {
    if (!indices_.emplace(label_at(row, 0), survey_.electrodes.size()).second ||
        survey_.electrodes.size() >= max_electrodes) {
      row.fail(
          std::format("this electrode is listed twice, or passes the limit of {}", max_electrodes));
    }
    const Position place =
        keyword("sxcale", 1) * Position(row.coordinate(2), row.coordinate(3), row.coordinate(4));
    if (!(place.array().abs() < max_coordinate).all()) {
      row.fail("#SXcale makes this position too large");
    }
    survey_.electrodes.push_back(place);
  }

  void settle_columns() {
    const bool has_resistivity = keywords_.contains("saprs");
    of_resistance_ = column("res", has_resistivity ? 11 : 10).value_or(9);
    of_scatter_ = column("std_res", column("res") ? 0 : static_cast<double>(of_resistance_) + 2);
    of_current_ = column("i_curr");
    of_ip_ = column("ip_wind");
    is_spectral_ = keywords_.contains("sf");
    note_columns(survey_, 1, 8, "cables and numbers of A, B, M, N");
    note_column(survey_, of_resistance_, Quantity::resistance, "ohm");
    for (int window = 1; of_ip_ && !is_spectral_; ++window) {
      const double width = keyword(std::format("tw{:02}", window), missing);
      if (std::isnan(width)) {
        break;
      }
      widths_.push_back(1e-3 * width);
    }
    survey_.polarization_unit = is_spectral_ ? "mrad" : unit_of_windows();
    for (const auto& [place, quantity, unit] :
         {std::tuple(of_scatter_, Quantity::scatter, std::string("ohm")),
          {of_ip_, Quantity::polarization, survey_.polarization_unit},
          {of_current_, Quantity::current, "mA"}}) {
      if (place) {
        note_column(survey_, *place, quantity, unit);
      }
    }
  }

  /// The comment over the table has a unit in brackets for each value, from column 10 on.
  std::string unit_of_windows() const {
    constexpr std::size_t first_value = 9;
    std::vector<std::string> units;
    for (const auto part : std::views::split(units_, '(') | std::views::drop(1)) {
      units.emplace_back(part.begin(), std::ranges::find(part, ')'));
    }
    const std::size_t place = of_ip_.value_or(0) - first_value;
    return place < units.size()          ? polarization_unit(units[place])
           : keywords_.contains("tchrg") ? "mV/V"
                                         : "";
  }

  void read_reading(TextTable& row) {
    if (survey_.readings.empty()) {
      settle_columns();
    }
    const auto electrode = [&](std::size_t role) {
      const Label label = label_at(row, 1 + 2 * role);
      const auto found = indices_.find(label);
      if (found == indices_.end() && label.second != 0) {
        row.fail(std::format("electrode {} of cable {} is not listed under #elec_start",
                             label.second, label.first));
      }
      return found == indices_.end() ? remote : found->second;
    };
    Reading reading{.electrodes = {electrode(0), electrode(1), electrode(2), electrode(3)},
                    .valid = !row.text().contains("* *")};
    if (reading.valid) {
      read_values(row, reading);
    }
    add_reading(survey_, reading, row);
  }

  void read_values(TextTable& row, Reading& reading) const {
    const auto value = [&](std::optional<std::size_t> place) {
      return place ? row.number(*place) : missing;
    };
    reading.resistance = row.number(of_resistance_);
    reading.scatter = std::abs(value(of_scatter_) / reading.resistance);
    reading.current = 1e-3 * value(of_current_);
    if (is_spectral_) {
      Dispersion::Harmonic harmonic{keyword("ffrequ", 1), reading.resistance, value(of_ip_),
                                    reading.scatter};
      if (!keywords_.contains("fanphs") && of_ip_) {  // the real and the imaginary part
        const double imaginary =
            std::exchange(harmonic.phase, 1000 * std::atan(harmonic.phase / harmonic.resistance));
        harmonic.resistance =
            std::copysign(std::hypot(harmonic.resistance, imaginary), harmonic.resistance);
      }
      attach_spectrum(reading, {harmonic});
      return;
    }
    Decay decay(1e-3 * keyword("tipdly", 0));
    for (const auto [window, width] : std::views::enumerate(widths_)) {
      if (width > 0) {
        decay.add(width, row.number(of_ip_.value_or(0) + 2 * window));  // each has its scatter
      }
    }
    decay.attach_to(reading);
  }

  TextTable table_;
  Survey survey_;
  std::map<std::string, double> keywords_;
  std::map<Label, int> indices_;
  std::string units_;
  std::size_t of_resistance_ = 0;
  std::optional<std::size_t> of_scatter_;
  std::optional<std::size_t> of_current_;
  std::optional<std::size_t> of_ip_;
  std::vector<double> widths_;  // s
  bool is_spectral_ = false;
};

}  // namespace

Survey read_das1(TextTable table, const ReadOptions& /*options*/) {
  return Das1(std::move(table)).read();
}

}  // namespace ohmlens
