#include "ohmlens/survey/io/formats/layouts.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/text.h"
#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/io/formats/geotomo.h"
#include "ohmlens/survey/io/formats/writers.h"

namespace ohmlens {
namespace {

class Text {
 public:
  explicit Text(char separator = '\t') : separator_(separator) {}

  template <class... Values>
  void line(std::format_string<Values...> pattern, Values&&... values) {
    std::format_to(std::back_inserter(buffer_), pattern, std::forward<Values>(values)...);
    buffer_.push_back('\n');
  }
  /// Each cell is the shortest text that gives the number again. NaN is an empty cell or 0.
  Text& cells(std::initializer_list<double> values) {
    for (const double value : values) {
      if (std::isfinite(value) || separator_ != ',') {
        buffer_ += cell_text(std::isfinite(value) ? value + 0.0 : 0.0);
      }
      buffer_.push_back(separator_);
    }
    return *this;
  }
  Text& cells(const Position& position) {
    return cells({position.x(), position.y(), position.z()});
  }
  Text& cells(const Quadrupole& electrodes) {
    return cells({electrodes.a + 1.0, electrodes.b + 1.0, electrodes.m + 1.0, electrodes.n + 1.0});
  }
  Text& word(std::string_view text) {
    buffer_.append(text);
    buffer_.push_back(separator_);
    return *this;
  }
  void end_row() { buffer_[buffer_.size() - 1] = '\n'; }
  std::string str() const { return buffer_; }

