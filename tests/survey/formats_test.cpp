#include <format>
#include <fstream>
#include <numbers>

#include "ohmlens/base/random.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/io/formats/writers.h"
#include "ohmlens/survey/io/load.h"
#include "support.h"

namespace ohmlens {
namespace {

using testing::HasSubstr;

const std::map<std::string, std::string> sample_formats{{"unified.ohm", "unified"},
                                                        {"res2dinv_general.dat", "res2dinv"},
                                                        {"res3dinv.dat", "res3dinv"},
                                                        {"syscal.csv", "syscal"},
                                                        {"terrameter.txt", "terrameter-ls"},
                                                        {"sas4000.amp", "abem-amp"},
                                                        {"lund.ohm", "abem-lund"},
                                                        {"sting.stg", "agi-stg"},
                                                        {"protocol.dat", "r2"},
                                                        {"protocol_r3t.dat", "r3t"},
                                                        {"ubc.obs", "ubc"},
                                                        {"e4d.srv", "e4d"},
                                                        {"table.csv", "table"}};

Survey survey_in(const std::string& text) { return parse_survey("f", text); }

/// Of A, B, M and N in a reading; infinite for a remote pole.
std::array<double, 4> x_of(const Survey& survey, std::size_t reading = 0) {
  std::array<double, 4> places{};
  std::ranges::transform(survey.readings.at(reading).electrodes.all(), places.begin(),
                         [&](int i) { return i == remote ? infinity : survey.electrodes[i].x(); });
  return places;
}

Survey indexed(int code, int x_flag, const std::string& row, const std::string& extra = "") {
  return survey_in(std::format("Title\n1\n{}\n{}1\n{}\n0\n{}\n0\n0\n", code, extra, x_flag, row));
}

TEST(Formats, EverySampleGivesTheSameGround) {
  for (const auto& [name, format] : sample_formats) {
    SurveySource source;
    source.files.push_back(source_file("tests/samples/" + name));
    source.electrodes =
        format[0] == 'r' && format.size() < 4 ? source_file("tests/samples/electrodes.csv") : "";
    const Survey survey = load_survey(source);
    EXPECT_EQ(survey.format, format);
    EXPECT_EQ(survey.electrodes.size(), 6U) << name;
    EXPECT_THAT(survey.warnings, testing::IsEmpty()) << name;
    ASSERT_EQ(survey.readings.size(), 5U) << name;
    EXPECT_EQ(x_of(survey, 4), (std::array{0.0, infinity, 10.0, 12.5})) << name;
    for (const Reading& reading : survey.readings) {
      EXPECT_NEAR(resistance_of(reading, survey.electrodes) *
                      flat_geometric_factor(reading.electrodes, survey.electrodes),
                  100, 1e-3)
          << name;
    }
  }
}

TEST(Formats, KeepErrorsApartFromTheScatterOfStacks) {
  for (const char* name :
       {"syscal.csv", "terrameter.txt", "sas4000.amp", "lund.ohm", "sting.stg"}) {
    const Survey survey = survey_in(sample(name));
    EXPECT_DOUBLE_EQ(survey.readings[0].scatter, 0.002) << name;
    EXPECT_FALSE(survey.has(&Reading::relative_error)) << name;
  }
  for (const char* name : {"res2dinv_general.dat", "protocol.dat", "ubc.obs", "e4d.srv"}) {
    const Reading reading = survey_in(sample(name)).readings[0];
    EXPECT_NEAR(reading.absolute_error / reading.resistance, -0.02, 1e-6) << name;
  }
}

TEST(Formats, GiveTheSameSurveyHoweverTheyAreSaved) {
  const std::string path = testing::TempDir() + "ohmlens-saved-" + std::to_string(getpid());
  for (const auto& [name, format] : sample_formats) {
    const std::string text = sample(name);
    const std::string separator = name == "terrameter.txt" || name == "sas4000.amp" ? "\t"
                                  : name.ends_with(".csv") || name == "sting.stg"   ? ","
                                                                                    : " ";
    const std::string points_only = separator == "," ? text : replaced(text, ",", separator);
    std::string upper = text;
    std::ranges::transform(upper, upper.begin(), [](unsigned char c) { return std::toupper(c); });
    std::string european = replaced(points_only, separator, ";");
    for (std::size_t i = 1; i + 1 < european.size(); ++i) {
      const bool is_mark = european[i] == '.' && std::isdigit(european[i - 1]) != 0;
      european[i] = is_mark ? ',' : european[i];
    }
    for (const std::string& variant :
         {european, replaced(text, separator, "\t"), replaced(text, "\n", "\r\n"),
          "\xEF\xBB\xBF" + text,
          "Profil \xFC"
          "ber dem Stollen\n" +
              text,
          upper, replaced(text, "\n", "\n\n"), "2024 campaign\n\n" + text,
          text.substr(0, text.size() - 1)}) {
      std::ofstream(path, std::ios::binary) << variant;
      try {
        EXPECT_EQ(format_unified(load_survey(path)), format_unified(survey_in(text))) << variant;
      } catch (const InputError& error) {
        ADD_FAILURE() << error.what() << "\n" << variant;
      }
    }
  }
  std::filesystem::remove(path);
}

TEST(Formats, ATruncatedFileIsRefusedOrKeepsItsEarlierReadings) {
  for (const auto& [name, format] : sample_formats) {
    const std::string text = sample(name);
    const Survey whole = survey_in(text);
    const bool has_count = format != "syscal" && format != "terrameter-ls" && format != "table";
    for (std::size_t size = 0; size < text.size(); ++size) {
      try {
        const Survey part = survey_in(text.substr(0, size));
        EXPECT_EQ(part.format, format) << text.substr(0, size);
        EXPECT_TRUE(!has_count || part.readings.size() == 5 || !part.warnings.empty())
            << text.substr(0, size);
        for (std::size_t i = 0; i + 1 < part.readings.size(); ++i) {
          EXPECT_EQ(x_of(part, i), x_of(whole, i)) << name << size;
          EXPECT_EQ(resistance_of(part.readings[i], part.electrodes),
                    resistance_of(whole.readings[i], whole.electrodes));
        }
      } catch (const InputError& error) {
        EXPECT_THAT(error.what(), testing::StartsWith("f:"));
      }
    }
  }
}

TEST(Formats, DamagedFilesAreReadOrRefusedButNeverCrash) {
  Random random(5);
  const std::string letters = "0123456789 .,;-#\n\t\"/(e!";
  for (const auto& [name, format] : sample_formats) {
    const std::string whole = sample(name);
    for (int trial = 0; trial < 200; ++trial) {
      std::string text = whole;
      text[random() % text.size()] = letters[random() % letters.size()];
      text.erase(random() % text.size(), random() % 4);
      try {
        const Survey survey = survey_in(text);
        for (const Reading& reading : survey.readings) {
          ASSERT_LT(std::ranges::max(reading.electrodes.all()), std::ssize(survey.electrodes));
        }
      } catch (const InputError&) {
        continue;  // a refusal is as good
      }
    }
  }
}

TEST(Formats, HugeCountsAreRefusedAtOnce) {
  for (const char* text : {"2000000000\n1 0 0 0 1\n2 1 0 0 1\n", "2000000000\n1 1 2 3 4 5.5\n",
                           "T\n1\n1\n2000000000\n0\n0\n0 1 100\n",
                           "T\n2000000000\n25\n1\n1\n3\n1\n0 0 1 0 2 0 3 0 9\n"}) {
    EXPECT_THAT([&] { survey_in(text); }, is_refused_with("2000000000")) << text;
  }
  EXPECT_THAT([] { survey_in(std::string(200'000, '1')); },
              is_refused_with("f:1: the line is longer"));
}

TEST(Res2DInv, PlacesEveryArrayFromItsLeftEndOrItsMiddle) {
  const double far = infinity;
  const std::vector<std::tuple<int, const char*, double, std::array<double, 4>>> arrays{
      {1, "2", 3, {0, 6, 2, 4}},       {2, "2", 1, {0, far, 2, far}},
      {3, "2 1.5", 3.5, {2, 0, 5, 7}}, {4, "2", 3, {2, 0, 4, 6}},
      {5, "2", 3, {0, 4, 2, 6}},       {6, "2 3", 3, {0, far, 6, 8}},
      {6, "2 -3", 5, {8, far, 2, 0}},  {7, "3 1.33", 5.5, {0, 11, 4, 7}}};
  for (const auto& [code, lengths, middle, expected] : arrays) {
    EXPECT_EQ(x_of(indexed(code, 0, std::format("0 {} 100", lengths))), expected) << code;
    EXPECT_EQ(x_of(indexed(code, 1, std::format("{}, {}, 100", middle, lengths))), expected)
        << code;
  }
  const Survey equatorial = indexed(8, 0, "0 4 100", "3\n");
  EXPECT_NEAR(flat_geometric_factor(equatorial.readings[0].electrodes, equatorial.electrodes),
              std::numbers::pi / (1.0 / 4 - 1.0 / 5), 1e-9);
}

TEST(Res2DInv, KeepsFinitePolesAndTheFactorThatWasUsed) {
  const std::string block =
      "Remote electrodes included\nC2 remote electrode X, Y and Z location\n-100.0,0.0,0.0\n";
  const Survey exact = indexed(6, 0, "0 2 1 100", block + "Exact geometric factor used\n");
  EXPECT_EQ(x_of(exact), (std::array{0.0, -100.0, 2.0, 4.0}));
  EXPECT_NEAR(resistance_of(exact.readings[0], exact.electrodes),
              100 / (2 * std::numbers::pi) * (0.25 - 1.0 / 102 + 1.0 / 104), 1e-12);
  const Survey rough = indexed(6, 0, "0 2 1 100", block + "Approximate geometric factor used\n");
  EXPECT_NEAR(resistance_of(rough.readings[0], rough.electrodes), 100 / (8 * std::numbers::pi),
              1e-12);
}

TEST(Res2DInv, TerrainAlongTheGroundShortensTheLineButKeepsResistances) {
  const std::string text = sample("res2dinv_terrain.dat");
  const Survey survey = survey_in(text);
  EXPECT_TRUE(survey.electrodes[1].isApprox(Position(4, 0, 53)));
  EXPECT_TRUE(survey.electrodes[5].isApprox(Position(23, 0, 56)));
  EXPECT_DOUBLE_EQ(resistance_of(survey.readings[0], survey.electrodes), 10 / std::numbers::pi);
  const Survey level =
      survey_in(replaced(text, "\n2\n3\n", "\n1\n3\n"));  // the points, not the cable
  EXPECT_NEAR((level.electrodes[1] - level.electrodes[0]).norm(), 5, 1e-9);
  EXPECT_NEAR(level.electrodes[1].z(), 50 + 0.6 * level.electrodes[1].x(), 1e-9);
  EXPECT_EQ(survey_in(replaced(text, "10.0 56.0", "10,56")).electrodes[1], survey.electrodes[1]);
}

TEST(Res2DInv, ReadsGeoTomsMarksAndIp) {
  const Survey survey =
      survey_in("//- cable\nW\n2\n1\n2\n0\n0\n0 2 46.5 ; 0.5 18.3 0.0\n2 2 0.00 !\n0\n");
  EXPECT_EQ(survey.readings[0].apparent_resistivity, 46.5);
  EXPECT_FALSE(survey.readings[1].valid);
  const Survey with_ip = survey_in(sample("res2dinv_general.dat"));
  EXPECT_EQ(with_ip.readings[0].polarization, 4.5);
  EXPECT_EQ(with_ip.polarization_unit, "mV/V");
}

TEST(Formats, WhatIsNotSupportedIsRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"T\n1\n12\n1\n2\n0\nSurface Electrodes\n2\n0,0\n1,0\n",
       "cross-borehole layout (array code 12)"},
      {"T\n1\n9\n1\n0\n0\n0 1 100\n", "array code 9"},
      {"T\n1\n1\n1\n0\n0\n0 1 2 100\n", "f:7: this row has 4 values"},
      {"T\n1\n1\n1\n0\n0\n0 1 100\n1 1 100\n", "announces 1 readings, but more follow"},
      {"T\n1\n1\n1\n0\n0\n0 1 100\n0\n0\n1\n20\n-10\n10\n", "water layer"},
      {replaced(sample("res2dinv_terrain.dat"), "10.0 56.0", "10.0 66.0"),
       "no distances along the ground"},
      {"xa,xb,xm,xn,r\n0,1,2,3,5\nxa,xb,xm,xn,rhoa\n0,1,2,3,5\n", "f:3: a second header"},
      {"a,b,m,n,rho\n1,2,3,4,5\n", "\"rho\" may mean resistance or resistivity"},
      {"xA,xB,xM,xN,r\n0,1,2,3,5,5\n", "f:2: this row has 6 cells"},
      {"xA,x8,xM,xN,r\n0,1,2,3,5\n", "no column for electrode B"},
      {"a,b,m,n,r\n0.5,1,2,3,5\n", "name the columns xA"},
      {"xA,xB,xM,xN,r\n0,1,,3,5\n", "f:2: the position of an electrode is missing"},
      {replaced(sample("sting.stg"), "meter\n", "rod\n"), "the unit \"rod\""}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { survey_in(fault.first); }, is_refused_with(fault.second));
  }
}

TEST(Res3DInv, ReadsListedGridLinesAndPoleArrays) {
  const Survey survey = survey_in(
      "T\n3\n2\nNonuniform grid\nx-location of grid-lines\n0 1.5 4\n"
      "y-location of grid-lines\n0 2\n2\n1\n0 0 4 2 100\n0\n0\n");
  EXPECT_EQ(survey.readings[0].electrodes.all(), (std::array{0, remote, 1, remote}));
  EXPECT_EQ(survey.electrodes[1], Position(4, 2, 0));
}

TEST(NamedColumns, AreFoundByNameWithTheirUnits) {
  for (const char* text :
       {"Line 3\nN_x|M_x|B_x|A_x|Res_kOhm\n3|2|1|0|-0.005\n",
        "C1(x)\tC2(x)\tP1(x)\tP2(x)\tU\tI\nm\tm\tm\tm\tmV\tA\n0\t1\t2\t3\t-500\t0.1\n",
        "\"A (m)\",\"B (m)\",\"M (m)\",\"N (m)\",\"note\",\"V/A\"\n0,1,2,3,\"wet, "
        "\"\"soft\"\"\",\"-5,0\"\n",
        "El-array Spa.1 Spa.2 Spa.3 Spa.4 Rho M Vp In Date\nMixed / non conventional 0 1 2 3 9 1 "
        "-50 10 8/16/2011 9:12:33 AM\n",
        "xa;xb;xm;xn;r\n0;1;2;3;-5\n;;;;\nxa;xb;xm;xn;r\nEnd of line;;;;\nTotal;1;2;3;-5\n"}) {
    const Survey survey = survey_in(text);
    ASSERT_EQ(survey.readings.size(), 1U) << text;
    EXPECT_EQ(x_of(survey), (std::array{0.0, 1.0, 2.0, 3.0})) << text;
    EXPECT_DOUBLE_EQ(survey.readings[0].resistance, -5) << text;
  }
  EXPECT_TRUE(std::isnan(survey_in("a,b,m,n,r\n1,2,3,4,#N/A\n").readings[0].resistance));
  EXPECT_EQ(survey_in("a,b,m,n,r\n1 1,1 2,2 1,2 2,5\n").labels[2], Label(2, 1));
}

TEST(Formats, SurviveRulesQuotesAndRoundedMidpoints) {
  EXPECT_EQ(survey_in("xa,xb,xm,xn,r\n0,1,2,3,5\n-------\n1,2,3,4,5\n").readings.size(), 2U);
  EXPECT_EQ(survey_in("\"2\"\n\"0\",\"0\"\n\"1,5\",\"0\"\n\"1\"\n\"1\",\"0\",\"2\",\"0\",\"7,5\"\n")
                .electrodes[1]
                .x(),
            1.5);
  EXPECT_EQ(survey_in("T\n0.5\n1\n3\n1\n0\n0.8 0.5 9\n1.2 0.5 9\n1.5 1 9\n").electrodes.size(), 6U);
}

TEST(NamedColumns, NinesAreAPoleOnlyFarFromTheLine) {
  EXPECT_EQ(x_of(survey_in("xa,xb,xm,xn,r\n0,-999,2,3,1\n"))[1], infinity);
  EXPECT_EQ(x_of(survey_in("xa,xb,xm,xn,r\n960,999,993,996,1\n"))[1], 999);
}

TEST(Formats, ReadOptionsThatChangeTheMeaningOfNumbers) {
  EXPECT_DOUBLE_EQ(
      survey_in(replaced(sample("sting.stg"), "Unit: meter", "Unit: feet")).electrodes[1].x(),
      0.762);
  EXPECT_EQ(x_of(survey_in("Smallest electrode spacing: 2\nCo-ordinate type: Index\n"
                           "No. Tx Rx Dx I(mA) Voltage(V) App.R.(ohmm)\n1 0 2 1 100 0.1 37.7\n")),
            (std::array{0.0, 2.0, 4.0, 6.0}));
  EXPECT_FALSE(
      survey_in("0 { electrode take-out spacing }\n1 1\n1 2 3 4 5.5 0.1 1 1\n").has_positions());
  EXPECT_EQ(survey_in("1 3 4 1 2 -5.5 -12 0.1 1.5\n").readings[0].polarization, -12);
  EXPECT_EQ(survey_in("1\n1 3 4 1 2 -5.5 -12\n").readings[0].polarization, -12);
  EXPECT_EQ(survey_in("IPTYPE=1\n0 1 1\n2 3 0.01 0.001\n").readings[0].polarization, 0.01);
  EXPECT_EQ(survey_in("! surface FORMAT\n0 5 1 5 1\n2 5 3 5 -1.5 0.1\n").electrodes[0],
            Position(0, 5, 0));
  EXPECT_EQ(survey_in("COMMON_CURRENT\n1\n0 5 1 5 1\n2 5 3 5 -1.5 0.1\n").electrodes[0],
            Position(0, 0, 5));
  EXPECT_EQ(x_of(survey_in("0 0 2 3 1.5 0.1\n")), (std::array{0.0, infinity, 2.0, 3.0}));
  EXPECT_THAT(survey_in(replaced(sample("e4d.srv"), "\n5\n", "\n4\n")).warnings,
              testing::ElementsAre(HasSubstr("announces 4 readings")));
}

}  // namespace
}  // namespace ohmlens
