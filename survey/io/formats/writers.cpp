#include "ohmlens/survey/io/formats/writers.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/geometry/profile.h"
#include "ohmlens/survey/io/formats/layouts.h"
#include "ohmlens/survey/io/plausibility/meanings.h"
#include "ohmlens/survey/quality/errors.h"
#include "ohmlens/survey/spectra.h"

namespace ohmlens {
namespace {

/// What a format holds in its own file.
struct Capacity {
  std::string (*format)(const Survey&);
  bool details;  // the current and the scatter of stacks
  bool any_ip;   // or else only phases
  bool numbers;  // electrodes have numbers, and so need not be in use
  bool terrain;
  double phase_sign = 0;  // over polarizable ground; 0 if it has no rule
};

const std::map<std::string, Capacity>& capacities() {
  static const std::map<std::string, Capacity> all{
      {"unified", {format_unified, true, true, true, true, 1}},
      {"csv", {format_csv, true, true, false, false}},
      {"res2dinv", {format_res2dinv, false, true, false, true, 1}},
      {"r2", {format_r2, false, false, true, false, -1}},
      {"ubc", {format_ubc, false, false, false, false}},
      {"e4d", {format_e4d, false, false, true, false, -1}}};
  return all;
}

class Conversion {
 public:
  Conversion(Survey survey, std::string format)
      : survey_(std::move(survey)),
        format_(std::move(format)),
        capacity_(capacities().at(format_)) {}

  WrittenSurvey write() {
    if (format_ != "r2" && format_ != "csv") {
      require_positions(survey_);
    }
    settle_values();
    if (format_ != "csv") {
      drop_failed_readings();
    }
    if (!capacity_.details && (survey_.has(&Reading::current) || survey_.has(&Reading::scatter))) {
      lose("currents or the scatter of stacks, so default errors may differ");
    }
    settle_polarization();
    if (!capacity_.numbers && survey_.has_positions()) {
      list_positions();
    }
    if (format_ == "res2dinv") {
      flatten();
    } else if (format_ == "ubc" && is_along_x(survey_)) {
      if (const double y = survey_.electrodes[electrodes_in_use(survey_)[0]].y(); y != 0) {
        lose(std::format("the y of a line along x, which is {}", number_text(y)));
      }
    }
    settle_errors();
    written_.texts[""] = capacity_.format(survey_);
    if (format_ == "r2" ? survey_.has_positions()
                        : format_ != "e4d" && survey_.has_buried_electrodes()) {
      written_.texts[electrodes_suffix] = format_electrodes(survey_, format_ == "r2");
    }
    if (!capacity_.terrain && !survey_.topography.empty()) {
      written_.texts[topography_suffix] = format_terrain(survey_);
    }
    return std::move(written_);
  }

 private:
  void lose(const std::string& what) {
    written_.losses.push_back(std::format("The {} format cannot hold {}.", format_, what));
  }

  void clear(double Reading::* quantity) {
    std::ranges::for_each(survey_.readings, [&](Reading& reading) { reading.*quantity = missing; });
  }

  void settle_values() {
    for (Reading& reading : survey_.readings) {
      if (survey_.has_positions()) {
        reading.resistance = resistance_of(reading, survey_.electrodes);
      }
      const double error = stated_error(reading, reading.resistance);
      reading.absolute_error = error > 0 ? error : missing;
      reading.relative_error = missing;
    }
    if (!survey_.has_positions() && survey_.has(&Reading::apparent_resistivity) &&
        !survey_.has(&Reading::resistance)) {
      require_positions(survey_);
    }
  }

  /// Other programs would fit them: even pyGIMLi resets the column "valid".
  void drop_failed_readings() {
    const bool has_values = survey_.has_values();
    const std::size_t count = std::erase_if(survey_.readings, [&](const Reading& reading) {
      return !reading.valid || (has_values && !std::isnormal(reading.resistance));
    });
    if (survey_.readings.empty()) {
      throw InputError(survey_.file,
                       "every reading has failed, and only the csv format can hold such");
    }
    if (count > 0) {
      lose(std::format("failed readings, so {} are left out", count));
    }
  }

  void settle_polarization() {
    if (std::ranges::any_of(survey_.readings,
                            [](const Reading& r) { return r.dispersion != nullptr; })) {
      lose("decay windows or frequencies, so each reading has one IP value");
    }
    if (survey_.format == "unified" && survey_.polarization_unit.empty() &&
        capacity_.phase_sign < 0 && survey_.has(&Reading::polarization)) {
      survey_.polarization_unit = "mrad";
      written_.notes.emplace_back("The column ip has no unit, so it is taken as phases in mrad.");
    }
    if (orient_phases(survey_, capacity_.phase_sign)) {
      written_.notes.push_back(
          std::format("The phases are turned, since in the {} format those of "
                      "polarizable ground are {}.",
                      format_, capacity_.phase_sign > 0 ? "positive" : "negative"));
    }
    const bool fits =
        capacity_.any_ip || (format_ == "ubc" ? !survey_.has_values() : survey_.has_phases());
    if (!fits && survey_.has(&Reading::polarization)) {
      lose(format_ == "ubc" ? "IP values beside resistances"
                            : "IP values other than phases in mrad");
      clear(&Reading::polarization);
    }
  }

