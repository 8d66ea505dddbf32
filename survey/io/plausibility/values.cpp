#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/io/formats/quantities.h"
#include "ohmlens/survey/io/plausibility/meanings.h"
#include "ohmlens/survey/io/plausibility/plausibility.h"

namespace ohmlens {
namespace {

using enum Quantity;
using ValueOf = std::function<double(const Reading&)>;

constexpr double against_a_statement = 12;  // of a unit or a format, as a doubt
constexpr double impossible = 10;           // as a doubt
constexpr double largest_current = 25;      // A
constexpr double largest_voltage = 100;     // V

double size_of(const Survey& survey, const ValueOf& value, double share = 0.5) {
  return quantile(sampled(survey, [&](const Reading& reading) { return std::abs(value(reading)); }),
                  share);
}

double factor_of(const Survey& survey, const Reading& reading) {
  return survey.has_positions() ? flat_geometric_factor(reading.electrodes, survey.electrodes)
                                : missing;
}

double doubt_of_resistivity(double size) { return doubt_of_size(size, 100, 1.3); }

/// Weighs the meanings of one survey's values.
class Values {
 public:
  Values(Survey& survey, bool has_settings) : survey_(survey), has_settings_(has_settings) {}

  /// A voltage or a current without a unit may be in thousandths.
  void settle_units() {
    ColumnUse* const of_current = column(current);
    ColumnUse* const of_voltage = column(resistance) == nullptr ? column(voltage) : nullptr;
    const auto scales = [](const ColumnUse* use) {
      return use != nullptr && use->is_unit_assumed ? std::vector{1.0, 1e-3} : std::vector{1.0};
    };
    if (of_current == nullptr || of_voltage == nullptr) {
      return;
    }
    const double cost = is_free_table() ? 1 : 5;
    std::vector<Meaning> meanings;
    for (const auto [volts, amperes] :
         std::views::cartesian_product(scales(of_voltage), scales(of_current))) {
      const std::array units{volts == 1 ? of_voltage->unit : "mV",
                             amperes == 1 ? of_current->unit : "mA"};
      meanings.push_back({std::format("{} and {}", units[0], units[1]),
                          std::format("Data/Columns = \"{} = u/{}, {} = i/{}\"", of_voltage->name,
                                      units[0], of_current->name, units[1]),
                          (meanings.empty() ? 0 : cost) + doubt_of_units(volts, amperes),
                          [=, this] {
                            change([&](Reading& reading) {
                              reading.resistance *= volts / amperes;
                              reading.current *= amperes;
                            });
                            std::tie(of_voltage->unit, of_current->unit) =
                                std::tie(units[0], units[1]);
                          },
                          volts == amperes});
    }
    choose_meaning(survey_,
                   std::format("the unit of {:?} and {:?}", of_voltage->name, of_current->name),
                   meanings);
  }

  /// A resistance and an apparent resistivity are often called by the other's name.
  void settle_kind() {
    const bool is_resistance = survey_.has(&Reading::resistance);
    ColumnUse* const use = column(is_resistance ? resistance : apparent_resistivity);
    if (use == nullptr || is_resistance == survey_.has(&Reading::apparent_resistivity) ||
        !survey_.has_positions() || (!use->is_unit_assumed && has_settings_ && !is_fixed(*use))) {
      return;
    }
    const auto stored = is_resistance ? &Reading::resistance : &Reading::apparent_resistivity;
    const auto meaning = [&](bool as_resistance) {
      return Meaning{as_resistance ? "resistances" : "apparent resistivities",
                     setting_for(*use, as_resistance ? "r/ohm" : "rhoa/ohmm"),
                     doubt_of_ground([&](const Reading& reading) {
                       return reading.*stored * (as_resistance ? factor_of(survey_, reading) : 1);
                     })};
    };
    if (const std::vector<double> values = sampled(survey_, stored);
        is_resistance && quantile(values, 0.25) < 0 && quantile(values, 0.75) > 0) {
      return;  // no ground gives apparent resistivities of both signs so often
    }
    Meaning rival = meaning(!is_resistance);
    if (is_fixed(*use)) {
      refuse_if_likelier(rival, meaning(is_resistance), *use, stored);
      return;
    }
    rival.doubt += use->is_unit_assumed && is_free_table() ? 4 : against_a_statement;
    rival.adopt = [&] {
      change([](Reading& reading) {
        reading.relative_error = std::fmax(
            reading.relative_error,
            std::abs(std::exchange(reading.absolute_error, missing) / reading.resistance));
        std::swap(reading.resistance, reading.apparent_resistivity);
      });
      *use = {use->name, meaning_of(is_resistance ? apparent_resistivity : resistance),
              is_resistance ? "ohm m" : "ohm"};
    };
    choose_meaning(survey_, subject(*use), {meaning(is_resistance), rival});
  }