 private:
  std::string buffer_;
  char separator_;
};

using ValueColumn = std::pair<std::string, double Reading::*>;

std::vector<ValueColumn> present(std::vector<ValueColumn> columns, const Survey& survey) {
  std::erase_if(columns, [&](const ValueColumn& column) { return !survey.has(column.second); });
  return columns;
}

/// The rest of a header, and a function for the rest of each row.
auto value_cells(Text& text, const std::vector<ValueColumn>& columns, const Survey& survey) {
  const bool all_valid = std::ranges::all_of(survey.readings, &Reading::valid);
  for (const ValueColumn& column : columns) {
    text.word(column.first);
  }
  (all_valid ? text : text.word("valid")).end_row();
  return [&text, columns, all_valid](const Reading& reading) {
    for (const ValueColumn& column : columns) {
      text.cells({reading.*column.second});
    }
    (all_valid ? text : text.cells({reading.valid ? 1.0 : 0.0})).end_row();
  };
}

std::string label_text(const Survey& survey, int electrode) {
  const auto [string, number] = electrode == remote ? Label(0, 0) : survey.labels[electrode];
  return string == 0 ? std::format("{}", number) : std::format("{} {}", string, number);
}

/// Always with a decimal point, as Fortran writes a real number.
std::string real_text(double value) {
  std::string text = cell_text(value);
  if (text.contains('.')) {
    return text;
  }
  const std::size_t exponent = text.find('e');
  return exponent == std::string::npos ? text + ".0" : text.insert(exponent, ".");
}

bool has_remote(const Survey& survey) {
  return std::ranges::any_of(
      survey.readings, [](const Reading& reading) { return reading.electrodes.has_remote(); });
}

void append_res2dinv_terrain(Text& text, const Survey& survey) {
  std::vector<Position> points = survey.topography;
  std::ranges::stable_sort(points, {}, [](const Position& point) { return point.x(); });
  const Position& first = survey.electrodes[std::ranges::min(
      electrodes_in_use(survey), {}, [&](int i) { return survey.electrodes[i].x(); })];
  if (points[0].x() > first.x()) {
    points.insert(points.begin(),
                  Position(first.x(), 0, first.z() == 0 ? points[0].z() : first.z()));
  }
  text.line("Topography in separate list\n1\n{}", points.size());
  for (const Position& point : points) {
    text.cells({point.x(), point.z()}).end_row();
  }
  text.line("{}",
            std::ranges::count_if(points, [&](const Position& p) { return p.x() <= first.x(); }));
}

}  // namespace

bool is_along_x(const Survey& survey) {
  const std::vector<int> in_use = electrodes_in_use(survey);
  return std::ranges::all_of(
      in_use, [&](int i) { return survey.electrodes[i].y() == survey.electrodes[in_use[0]].y(); });
}

std::string format_unified(const Survey& survey) {
  Text text;
  const auto append_positions = [&](const std::vector<Position>& positions) {
    text.line("{}\n# x y z", positions.size());
    std::ranges::for_each(positions, [&](const Position& point) { text.cells(point).end_row(); });
  };
  if (!survey.polarization_unit.empty()) {
    text.line("# IP unit: {}", survey.polarization_unit);
  }
  append_positions(survey.electrodes);
  text.line("{}", survey.readings.size());
  text.word("# a").word("b").word("m").word("n");
  const auto append_values = value_cells(text,
                                         present({{"r", &Reading::resistance},
                                                  {"k", &Reading::geometric_factor},
                                                  {"rhoa", &Reading::apparent_resistivity},
                                                  {"i", &Reading::current},
                                                  {"err", &Reading::relative_error},
                                                  {"err/Ohm", &Reading::absolute_error},
                                                  {"scatter", &Reading::scatter},
                                                  {"ip", &Reading::polarization},
                                                  {"iperr", &Reading::polarization_error}},
                                                 survey),
                                         survey);
  for (const Reading& reading : survey.readings) {
    text.cells(reading.electrodes);
    append_values(reading);
  }
  if (!survey.topography.empty()) {
    append_positions(survey.topography);
  }
  return text.str();
}

std::string format_csv(const Survey& survey) {
  Text text(',');
  text.word(survey.has_positions() ? "a,b,m,n,xA,yA,zA,xB,yB,zB,xM,yM,zM,xN,yN,zN" : "a,b,m,n");
  const std::string& unit = survey.polarization_unit;
  const auto append_values =
      value_cells(text,
                  present({{"r (ohm)", &Reading::resistance},
                           {"error (ohm)", &Reading::absolute_error},
                           {"i (A)", &Reading::current},
                           {"scatter (fraction)", &Reading::scatter},
                           {unit.empty() ? "ip" : "ip (" + unit + ")", &Reading::polarization},
                           {"iperr", &Reading::polarization_error}},
                          survey),
                  survey);
  for (const Reading& reading : survey.readings) {
    if (survey.has_positions()) {
      text.cells(reading.electrodes);
    }
    for (const int electrode : reading.electrodes.all()) {
      if (!survey.has_positions()) {
        text.word(label_text(survey, electrode));
      } else {
        text.cells(electrode == remote ? Position(Position::Constant(missing))
                                       : survey.electrodes[electrode]);
      }
    }
    append_values(reading);
  }
  return text.str();
}

std::string format_res2dinv(const Survey& survey) {
  constexpr double least_spacing = 1e-3;  // m; the header needs a positive one
  const bool has_ip = survey.has(&Reading::polarization);
  const bool has_errors = survey.has(&Reading::absolute_error);
  std::vector<int> line = spread_of(survey);
  std::ranges::sort(line, {}, [&](int i) { return survey.electrodes[i].x(); });
  Text text;
  text.line("{}{}\n{:.6g}\n11\n0", own_title, has_ip && has_errors ? own_order : "",
            std::max(least_spacing, typical_step(line, survey.electrodes)));
  text.line("Type of measurement (0=app. resistivity,1=resistance)\n1\n{}\n1\n{:d}",
            survey.readings.size(), has_ip);
  if (has_ip) {
    text.line("{}\n{}\n0,0", survey.has_phases() ? "Phase Angle" : "Chargeability",
              survey.polarization_unit.empty() ? "-" : survey.polarization_unit);
  }
  if (has_errors) {
    text.line("Error estimate for data present\nType of error estimate (0=same unit as data)\n0");
  }
  for (const Reading& reading : survey.readings) {
    const auto all = reading.electrodes.all();
    text.cells({4.0 - static_cast<double>(std::ranges::count(all, remote))});
    for (const int electrode : all) {
      if (electrode != remote) {
        text.cells({survey.electrodes[electrode].x(), survey.electrodes[electrode].z()});
      }
    }
    text.cells({reading.resistance});
    for (const auto& [is_present, value] :
         {std::pair(has_errors, reading.absolute_error), std::pair(has_ip, reading.polarization),
          std::pair(has_ip && has_errors, reading.polarization_error)}) {
      if (is_present) {
        text.cells({value});
      }
    }
    text.end_row();
  }
  if (!survey.topography.empty()) {
    append_res2dinv_terrain(text, survey);
  }
  text.line("0\n0\n0\n0");
  return text.str();
}

std::string format_r2(const Survey& survey) {
  const bool has_strings =
      survey.has_positions() ? !is_along_x(survey) : survey.labels[0].first > 0;
  const bool has_errors = survey.has(&Reading::absolute_error);
  const bool has_phases = survey.has(&Reading::polarization);
  const auto count = static_cast<int>(survey.electrodes.size());
  Text text;
  text.line("{}", survey.readings.size());
  double row = 0;
  for (const Reading& reading : survey.readings) {
    text.cells({++row});
    const auto [a, b, m, n] = reading.electrodes;
    for (const auto& [electrode, pole] : {std::pair(m, 2), {n, 2}, {a, 1}, {b, 1}}) {
      const Label label = survey.has_positions()
                              ? Label(1, electrode == remote ? count + pole : electrode + 1)
                          : electrode == remote ? Label(0, 0)
                                                : survey.labels[electrode];
      (has_strings ? text.cells({1.0 * label.first}) : text).cells({1.0 * label.second});
    }
    text.word(real_text(std::isfinite(reading.resistance) ? reading.resistance : 0.0));
    if (has_phases) {
      text.cells({reading.polarization, reading.absolute_error, reading.polarization_error});
    } else if (has_errors) {
      text.cells({reading.absolute_error});
    }
    text.end_row();
  }
  return text.str();
}

std::string format_ubc(const Survey& survey) {
  const bool is_2d = is_along_x(survey);
  const bool is_ip = !survey.has_values() && survey.has(&Reading::polarization);
  const auto value = is_ip ? &Reading::polarization : &Reading::resistance;
  const auto error = is_ip ? &Reading::polarization_error : &Reading::absolute_error;
  const bool has_values = survey.has(value);
  const bool has_errors = has_values && survey.has(error);
  Text text(' ');
  const auto append_pair = [&](int first, int second) {
    for (const int electrode : {first, second == remote ? first : second}) {
      const Position& place = survey.electrodes[electrode];
      is_2d ? text.cells({place.x(), place.z()}) : text.cells(place);
    }
  };
  int n_sources = 0;
  for (auto begin = survey.readings.begin(); begin != survey.readings.end(); ++n_sources) {
    const Quadrupole source = begin->electrodes;
    const auto end = std::find_if(begin, survey.readings.end(), [&](const Reading& reading) {
      return reading.electrodes.a != source.a || reading.electrodes.b != source.b;
    });
    append_pair(source.a, source.b);
    text.cells({static_cast<double>(end - begin)}).end_row();
    for (; begin != end; ++begin) {
      append_pair(begin->electrodes.m, begin->electrodes.n);
      if (has_values) {
        text.cells({*begin.*value});
      }
      (has_errors ? text.cells({*begin.*error}) : text).end_row();
    }
  }
  const int ip_type = !is_ip ? 0 : survey.has_secondary_potentials() ? 2 : 1;
  return std::format("{}! general FORMAT, IPTYPE={}\n{}{}{}", is_2d ? "COMMON_CURRENT\n" : "",
                     ip_type, is_2d ? std::format("{}\n", n_sources) : "",
                     is_ip ? std::format("IPTYPE={}\n", ip_type) : "", text.str());
}

std::string format_e4d(const Survey& survey) {
  const bool has_phases = survey.has(&Reading::polarization);
  Text text;
  text.line("{}", survey.electrodes.size());
  for (std::size_t i = 0; i < survey.electrodes.size(); ++i) {
    const bool is_buried = !survey.buried.empty() && survey.buried[i];
    text.cells({static_cast<double>(i + 1)})
        .cells(survey.electrodes[i])
        .cells({is_buried ? 0.0 : 1.0})
        .end_row();
  }
  text.line("\n{}", survey.readings.size());
  double row = 0;
  for (const Reading& reading : survey.readings) {
    text.cells({++row})
        .cells(reading.electrodes)
        .cells({reading.resistance, reading.absolute_error});
    (has_phases ? text.cells({reading.polarization / 1000, reading.polarization_error / 1000})
                : text)
        .end_row();
  }
  return text.str();
}

std::string format_electrodes(const Survey& survey, bool lists_poles) {
  constexpr double far_away = 9999999;  // m; the readers take a run of nines for a remote pole
  const bool has_flags = !survey.buried.empty();
  Text text(',');
  text.line("label,x,y,z,remote{}", has_flags ? ",buried" : "");
  const std::size_t count = survey.electrodes.size();
  const bool has_strings = lists_poles && !is_along_x(survey);
  for (std::size_t i = 0; i < count + (lists_poles && has_remote(survey) ? 2 : 0); ++i) {
    text.word(std::format("{}{}", has_strings ? "1 " : "", i + 1));
    text.cells(i < count ? survey.electrodes[i]
                         : Position(i == count ? -far_away : far_away, 0, 0));
    text.cells({i < count ? 0.0 : 1.0});
    (has_flags ? text.cells({i < count && survey.buried[i] ? 1.0 : 0.0}) : text).end_row();
  }
  return text.str();
}

std::string format_terrain(const Survey& survey) {
  Text text(',');
  text.line("easting,northing,z");
  std::ranges::for_each(survey.topography,
                        [&](const Position& point) { text.cells(point).end_row(); });
  return text.str();
}

}  // namespace ohmlens
