#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/io/formats/named_table.h"
#include "ohmlens/survey/io/formats/readers.h"

namespace ohmlens {
namespace {

using enum Quantity;

/// Without MN/2, over AB/2. The apparent resistivity is then within 0.01% of its limit.
constexpr double ideal_dipole = 0.005;

/// The column of the spacing a.
std::optional<std::size_t> wenner_spacing(const Columns& columns) {
  for (const char* name : {"a", "spacing", "aspacing"}) {
    if (const auto column = columns.named(name); column && !columns.has(m) && !columns.has(xm)) {
      return column;
    }
  }
  return std::nullopt;
}

bool is_header_of_sounding(const Columns& columns) {
  constexpr std::size_t max_unknown = 1;  // beside "a", which may be a word of a title
  const bool has_value = columns.has(resistance) || columns.has(apparent_resistivity) ||
                         (columns.has(voltage) && columns.has(current));
  return columns.size() > 1 &&
         (columns.has(half_ab) || (columns.has(ab) && (columns.has(mn) || has_value)) ||
          (wenner_spacing(columns) && has_value &&
           columns.size() <= columns.n_named() + max_unknown + 1));
}

/// One of several that hold the same kind of value: repeats, or sites.
struct SiteColumn {
  std::size_t column;
  std::string name;
  bool is_resistance;
  double scale;
};

class SoundingTable {
 public:
  SoundingTable(NamedTable table, const ReadOptions& options)
      : table_(std::move(table)), columns_(table_.columns), options_(options) {
    survey_.format = "sounding";
    survey_.file = table_.rows.file();
  }

  Survey read() {
    settle_columns();
    while (table_.next_row()) {
      read_row();
    }
    if (rows_.empty()) {
      return survey_;
    }
    std::ranges::copy(table_.notes(), std::back_inserter(survey_.warnings));
    const bool has_repeats = are_repeats();
    const std::size_t chosen = choose_site(has_repeats);
    ElectrodeRegistry registry;
    for (Row& row : rows_) {
      if (!side_by_side_.empty()) {
        adopt_values(row, has_repeats ? row.values : std::vector{row.values[chosen]});
      }
      const bool has_value =
          !std::isnan(row.reading.resistance) || !std::isnan(row.reading.apparent_resistivity);
      if ((has_sites_in_rows() && row.site != site_) || (!has_value && !site_.empty())) {
        continue;
      }
      const auto at = [&](double place) { return registry.at({place, 0, 0}, table_.rows); };
      row.reading.electrodes = {at(-row.half_ab), at(row.half_ab), at(-row.half_mn),
                                at(row.half_mn)};
      survey_.readings.push_back(row.reading);
    }
    registry.hand_over(survey_);
    if (std::ranges::any_of(survey_.readings,
                            [](const Reading& r) { return r.electrodes.has_remote(); })) {
      throw InputError(survey_.file, "a spacing is a run of nines, which stands for no value");
    }
    note_side_by_side(has_repeats, chosen);
    return std::move(survey_);
  }

 private:
  struct Row {
    Reading reading;
    double half_ab;
    double half_mn;
    std::string site;
    std::vector<double> values;  // side by side
  };

  void settle_columns() {
    const bool has_value =
        columns_.has(resistance) || columns_.has(apparent_resistivity) || columns_.has(voltage);
    if (const auto spacing = wenner_spacing(columns_);
        spacing && has_value && !columns_.has(half_mn) && !columns_.has(mn)) {
      is_wenner_ = !columns_.has(half_ab) && !columns_.has(ab);
      columns_.define(columns_.heading(*spacing).name, mn);
    }
    if (const auto rho = columns_.named("rho"); rho && columns_.heading(*rho).unit.empty()) {
      columns_.define("rho", apparent_resistivity);
    }
    find_side_by_side();
    columns_.keep(
        columns_.size(),
        [&](Quantity kind) {
          const bool is_value = kind == resistance || kind == apparent_resistivity;
          return (kind >= half_ab && kind <= geometric_factor) || kind == site ||
                 (kind >= resistance && kind <= overload && (side_by_side_.empty() || !is_value));
        },
        table_.rows);
    survey_.columns = columns_.uses();
    survey_.polarization_unit = columns_.unit_of_polarization();
  }