  /// For the formats that repeat positions in each reading. Their poles are B and N.
  void list_positions() {
    const std::size_t n_dropped = std::erase_if(survey_.readings, [&](const Reading& reading) {
      return !is_measurable(reading.electrodes, survey_.electrodes);
    });
    if (survey_.readings.empty()) {
      throw InputError(survey_.file, "no reading has its electrodes at distinct positions");
    }
    if (n_dropped > 0) {
      lose(std::format("the {} readings whose electrodes coincide", n_dropped));
    }
    if (const std::size_t count = survey_.electrodes.size() - electrodes_in_use(survey_).size()) {
      lose(std::format("the {} electrodes that no reading uses", count));
    }
    for (Reading& reading : survey_.readings) {
      auto& [a, b, m, n] = reading.electrodes;
      for (const auto& [first, second] : {std::pair(&a, &b), std::pair(&m, &n)}) {
        if (*first == remote) {
          std::swap(*first, *second);
          reading.resistance = -reading.resistance;
        }
      }
      if (format_ == "res2dinv" && n == remote && b != remote) {
        reading.electrodes = {m, n, a, b};
      }
    }
  }

  /// Into the x-z plane.
  void flatten() {
    const std::vector<int> in_use = electrodes_in_use(survey_);
    const auto is_in_plane = [](const Position& point) { return point.y() == 0; };
    if (is_along_x(survey_) && is_in_plane(survey_.electrodes[in_use[0]]) &&
        std::ranges::all_of(survey_.topography, is_in_plane)) {
      return;
    }
    Profile profile;
    try {
      stand_upright(survey_);
      profile = profile_of(survey_);
    } catch (const InputError&) {
      throw InputError(survey_.file, "Res2DInv holds only one line; choose another format");
    }
    const double start = profile.direction.y() == 0 ? profile.origin.x() : 0;
    const auto in_plane = [&](const Position& point) {
      return Position(start + point.x(), 0, profile.origin.z() + point.y());
    };
    std::ranges::transform(profile.electrodes, survey_.electrodes.begin(), in_plane);
    survey_.topography.resize(survey_.topography.empty() ? 0 : profile.terrain.points.size());
    for (std::size_t i = 0; i < survey_.topography.size(); ++i) {
      survey_.topography[i] = in_plane(profile.terrain.points[i]);
    }
    if (profile.direction.y() != 0 || profile.origin.y() != 0) {
      lose(std::format("positions on a map; the line's x = {} is at ({}, {})", number_text(start),
                       number_text(profile.origin.x()), number_text(profile.origin.y())));
    }
  }

  /// Where a format has a column for them, its program divides by each.
  void supply_polarization_errors() {
    const double floor =
        default_polarization_floor * median(sampled(survey_, [](const Reading& reading) {
          return std::abs(reading.polarization);
        }));
    int n_filled = 0;
    for (Reading& reading : survey_.readings) {
      if (!(reading.polarization_error > 0)) {
        reading.polarization_error =
            default_polarization_error * std::fmax(0, std::abs(reading.polarization)) + floor;
        ++n_filled;
      }
    }
    if (n_filled > 0) {
      lose(std::format("IP values without errors, so {} get the default ones", n_filled));
    }
  }

  void settle_errors() {
    const bool has_ip = survey_.has(&Reading::polarization);
    const bool has_errors =
        format_ == "e4d" || (format_ == "r2" && has_ip) || survey_.has(&Reading::absolute_error);
    if (format_ == "unified") {
      make_errors_relative();
    } else if (format_ != "csv" && has_errors) {
      if (has_ip) {
        supply_polarization_errors();
      }
      int n_filled = 0;
      for (Reading& reading : survey_.readings) {
        if (std::isnan(reading.absolute_error) && std::isnormal(reading.resistance)) {
          reading.absolute_error = default_error(reading, reading.resistance);
          ++n_filled;
        }
      }
      if (n_filled > 0) {
        lose(std::format("readings without errors, so {} get the default ones", n_filled));
      }
    }
  }

  /// As pyGIMLi expects them, unless they would then look like percentages.
  void make_errors_relative() {
    constexpr double largest_fraction = 0.4;  // in the median; more could be percentages
    std::vector<double> ratios;
    for (const Reading& reading : survey_.readings) {
      if (const double ratio = std::abs(reading.absolute_error / reading.resistance);
          std::isfinite(ratio)) {
        ratios.push_back(ratio);
      }
    }
    if (median(ratios) < largest_fraction) {
      for (Reading& reading : survey_.readings) {
        reading.relative_error =
            std::abs(std::exchange(reading.absolute_error, missing) / reading.resistance);
      }
    }
  }

  Survey survey_;
  std::string format_;
  Capacity capacity_;
  WrittenSurvey written_;
};

}  // namespace

const std::vector<std::string>& writable_formats() {
  static const std::vector<std::string> names{"unified", "res2dinv", "r2", "ubc", "e4d", "csv"};
  return names;
}

WrittenSurvey write_survey(const Survey& survey, const std::string& format) {
  return Conversion(survey, format).write();
}

}  // namespace ohmlens
