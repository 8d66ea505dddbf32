#include <format>
#include <numbers>
#include <ranges>

#include "ohmlens/base/random.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/io/conversion.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/io/formats/writers.h"
#include "ohmlens/survey/io/load.h"
#include "ohmlens/survey/io/placement.h"
#include "ohmlens/survey/quality/errors.h"
#include "support.h"

namespace ohmlens {
namespace {

using testing::HasSubstr;

double uniform(Random& random) { return static_cast<double>(random() % 100'000) / 100'000; }

/// Over two layers, with 2% noise, errors of 3% and 100 mA.
Survey measured(Array array, double top = 100, double bottom = 20, int n_electrodes = 16) {
  Survey survey = line_survey(array, n_electrodes, 5);
  const Vector exact =
      from_potentials(survey, [&](const Position& source, const Position& receiver) {
        const double distance = (source - receiver).norm();
        double sum = 1 / distance;
        for (int image = 1; image < 300; ++image) {
          sum += 2 * std::pow((bottom - top) / (bottom + top), image) /
                 std::hypot(distance, 8.0 * image);
        }
        return top * sum / (2 * std::numbers::pi);
      });
  Random random(3);
  for (auto&& [reading, value] : std::views::zip(survey.readings, exact)) {
    reading.resistance = value * (1 + 0.02 * normal_vector(1, random)[0]);
    reading.relative_error = 0.03;
    reading.current = 0.1;
  }
  return survey;
}

using Cells = std::function<std::string(const Reading&)>;

/// `pole` stands for a remote electrode; if it is empty, the other one of its pair does.
std::string with_positions(const Survey& survey, const std::string& names, const Cells& cells,
                           const std::string& pole = "inf") {
  std::string text = "xa,xb,xm,xn," + names + "\n";
  for (const Reading& reading : survey.readings) {
    const std::array all = reading.electrodes.all();
    for (std::size_t role = 0; role < 4; ++role) {
      const int electrode = all.at(all.at(role) == remote && pole.empty() ? role - 1 : role);
      text += (electrode == remote ? pole : number_text(survey.electrodes[electrode].x())) + ",";
    }
    text += cells(reading) + "\n";
  }
  return text;
}

std::string with_numbers(const Survey& survey, const std::string& names, const Cells& cells,
                         int first, int pole) {
  std::string text = std::format("{}\n# x z\n", survey.electrodes.size());
  for (const Position& place : survey.electrodes) {
    text += std::format("{} 0\n", place.x());
  }
  text += std::format("{}\n# a b m n {}\n", survey.readings.size(), names);
  for (const Reading& reading : survey.readings) {
    for (const int electrode : reading.electrodes.all()) {
      text += std::format("{} ", electrode == remote ? pole : electrode + first);
    }
    text += cells(reading) + "\n";
  }
  return replaced(text, ",", " ");
}

std::string ohms(const Reading& reading) { return cell_text(reading.resistance); }

/// In the positions, the resistances and the errors. Empty if there is none.
std::string difference_of(const Survey& again, const Survey& survey, bool with_errors) {
  if (again.readings.size() != survey.readings.size()) {
    return "the count";
  }
  for (const auto& [after, before] : std::views::zip(again.readings, survey.readings)) {
    const auto differ = [](double one, double other) {
      return !(std::abs(one / other - 1) < 1e-9);
    };
    const double resistance = resistance_of(after, again.electrodes);
    if (differ(flat_geometric_factor(after.electrodes, again.electrodes),
               flat_geometric_factor(before.electrodes, survey.electrodes))) {
      return "the electrodes";
    }
    if (differ(resistance, before.resistance)) {
      return "the resistance";
    }
    if (with_errors && differ(stated_error(after, resistance), stated_error(before, resistance))) {
      return "the error";
    }
  }
  return "";
}

std::string misreading(const std::string& text, const Survey& survey,
                       const ReadOptions& options = {}) {
  const Survey again = parse_survey("f", text, options);
  return difference_of(again, survey, text.contains("err"));
}

TEST(Plausibility, AUnitThatIsLeftOutIsFoundOrAskedFor) {
  Survey survey = measured(Array::dipole_dipole);
  const auto table = [&](const std::string& names, double volts, double amperes) {
    return with_positions(survey, names, [&](const Reading& r) {
      return std::format("{},{}", r.resistance * r.current / volts, r.current / amperes);
    });
  };
  EXPECT_EQ(misreading(table("u,i", 1, 1), survey), "");
  EXPECT_EQ(misreading(table("Vp,I (mA)", 1e-3, 1e-3), survey), "");
  EXPECT_EQ(misreading(table("U (mV),I", 1e-3, 1e-3), survey), "");
  EXPECT_DOUBLE_EQ(parse_survey("f", table("u,i", 1e-3, 1e-3)).readings[0].current, 0.1);
  std::ranges::for_each(survey.readings, [](Reading& reading) { reading.current = 0.02; });
  const std::string doubtful = table("U (mV),I", 1e-3, 1e-3);
  EXPECT_THAT([&] { parse_survey("f", doubtful); }, is_refused_with("I = i/mA"));
  EXPECT_EQ(misreading(doubtful, survey, {.columns = "I = i/mA"}), "");
}

TEST(Plausibility, ErrorsInOhmsOrPercentAreNotTakenAsFractions) {
  const Survey survey = measured(Array::wenner);
  const Cells in_ohms = [](const Reading& r) {
    return std::format("{},{}", r.resistance, 0.03 * r.resistance);
  };
  const auto constant = [&](const std::string& error) {
    return with_positions(survey, "r,err", [&](const Reading& r) { return ohms(r) + "," + error; });
  };
  EXPECT_EQ(misreading(with_numbers(survey, "r err", in_ohms, 1, 0), survey), "");
  EXPECT_EQ(misreading(constant("0.03"), survey), "");
  EXPECT_EQ(misreading(constant("3"), survey), "");
  EXPECT_THAT([&] { parse_survey("f", constant("0.3")); }, is_refused_with("err = err/%"));
  EXPECT_EQ(parse_survey("f", constant("0.3"), {.needs_errors = false}).readings.size(),
            survey.readings.size());
}

TEST(Plausibility, ApparentResistivitiesAreNotTakenAsResistances) {
  const Survey survey = measured(Array::dipole_dipole);
  const Cells resistivity = [&](const Reading& r) {
    return cell_text(r.resistance * flat_geometric_factor(r.electrodes, survey.electrodes));
  };
  EXPECT_EQ(misreading(with_positions(survey, "Res", resistivity), survey), "");
  EXPECT_EQ(misreading(with_positions(survey, "rhoa", resistivity), survey), "");
}

TEST(Plausibility, PlaceholdersAreRemotePolesAndRealPolesStay) {
  Survey survey = measured(Array::pole_dipole);
  for (const char* pole : {"-1", "0", ""}) {
    EXPECT_EQ(misreading(with_positions(survey, "r", ohms, pole), survey), "") << pole;
  }
  EXPECT_EQ(misreading(with_numbers(survey, "r", ohms, 1, -1), survey), "");
  survey.electrodes.emplace_back(-1, 0, 0);
  for (Reading& reading : survey.readings) {
    reading.electrodes.b = 16;
    reading.resistance = 100 / flat_geometric_factor(reading.electrodes, survey.electrodes);
  }
  EXPECT_EQ(misreading(with_positions(survey, "r", ohms), survey), "");
  EXPECT_EQ(parse_survey("f", with_positions(survey, "r", ohms), {.are_poles_remote = true})
                .electrodes.size(),
            16U);
}

TEST(Plausibility, ElectrodesMayCountFromZero) {
  for (const Array array : {Array::dipole_dipole, Array::wenner, Array::pole_dipole}) {
    const Survey survey = measured(array);
    const std::string text = with_numbers(survey, "r", ohms, 0, -1);
    EXPECT_EQ(misreading(text, survey), "");
    Survey table = parse_survey("f", text.substr(text.find("# a") + 2));
    space_evenly(table, 2);
    EXPECT_EQ(difference_of(table, survey, false), "");
  }
  Survey with_poles = measured(Array::pole_dipole);
  with_poles.electrodes.emplace_back(50, 0, 0);  // and its last electrode unused
  EXPECT_EQ(misreading(with_numbers(with_poles, "r", ohms, 1, 0), with_poles), "");
}

TEST(Plausibility, Res2DInvHasEitherOrderOfErrorAndIp) {
  Survey survey = measured(Array::wenner);
  Random random(2);
  for (Reading& reading : survey.readings) {
    reading.polarization = 8 + uniform(random);
  }
  const std::string own = write_survey(survey, "res2dinv").texts.at("");
  const std::string foreign = "Line 1" + own.substr(own.find('\n'));
  EXPECT_EQ(difference_of(parse_survey("f", foreign), survey, true), "");
  const std::string header =
      "T\n2\n1\n1\n0\n1\nChargeability\nmV/V\n0,1\nError estimate\nType\n0\n0 2 ";
  EXPECT_EQ(parse_survey("f", header + "20 15 0.5 1\n0\n").readings[0].polarization, 15);
  EXPECT_THAT([&] { parse_survey("f", header + "200 5 6 0.5\n0\n"); },
              is_refused_with("r, err, ip, iperr"));
  EXPECT_EQ(parse_survey("f", header + "200 5 6 0.5\n0\n", {.columns = "rhoa, err, ip, iperr"})
                .readings[0]
                .polarization,
            6);
}

TEST(Plausibility, SizesThatNoGroundHasAreDoubted) {
  EXPECT_THAT(parse_survey("f", "xa,xb,xm,xn,rhoa/ohmm\n0,3,1,2,1e-4\n").doubts,
              testing::ElementsAre(HasSubstr("most unusual")));
}

TEST(Writers, TurnPhasesAndLeaveOutWhatIsFilteredOrFailed) {
  Survey survey = measured(Array::dipole_dipole);
  survey.format = "unified";
  std::ranges::for_each(survey.readings, [](Reading& reading) { reading.polarization = 10; });
  for (const char* format : {"r2", "e4d"}) {
    const Survey again = parse_survey("f", write_survey(survey, format).texts.at(""));
    EXPECT_DOUBLE_EQ(again.readings[0].polarization, -10) << format;
    EXPECT_DOUBLE_EQ(again.readings[0].polarization_error, 1.5) << format;
  }
  const std::size_t count = survey.readings.size();
  survey.readings.back().valid = false;
  EXPECT_EQ(parse_survey("f", write_survey(survey, "unified").texts.at("")).readings.size(),
            count - 1);
  apply_screening(survey, {.relative_error = 0.05, .excluded_electrodes = {0}});
  EXPECT_EQ(survey.readings.size(), count - 5);
  EXPECT_DOUBLE_EQ(survey.readings[0].absolute_error, -0.05 * survey.readings[0].resistance);
}

/// Grounds from 1 to 10,000 ohm m, under every array.
Survey random_line(Random& random) {
  const double top = std::pow(10, 4 * uniform(random));
  Survey survey =
      measured(static_cast<Array>(random() % 4), top, top * std::pow(10, 2 * uniform(random) - 1),
               10 + static_cast<int>(random() % 10));
  const double error = 0.01 + 0.07 * uniform(random);
  const double current = 0.3 / std::sqrt(top) * std::pow(10, uniform(random) - 0.5);
  for (Reading& reading : survey.readings) {
    reading.relative_error = error * (0.8 + 0.4 * uniform(random));
    reading.current = current;
  }
  return survey;
}

TEST(RoundTrip, EveryWrittenFormatComesBackWithItsIpValues) {
  Random random(21);
  for (int trial = 0; trial < 40; ++trial) {
    Survey survey = random_line(random);
    survey.polarization_unit = "mrad";
    for (Reading& reading : survey.readings) {
      reading.polarization = 1 + 30 * uniform(random);
      reading.polarization_error = 0.5;
    }
    for (const std::string& format : writable_formats()) {
      SCOPED_TRACE(std::format("{} {}", format, trial));
      const WrittenSurvey written = write_survey(survey, format);
      Survey again = parse_survey("f", written.texts.at(""));
      if (written.texts.contains(electrodes_suffix)) {
        place_electrodes(again, parse_point_table("e", written.texts.at(electrodes_suffix)), {});
      }
      EXPECT_EQ(difference_of(again, survey, true), "");
      if (format != "ubc") {
        const double sign = format == "r2" || format == "e4d" ? -1 : 1;
        EXPECT_DOUBLE_EQ(again.readings[3].polarization, sign * survey.readings[3].polarization);
      }
    }
  }
}

TEST(RoundTrip, AnyUnitAndNumberingComesBackEqualOrIsRefused) {
  using Unit = std::pair<std::string, double>;
  const std::array<Unit, 3> volts{{{"/V", 1}, {"/mV", 1e-3}, {"/uV", 1e-6}}};
  const std::array<Unit, 3> amperes{{{"/A", 1}, {"/mA", 1e-3}, {"/uA", 1e-6}}};
  const std::array<Unit, 3> resistances{{{"/Ohm", 1}, {"/mOhm", 1e-3}, {"/kOhm", 1e3}}};
  Random random(22);
  int n_refused = 0;
  constexpr int n_trials = 600;
  for (int trial = 0; trial < n_trials; ++trial) {
    const Survey survey = random_line(random);
    const Unit& volt = volts.at(random() % 3);
    const Unit& ampere = amperes.at(random() % 3);
    const Unit& ohm = resistances.at(random() % 3);
    const std::size_t value_kind = random() % 3;
    const std::size_t error_kind = random() % 3;
    // A fraction, a percentage or ohms, and the first two may lack their unit.
    const std::string names =
        std::array<std::string, 3>{"r" + ohm.first, "rhoa", "u" + volt.first + ",i" + ampere.first}
            .at(value_kind) +
        std::array{",err", random() % 2 == 0 ? ",err" : ",err/%", ",err/Ohm"}.at(error_kind);
    const Cells cells = [&](const Reading& r) {
      const double factor = flat_geometric_factor(r.electrodes, survey.electrodes);
      return std::array{cell_text(r.resistance / ohm.second), cell_text(r.resistance * factor),
                        cell_text(r.resistance * r.current / volt.second) + "," +
                            cell_text(r.current / ampere.second)}
                 .at(value_kind) +
             "," +
             cell_text(r.relative_error *
                       std::array{1.0, 100.0, std::abs(r.resistance)}.at(error_kind));
    };
    const int first = static_cast<int>(random() % 2);
    const std::string text =
        trial % 2 == 0
            ? with_positions(survey, names, cells,
                             std::array{"inf", "-1", "0", "9999999"}.at(random() % 4))
            : with_numbers(survey, names, cells, first, random() % 2 == 0 ? -1 : first - 1);
    try {
      EXPECT_EQ(misreading(text, survey), "") << trial << ": " << text.substr(0, 400);
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("Data/"));
      ++n_refused;
    }
  }
  RecordProperty("refused", n_refused);
  EXPECT_LT(n_refused, n_trials / 5);
}

}  // namespace
}  // namespace ohmlens