  void settle_errors() {
    constexpr double largest_error = 1;  // in the median, as a fraction
    if (ColumnUse* const use = column(relative_error)) {
      settle_error_unit(*use, &Reading::relative_error);
    } else if (ColumnUse* const in_ohms = column(absolute_error)) {
      settle_error_unit(*in_ohms, &Reading::absolute_error);
    }
    const double error = size_of(survey_, [&](const Reading& reading) {
      return std::fmax(reading.relative_error, reading.absolute_error / ohms(reading));
    });
    if (error >= largest_error) {
      throw InputError(
          survey_.file, survey_.readings[0].line,
          std::format("the errors would be {:.3g}% in the median; give their unit with "
                      "Data/Columns, as in \"err = err/%\", or set Data/Relative error",
                      100 * error));
    }
  }

  /// A file of magnitudes has half a turn in the phase of a negative resistance.
  void fold_phases() {
    constexpr double half_turn = 1000 * std::numbers::pi;
    if (!survey_.has_phases() || std::ranges::any_of(survey_.readings, [](const Reading& reading) {
          return reading.resistance < 0 || reading.apparent_resistivity < 0;
        })) {
      return;
    }
    int n_folded = 0;
    change([&](Reading& reading) {
      if (const double turns = std::round(reading.polarization / half_turn); std::abs(turns) == 1) {
        reading.polarization -= turns * half_turn;
        reading.resistance = -reading.resistance;
        reading.apparent_resistivity = -reading.apparent_resistivity;
        ++n_folded;
      }
    });
    if (n_folded > 0) {
      survey_.notes.push_back(std::format(
          "{} phases hold half a turn, which is taken as the sign of a negative resistance.",
          n_folded));
    }
  }

  /// For what no other meaning explains.
  void doubt_sizes() {
    const auto check = [&](const char* name, double size, std::pair<double, double> range,
                           const std::string& unit) {
      if (size < range.first || size > range.second) {
        survey_.doubts.push_back(survey_.warnings.emplace_back(
            std::format("The {} is {:.3g} {} in the median, which is most unusual; check the "
                        "columns and their units with `ohmlens info`.",
                        name, size, unit)));
      }
    };
    check("current", size_of(survey_, &Reading::current), {0, 2 * largest_current}, "A");
    check("voltage", size_of(survey_, [](const Reading& r) { return r.resistance * r.current; }),
          {0, largest_voltage}, "V");
    // From brine, with room for the factors of a small tank, to ice.
    check("apparent resistivity",
          size_of(survey_, [&](const Reading& r) { return ohms(r) * factor_of(survey_, r); }),
          {0.02, 1e8}, "ohm m");
    if (survey_.has_phases() || survey_.polarization_unit == "mV/V") {
      check("IP value", size_of(survey_, &Reading::polarization), {0, 1000},
            survey_.polarization_unit);
    }
  }

 private:
  /// No format defines its units.
  bool is_free_table() const { return survey_.format == "table" || survey_.is_sounding(); }

  ColumnUse* column(Quantity quantity) {
    const auto found =
        std::ranges::find(survey_.columns, meaning_of(quantity), &ColumnUse::meaning);
    return found == survey_.columns.end() ? nullptr : &*found;
  }

  /// By its place in a format, so that no setting renames it.
  static bool is_fixed(const ColumnUse& use) { return use.name.starts_with("column "); }

  void refuse_if_likelier(const Meaning& rival, const Meaning& stated, const ColumnUse& use,
                          double Reading::* stored) const {
    const auto refuse = [&](const std::string& cause) {
      throw InputError(survey_.file, survey_.readings[0].line, cause);
    };
    if (use.is_unit_assumed && rival.doubt < stated.doubt) {  // only V/A makes bare rows UBC's
      refuse(
          "the table has no header, and its values are not like the V/A of UBC's simple format; "
          "name its columns, as in Data/Columns = \"xa, xb, xm, xn, rhoa\", or add a line "
          "IPTYPE=1 for chargeabilities");
    }
    const bool are_placeholders = size_of(survey_, stored, 0) == size_of(survey_, stored, 1);
    if (rival.doubt + against_a_statement < stated.doubt && !are_placeholders) {
      refuse(
          std::format("{} should hold {}, but its values are those of {}; mend the header, or "
                      "the export",
                      use.name, stated.text, rival.text));
    }
  }