  /// Such as R1, R2; or else, without any known value, the unknown columns after the spacings.
  void find_side_by_side() {
    std::vector<SiteColumn> numbered;
    std::vector<SiteColumn> unknown;
    const std::size_t first =
        columns_.find(half_ab).or_else([&] { return columns_.find(ab); }).value_or(0);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const Heading& heading = columns_.heading(column);
      const std::string stem =
          heading.name.substr(0, heading.name.find_last_not_of("0123456789") + 1);
      const Heading plain = Heading::of(stem + "/" + heading.unit);
      const bool is_in_ohms =
          !heading.unit.empty() && !std::isnan(scale_of(resistance, heading.unit));
      const bool is_resistance = is_in_ohms || (plain.quantity == resistance && stem != "rho");
      const SiteColumn value{
          column, trimmed(heading.text), is_resistance,
          scale_of(is_resistance ? resistance : apparent_resistivity, heading.unit)};
      if (std::isnan(value.scale) || value.name.empty()) {
        continue;
      }
      if (plain.quantity == resistance || plain.quantity == apparent_resistivity) {
        numbered.push_back(value);
      } else if (may_name_a_site(heading) && column > first && holds_values(column)) {
        unknown.push_back(value);
      }
    }
    const bool has_resistivity = std::ranges::contains(numbered, false, &SiteColumn::is_resistance);
    std::erase_if(numbered,
                  [&](const auto& value) { return value.is_resistance == has_resistivity; });
    const bool has_known =
        columns_.has(resistance) || columns_.has(apparent_resistivity) || columns_.has(voltage);
    side_by_side_ = numbered.size() > 1 || (!numbered.empty() && !has_known) ? numbered
                    : has_known ? std::vector<SiteColumn>()
                                : unknown;
  }

  /// A name such as "North" or "B" means something else in other tables.
  static bool may_name_a_site(const Heading& heading) {
    return heading.quantity == other || (heading.quantity >= a && heading.quantity <= n) ||
           heading.name == "north" || heading.name == "east";
  }

  double half(Quantity halved, Quantity whole, TextTable& rows) const {
    return columns_.has(halved) ? columns_.read(halved, rows) : columns_.read(whole, rows) / 2;
  }

  /// Mostly numbers, and not the geometric factors under some other name.
  bool holds_values(std::size_t column) const {
    constexpr double rounding = 0.03;
    int balance = 0;
    for (NamedTable ahead = table_; ahead.next_row();) {
      const auto& cells = ahead.rows.fields();
      if (column < cells.size() && !cells[column].empty()) {
        const double outer = half(half_ab, ab, ahead.rows);
        const double inner = half(half_mn, mn, ahead.rows);
        const double factor = std::numbers::pi * (outer * outer - inner * inner) / (2 * inner);
        const std::optional<double> value = parse_cell(cells[column]);
        balance += value && !(std::abs(*value / factor - 1) < rounding) ? 1 : -1;
      }
    }
    return balance > 0;
  }

  void read_row() {
    TextTable& rows = table_.rows;
    Row row{columns_.read_values(rows), half(half_ab, ab, rows), half(half_mn, mn, rows)};
    const bool has_dipole = columns_.has(half_mn) || columns_.has(mn);
    if (std::isnan(row.half_mn) && has_dipole && !rows_.empty() && !is_wenner_) {
      row.half_mn = rows_.back().half_mn;  // field sheets give it only where it changes
    }
    row.half_ab = is_wenner_ ? 3 * row.half_mn : row.half_ab;
    if (!has_dipole) {
      row.half_mn = ideal_dipole * row.half_ab;
      adopt_ideal_dipole(row.reading);
    }
    if (!(row.half_mn > 0 && row.half_ab > row.half_mn && row.half_ab < max_coordinate)) {
      rows.fail(
          std::format("AB/2 is {:g} and MN/2 is {:g}, but they must be positive, with AB/2 the "
                      "larger",
                      row.half_ab, row.half_mn));
    }
    if (const auto column = columns_.find(site)) {
      const bool is_named = *column < rows.fields().size() && !rows.fields()[*column].empty();
      row.site = is_named        ? std::string(rows.fields()[*column])
                 : rows_.empty() ? ""
                                 : rows_.back().site;
    }
    // Under a title or a header of its own, spacings that start again are of another site.
    if (const bool is_after_break = std::exchange(n_breaks_, table_.n_breaks()) < table_.n_breaks();
        !columns_.has(site)) {
      n_sections_ +=
          rows_.empty() || (is_after_break && row.half_ab < rows_.back().half_ab / 2) ? 1 : 0;
      row.site = std::to_string(n_sections_);
    }
    for (const SiteColumn& value : side_by_side_) {
      const double number = value.column < rows.fields().size() ? rows.number(value.column) : 0;
      row.values.push_back(number == 0 ? missing : value.scale * number);
    }
    if (rows_.size() >= max_electrodes) {
      rows.fail(std::format("the table has more than the limit of {} rows", max_electrodes));
    }
    rows_.push_back(std::move(row));
  }

  /// A resistance is of a real dipole, so only the apparent resistivity can stay.
  void adopt_ideal_dipole(Reading& reading) const {
    if (std::isnan(reading.apparent_resistivity)) {
      reading.apparent_resistivity = reading.resistance * reading.geometric_factor;
    }
    if ((std::isnan(reading.apparent_resistivity) && !std::isnan(reading.resistance)) ||
        (!side_by_side_.empty() && side_by_side_[0].is_resistance)) {
      table_.rows.fail("resistances need a column MN/2, or one of geometric factors k");
    }
    reading.relative_error =
        std::fmax(reading.relative_error, std::abs(reading.absolute_error / reading.resistance));
    reading.resistance = reading.geometric_factor = reading.absolute_error = reading.current =
        missing;
  }

