#include "ohmlens/survey/io/formats/quantities.h"

#include <boost/algorithm/string.hpp>

#include <cmath>
#include <cstring>
#include <format>
#include <map>
#include <numbers>
#include <sstream>
#include <utility>

#include "ohmlens/base/text.h"
#include "ohmlens/base/types.h"
#include "ohmlens/survey/io/formats/text_table.h"

namespace ohmlens {
namespace {

using enum Quantity;

std::map<std::string, Quantity> known_names() {
  const std::vector<std::pair<Quantity, std::string>> spellings{
      {x, "x easting east utmx"},
      {y, "y northing north utmy"},
      {z,
       "z h height elev elevation altitude alt topo topography rl level hoehe h\u00F6he h\xF6he"},
      {depth, "d depth"},
      {tape, "tape distance dist chainage position"},
      {a, "a c1 c+"},
      {b, "b c2 c-"},
      {m, "m p1 p+"},
      {n, "n p2 p-"},
      {half_ab, "ab2 halfab abhalf l2"},
      {half_mn, "mn2 halfmn mnhalf"},
      {ab, "ab"},
      {mn, "mn"},
      {resistance, "r rho res resist resistance transferresistance imp impedance"},
      {apparent_resistivity,
       "rhoa ra pa rhos rs roa rhoapp apprho app appr appres appresistivity apparentresistivity "
       "resistivity"},
      {geometric_factor, "k coefk geometricfactor"},
      {voltage, "u v \u0394u \u0394v deltau deltav vp vmn umn dv voltage"},
      {current, "i in iab current"},
      {relative_error, "err error std relerr relerror relativeerror"},
      {absolute_error, "uncert uncertainty sd stddev stdev reserror abserr abserror absoluteerror"},
      {scatter, "scatter dev devrho var"},
      {polarization, "ip phase phi phia chargeability ma appchar"},
      {polarization_error, "iperr iperror phaseerr phaseerror phierr"},
      {valid, "valid"},
      {overload, "overload"},
      {label, "label electrode elec id no nr number name"},
      {string, "string"},
      {buried, "buried"},
      {is_remote, "remote"},
      {tx, "tx"},
      {rx, "rx"},
      {dx, "dx"},
      {site, "site station sounding ves"}};
  const std::array<std::vector<const char*>, 3> long_names{
      {{"east", "easting"}, {"north", "northing"}, {"elev", "elevation", "height"}}};
  std::map<std::string, Quantity> names;
  for (const auto& [quantity, list] : spellings) {
    std::istringstream words(list);
    for (std::string word; words >> word;) {
      names[word] = quantity;
      const int role = static_cast<int>(quantity) - static_cast<int>(a);
      for (int axis = 0; role >= 0 && role < 4 && axis < 3; ++axis) {
        const char letter = "xyz"[axis];
        for (const char* name : long_names[axis]) {
          names[word + name] = names[name + word] = position_of(role, axis);
        }
        names[word + letter] = names[letter + word] =
            names["spa" + std::to_string(4 * axis + role + 1)] = position_of(role, axis);
      }
    }
  }
  return names;
}

/// `-` is part of a name only at its end, as in `c-`.
std::string plain_name(std::string text) {
  boost::replace_all(text, "\u03C1", "rho");
  boost::trim(text);
  const bool ends_in_minus = text.ends_with('-');
  std::erase_if(text, boost::is_any_of(" _.-:"));
  return ends_in_minus ? text + '-' : text;
}

Quantity quantity_named(const std::string& name) {
  static const std::map<std::string, Quantity> names = known_names();
  const auto found = names.find(name);
  return found == names.end() ? other : found->second;
}

/// The unit can tell what a name such as `error`, `rho` or `M` stands for.
Quantity in_view_of_unit(Quantity quantity, const std::string& unit) {
  const auto suits = [&](Quantity candidate) {
    return !unit.empty() && !std::isnan(scale_of(candidate, unit));
  };
  if (quantity == relative_error || quantity == absolute_error) {
    return suits(absolute_error)   ? absolute_error
           : suits(apparent_error) ? apparent_error
           : suits(relative_error) ? relative_error
           : unit == "ms"          ? other
                                   : quantity;
  }
  if (quantity == resistance && suits(apparent_resistivity)) {
    return apparent_resistivity;
  }
  if (quantity == voltage && (unit == "a" || unit == "i")) {
    return resistance;
  }
  if (quantity >= a && quantity <= n && !unit.empty()) {
    return suits(x)         ? position_of(static_cast<int>(quantity) - static_cast<int>(a), 0)
           : unit == "mv/v" ? polarization
           : unit == "el"   ? quantity
                            : other;
  }
  return quantity;
}

/// In lower case they would be milliohms.
std::string with_megohms_spelled(std::string text) {
  for (const char* mega : {"MOhm", "Mohm", "M\u03A9", "M\u2126"}) {
    boost::replace_all(text, mega, "megohm");
  }
  return text;
}

using Units = std::vector<std::pair<std::string, double>>;

/// With the default first, and the spellings of one unit together. Null if any unit will do.
const Units* units_of(Quantity quantity) {
  static const Units lengths{{"m", 1},      {"meter", 1},   {"meters", 1},    {"metre", 1},
                             {"metres", 1}, {"masl", 1},    {"cm", 0.01},     {"mm", 0.001},
                             {"km", 1000},  {"ft", 0.3048}, {"feet", 0.3048}, {"foot", 0.3048}};
  static const Units ohms{{"ohm", 1},     {"ohms", 1},    {"o", 1},           {"v/a", 1},
                          {"mv/ma", 1},   {"mohm", 1e-3}, {"milliohm", 1e-3}, {"uohm", 1e-6},
                          {"kohm", 1000}, {"megohm", 1e6}};
  static const Units ohm_metres{{"ohmm", 1},     {"om", 1},         {"ohmmeter", 1},
                                {"ohmmetre", 1}, {"ohmsm", 1},      {"ohmxm", 1},
                                {"ohmcm", 0.01}, {"ohmft", 0.3048}, {"kohmm", 1000}};
  static const Units volts{{"v", 1}, {"volt", 1}, {"volts", 1}, {"mv", 1e-3}, {"uv", 1e-6}};
  static const Units amperes{{"a", 1}, {"amp", 1}, {"amps", 1}, {"ma", 1e-3}, {"ua", 1e-6}};
  static const Units fractions{
      {"fraction", 1}, {"%", 0.01}, {"percent", 0.01}, {"pct", 0.01}, {"permille", 1e-3}};
  static const std::map<Quantity, const Units*> kinds{{x, &lengths},
                                                      {resistance, &ohms},
                                                      {absolute_error, &ohms},
                                                      {apparent_resistivity, &ohm_metres},
                                                      {apparent_error, &ohm_metres},
                                                      {voltage, &volts},
                                                      {current, &amperes},
                                                      {relative_error, &fractions},
                                                      {scatter, &fractions}};
  const auto kind = kinds.find(quantity <= geometric_factor ? x : quantity);
  return kind == kinds.end() ? nullptr : kind->second;
}

/// 0 unless the unit is one of an angle.
double in_milliradians(const std::string& unit) {
  return unit == "mrad" || unit == "mr" ? 1
         : unit == "rad"                ? 1000
         : unit.starts_with("deg")      ? 1000 * std::numbers::pi / 180
                                        : 0;
}

}  // namespace

std::string plain_unit(std::string text) {
  text = lower_case(text);
  for (const auto& [from, to] : {std::pair("\u03A9", "ohm"),
                                 {"\u00B0", "deg"},
                                 {"\u2030", "permille"},
                                 {"\u2126", "ohm"},
                                 {"\u03C9", "ohm"},
                                 {"\u00B5", "u"},
                                 {"\u03BC", "u"},
                                 {"\xB5", "u"},
                                 {"\xB0", "deg"},
                                 {"\u00B7", ""}}) {
    boost::replace_all(text, from, to);
  }
  std::erase_if(text, boost::is_any_of("()[] .*-_"));
  return text;
}

double scale_of(Quantity quantity, const std::string& unit) {
  const Units* const units = units_of(quantity);
  if (unit.empty() || units == nullptr) {
    return 1;
  }
  const auto found = std::ranges::find(*units, unit, &Units::value_type::first);
  return found == units->end() ? missing : found->second;
}

std::string known_units(Quantity quantity) {
  const Units* const units = units_of(quantity);
  std::vector<std::string> names;
  for (std::size_t i = 0; units != nullptr && i < units->size(); ++i) {
    if (i == 0 || (*units)[i].second != (*units)[i - 1].second) {
      names.push_back(spelled((*units)[i].first));
    }
  }
  return joined(names, ", ");
}

std::string meaning_of(Quantity quantity) {
  constexpr std::array of_spread{"AB/2", "MN/2", "AB", "MN", "geometric factor"};
  constexpr std::array of_values{"resistance",
                                 "apparent resistivity",
                                 "voltage",
                                 "current",
                                 "relative error",
                                 "error of the resistance",
                                 "error of the apparent resistivity",
                                 "scatter of stacks",
                                 "IP value",
                                 "error of the IP value",
                                 "mark of a valid reading",
                                 "mark of an overload"};
  const auto after = [&](Quantity first) {
    return std::to_underlying(quantity) - std::to_underlying(first);
  };
  if (quantity >= xa && quantity <= zn) {
    return std::format("{} of {}", "xyz"[after(xa) % 3], "ABMN"[after(xa) / 3]);
  }
  return quantity >= half_ab && quantity < a ? of_spread.at(after(half_ab))
         : quantity >= a && quantity <= n    ? std::format("electrode {}", "ABMN"[after(a)])
         : quantity >= resistance && quantity <= overload ? of_values.at(after(resistance))
         : quantity >= tx && quantity <= dx               ? "position"
         : quantity == site                               ? "site"
                                                          : "";
}

std::string spelled(const std::string& unit) {
  static const std::map<std::string, std::string> spellings{
      {"v", "V"},        {"mv", "mV"},      {"uv", "\u00B5V"},   {"a", "A"},      {"ma", "mA"},
      {"ua", "\u00B5A"}, {"ohmm", "ohm m"}, {"ohmft", "ohm ft"}, {"mv/v", "mV/V"}};
  const auto found = spellings.find(unit);
  return found == spellings.end() ? unit : found->second;
}

std::string polarization_unit(const std::string& text) {
  std::string unit = plain_unit(text).substr(0, 20);
  std::erase_if(unit, !(boost::is_from_range('a', 'z') || boost::is_any_of("/%")));
  return unit == "mv/v" || unit == "promille" || unit == "permille" ? "mV/V"
         : unit == "msec"                                           ? "ms"
         : in_milliradians(unit) > 0                                ? "mrad"
                                                                    : unit;
}

double polarization_scale(const std::string& text) {
  const double scale = in_milliradians(plain_unit(text));
  return scale > 0 ? scale : 1;
}

Heading Heading::of(const std::string& text) {
  std::string rest = lower_case(with_megohms_spelled(text));
  if (rest.starts_with('%')) {
    rest = rest.substr(1) + '%';
  }
  for (const std::string dipole : {"ab", "mn"}) {
    for (const char* half : {"/2", " / 2", " /2"}) {
      // Words before it only explain it.
      if (const std::size_t start = rest.find(dipole + half); start != std::string::npos) {
        rest.replace(0, start + dipole.size() + std::strlen(half), dipole + "2");
      }
    }
    boost::replace_all(rest, "\u00BD" + dipole, dipole + "2");
  }
  for (const char* ratio : {"v/i", "u/i"}) {  // with a unit after it
    if (rest.starts_with(ratio) && rest.find_first_not_of(" ([", 3) > 3 && rest.size() > 4) {
      rest = "r" + rest.substr(3);
    }
  }
  boost::replace_all(rest, "\uFF08", "(");
  boost::replace_all(rest, "\uFF09", ")");
  for (const std::string axis : {"x", "y", "z"}) {
    boost::replace_all(rest, "(" + axis + ")", axis);
    boost::replace_all(rest, "(" + axis + "m)", axis);
  }
  const std::size_t name_end = std::min(rest.find_first_of("/([%"), rest.size());
  Heading heading{text, plain_name(rest.substr(0, name_end)),
                  plain_unit(rest.substr(name_end + (rest[name_end] == '/' ? 1 : 0)))};
  heading.quantity = in_view_of_unit(quantity_named(heading.name), heading.unit);
  if (heading.quantity == resistance && quantity_named(heading.name) == voltage) {
    heading.unit.clear();  // V/A
  }
  constexpr std::size_t longest_unit = 10;  // characters; no known one has more
  // A unit without brackets, after the longest name that is known.
  for (std::size_t end = name_end; heading.quantity == other && heading.unit.empty() && end > 0 &&
                                   (end = rest.find_last_of(" _", end - 1)) != std::string::npos;) {
    Heading shorter{text, plain_name(rest.substr(0, end)), plain_unit(rest.substr(end))};
    shorter.quantity = in_view_of_unit(quantity_named(shorter.name), shorter.unit);
    if (shorter.unit.size() > longest_unit) {
      break;
    }
    if (shorter.quantity <= scatter && !std::isnan(shorter.scale())) {
      heading = shorter;
    }
  }
  return heading;
}

double Heading::scale() const {
  if (quantity == polarization || quantity == polarization_error) {
    return polarization_scale(unit);
  }
  return unit.empty() && (name.starts_with("dev") || name == "var") ? 0.01
                                                                    : scale_of(quantity, unit);
}

}  // namespace ohmlens