  static std::string subject(const ColumnUse& use) {
    return is_fixed(use) ? use.name : std::format("the column {:?}", use.name);
  }

  static std::string setting_for(const ColumnUse& use, const std::string& name) {
    return std::format("Data/Columns = \"{} = {}\"", use.name, name);
  }

  void change(const std::function<void(Reading&)>& edit) {
    std::ranges::for_each(survey_.readings, edit);
  }

  double ohms(const Reading& reading) const {
    return survey_.has_positions() ? resistance_of(reading, survey_.electrodes)
                                   : reading.resistance;
  }

  double doubt_of_units(double volts, double amperes) const {
    constexpr double upper_end = 0.95;
    const ValueOf currents = [&](const Reading& r) { return amperes * r.current; };
    const ValueOf voltages = [&](const Reading& r) { return volts * r.resistance * r.current; };
    const ValueOf resistivities = [&](const Reading& r) {
      return volts / amperes * r.resistance * factor_of(survey_, r);
    };
    const double over_stored = size_of(
        survey_, [&](const Reading& r) { return resistivities(r) / r.apparent_resistivity; });
    // Over ice or brine all three are unusual at once.
    const double of_sizes = doubt_of_size(size_of(survey_, currents), 0.05, 1) +
                            doubt_of_size(size_of(survey_, voltages), 0.05, 1.2) +
                            doubt_of_resistivity(size_of(survey_, resistivities));
    return 4 * std::log1p(of_sizes / 4) + doubt_of_size(over_stored, 1, 0.3) +
           (size_of(survey_, currents, upper_end) > largest_current ? impossible : 0) +
           (size_of(survey_, voltages, upper_end) > largest_voltage ? impossible : 0);
  }

  /// What a thin conductive sheet would give, up to a factor. No layers make an apparent
  /// resistivity rise faster with the spacing. NaN for an array that does not lie along the ground.
  double over_a_sheet(const Reading& reading) const {
    constexpr double steepest = 0.5;
    const std::vector<Position>& places = survey_.electrodes;
    std::vector electrodes(std::from_range, reading.electrodes.all());
    std::erase(electrodes, remote);
    if (!is_measurable(reading.electrodes, places) || is_interleaved(reading.electrodes, places)) {
      return missing;
    }
    double sheet = 0;
    for (const auto [source, receiver, sign] : PolePairs(reading.electrodes)) {
      const Position step = places[source] - places[receiver];
      sheet += std::abs(step.z()) < steepest * step.norm() ? sign * std::log(step.norm()) : missing;
    }
    return !std::isnan(sheet) && direction_of_line(electrodes, places)
               ? factor_of(survey_, reading) * (electrodes.size() == 2 ? 1 : sheet)
               : missing;
  }

  /// Where a sounding's MN is widened, a resistance jumps with it, and a resistivity hardly.
  double doubt_of_jumps(const ValueOf& resistivity) const {
    constexpr double usual_jump = 0.3;  // in log, as are the rest
    constexpr double steepest = 1.5;
    double doubt = 0;
    if (!survey_.is_sounding()) {
      return 0;
    }
    for (const auto& [before, after] : survey_.readings | std::views::pairwise) {
      const auto ratio = [&](int Quadrupole::* role) {
        return std::abs(std::log(survey_.electrodes[after.electrodes.*role].x() /
                                 survey_.electrodes[before.electrodes.*role].x()));
      };
      const double jump = std::abs(std::log(std::abs(resistivity(after) / resistivity(before)))) -
                          steepest * ratio(&Quadrupole::b);
      if (ratio(&Quadrupole::n) > ratio(&Quadrupole::b) + usual_jump && jump > 0) {
        doubt += std::min(impossible, 0.5 * std::pow(jump / usual_jump, 2));
      }
    }
    return doubt;
  }

  double doubt_of_ground(const ValueOf& resistivity) const {
    const Trend trend(survey_, [&](const Reading& reading) {
      return std::pair(over_a_sheet(reading), resistivity(reading));
    });
    constexpr double patternless = 0.6;  // a scatter in decades, at which the trend says nothing
    const double size = trend.scatter > patternless
                            ? 0
                            : std::max(0.0, std::abs(trend.slope) - 2 * trend.slope_error);
    const auto normal = [](double deviations) { return 0.5 * deviations * deviations; };
    const bool is_negative = quantile(sampled(survey_, resistivity), 0.9) < 0;
    return doubt_of_resistivity(size_of(survey_, resistivity)) + (is_negative ? 2 : 0) +
           doubt_of_jumps(resistivity) +
           (trend.slope < 0 ? normal(size)
                            : normal(size / 0.5) + normal(std::max(0.0, size - 1) / 0.15));
  }