  /// Numbered columns that agree are repeats. Sites differ by more, and mostly have names.
  bool are_repeats() const {
    constexpr double max_scatter = 0.05;
    std::vector<double> scatters;
    for (const Row& row : rows_) {
      if (const double share = mean_and_scatter(row.values).second; std::isfinite(share)) {
        scatters.push_back(share);
      }
    }
    const auto is_numbered_value = [](const SiteColumn& value) {
      const std::string name = Heading::of(value.name).name;
      return Heading::of(name.substr(0, name.find_last_not_of("0123456789") + 1)).quantity != other;
    };
    return options_.site.empty() && std::ranges::all_of(side_by_side_, is_numbered_value) &&
           median(scatters) < max_scatter;
  }

  static std::pair<double, double> mean_and_scatter(std::vector<double> values) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    if (values.size() < 2) {
      return {values.empty() ? missing : values[0], missing};
    }
    const Eigen::Map<const Eigen::ArrayXd> all(values.data(), std::ssize(values));
    const double variance = (all - all.mean()).square().sum() / static_cast<double>(all.size() - 1);
    return {all.mean(), std::sqrt(variance) / std::abs(all.mean())};
  }

  void adopt_values(Row& row, const std::vector<double>& values) const {
    const auto [mean, share] = mean_and_scatter(values);
    (side_by_side_[0].is_resistance ? row.reading.resistance : row.reading.apparent_resistivity) =
        mean;
    row.reading.scatter = std::fmax(row.reading.scatter, share);
  }

  bool has_sites_in_rows() const { return columns_.has(site) || n_sections_ > 1; }

  /// Its place among the sites.
  std::size_t choose_site(bool has_repeats) {
    std::vector<std::string> names;
    if (has_sites_in_rows()) {
      if (!has_repeats && side_by_side_.size() > 1) {
        throw InputError(survey_.file, "the table has sites both in rows and in columns");
      }
      for (const auto rows : rows_ | std::views::chunk_by([](const Row& one, const Row& next) {
                               return one.site == next.site;
                             })) {
        if (!std::ranges::contains(names, rows.front().site)) {
          names.push_back(rows.front().site);
        }
      }
    } else if (!has_repeats) {
      names.assign_range(side_by_side_ | std::views::transform(&SiteColumn::name));
    }
    const std::size_t chosen =
        options_.site.empty() ? 0 : place_among(names, options_.site).value_or(names.size());
    if (chosen >= std::max<std::size_t>(names.size(), options_.site.empty() ? 1 : 0)) {
      throw InputError(
          survey_.file,
          std::format("Data/Site is {:?}, but the table's sites are: {}", options_.site,
                      names.empty() ? "one without a name" : joined(names, ", ")));
    }
    if (!names.empty()) {
      site_ = names[chosen];
    }
    if (names.size() > 1) {
      survey_.notes.push_back(
          std::format("This is the sounding {}, of {}.", site_, joined(names, ", ")));
      survey_.sites = options_.site.empty() ? names : std::vector<std::string>();
    }
    return has_sites_in_rows() ? 0 : chosen;
  }

  void note_side_by_side(bool has_repeats, std::size_t chosen) {
    for (const auto& [place, value] : std::views::enumerate(side_by_side_)) {
      const auto use = std::ranges::find(survey_.columns, value.name, &ColumnUse::name);
      if (use != survey_.columns.end()) {
        *use = {value.name,
                std::cmp_equal(place, chosen)
                    ? meaning_of(value.is_resistance ? resistance : apparent_resistivity)
                : has_repeats ? "a repeat"
                              : "another site",
                value.is_resistance ? "ohm" : "ohm m", Heading::of(value.name).unit.empty()};
      }
    }
    if (has_repeats && side_by_side_.size() > 1) {
      survey_.notes.push_back(std::format(
          "The {} columns of values agree, so they are averaged as repeats. Data/Site takes one.",
          side_by_side_.size()));
    }
    if (is_wenner_) {
      survey_.notes.emplace_back("The table is taken as a Wenner sounding, of that spacing.");
    } else if (!columns_.has(half_mn) && !columns_.has(mn)) {
      survey_.notes.emplace_back("There is no column MN/2, so MN is taken as very short.");
    }
  }

  NamedTable table_;
  Columns& columns_;
  const ReadOptions& options_;
  Survey survey_;
  std::vector<SiteColumn> side_by_side_;
  std::vector<Row> rows_;
  std::string site_;
  int n_breaks_ = 0;
  int n_sections_ = 0;
  bool is_wenner_ = false;
};

}  // namespace

bool has_sounding_columns(TextTable table, const ReadOptions& options) {
  return NamedTable::find(std::move(table), is_header_of_sounding, ColumnNames(options.columns))
      .has_value();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): all readers have one signature
Survey read_sounding(TextTable table, const ReadOptions& options) {
  std::optional found =
      NamedTable::find(table, is_header_of_sounding, ColumnNames(options.columns));
  if (!found) {
    table.fail("no header names AB/2");
  }
  return SoundingTable(std::move(*found), options).read();
}

}  // namespace ohmlens