  void settle_error_unit(ColumnUse& use, double Reading::* stored) {
    const bool is_relative = stored == &Reading::relative_error;
    const bool is_open = use.is_unit_assumed && is_free_table();
    std::vector<Meaning> meanings;
    // `scale` turns what is stored into a relative error.
    const auto add = [&](const std::string& text, const std::string& unit, double cost,
                         const ValueOf& scale) {
      const ValueOf error = [=](const Reading& reading) {
        return std::abs(reading.*stored * scale(reading));
      };
      meanings.push_back(
          {text, setting_for(use, "err/" + unit),
           cost + doubt_of_errors(survey_, error, is_free_table()), [=, this, &use] {
             change([&](Reading& reading) {
               const double relative = error(reading);
               reading.absolute_error = missing;
               reading.relative_error = relative;
             });
             use = {use.name, meaning_of(unit == "ohm" ? absolute_error : relative_error), unit};
           }});
    };
    const auto constant = [](double factor) { return [=](const Reading&) { return factor; }; };
    const ValueOf per_ohm = [this](const Reading& reading) { return 1 / ohms(reading); };
    const double cost = is_open ? 1 : 5.5;
    if (is_relative && use.is_unit_assumed) {
      add("fractions", "fraction", 0, constant(1));
      add("percentages", "%", cost, constant(0.01));
      if (survey_.has(&Reading::resistance)) {
        add("ohms", "ohm", cost + 2, per_ohm);
      } else {
        add("ohm metres", "ohmm", cost + 2,
            [](const Reading& reading) { return 1 / reading.apparent_resistivity; });
      }
    } else if (is_relative && use.unit == "%" && is_free_table() && !has_settings_) {
      add("percentages", "%", 0, constant(1));
      add("fractions, as a spreadsheet stores percentages", "fraction", 1, constant(100));
    } else if (!is_relative && is_open) {
      add("ohms", "ohm", 0, per_ohm);
      add("percentages", "%", 3, constant(0.01));
      add("fractions", "fraction", 3, constant(1));
    } else if (!is_relative && survey_.format == "ubc") {  // its predicted data
      add("errors", "ohm", 0, per_ohm);
      const ValueOf ratio = [&](const Reading& reading) {
        return reading.absolute_error / (ohms(reading) * factor_of(survey_, reading));
      };
      meanings[0].setting = "Data/Relative error";
      meanings.push_back({"apparent resistivities", "Data/Relative error",
                          cost + doubt_of_size(size_of(survey_, ratio), 1, 0.2), [&] {
                            change([](Reading& reading) { reading.absolute_error = missing; });
                            use = {use.name};
                          }});
    }
    if (!meanings.empty()) {
      choose_meaning(survey_, subject(use), meanings);
    }
  }

  Survey& survey_;
  bool has_settings_;  // Data/Columns, whose units stand
};

}  // namespace

double doubt_of_errors(const Survey& survey, const ValueOf& error, bool may_be_scatter) {
  constexpr double erratic = 0.25;        // decades from one reading to the next of its size
  constexpr double most_for_small = 1.5;  // synthetic data have tiny errors
  constexpr double steepest_rise = 0.25;  // a strong signal is not the less accurate one
  const Trend trend(survey, [&](const Reading& reading) {
    return std::pair(
        survey.has_positions() ? resistance_of(reading, survey.electrodes) : reading.resistance,
        error(reading));
  });
  const double usual = may_be_scatter && trend.scatter > erratic ? 0.003 : 0.02;
  const double size = size_of(survey, error);
  const double rise = std::max(0.0, trend.slope - steepest_rise);
  return (size > usual ? doubt_of_size(size, usual, 0.4)
                       : std::min(most_for_small, doubt_of_size(size, usual, 1))) +
         0.5 * std::pow(rise / std::hypot(trend.slope_error, 0.12), 2);
}

void check_plausibility(Survey& survey, const ReadOptions& options) {
  settle_poles(survey, options);
  Values values(survey, !options.columns.empty());
  values.fold_phases();
  values.settle_units();
  values.settle_kind();
  if (options.needs_errors) {
    values.settle_errors();
  }
  values.doubt_sizes();
}

}  // namespace ohmlens
