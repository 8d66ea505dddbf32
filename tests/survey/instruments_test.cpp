#include <format>
#include <fstream>
#include <numbers>
#include <ranges>
#include <sstream>

#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/io/load.h"
#include "ohmlens/survey/io/merge.h"
#include "ohmlens/survey/io/recording_file.h"
#include "ohmlens/survey/spectra.h"
#include "support.h"

namespace ohmlens {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

Survey load_sample(const std::string& name, const ReadOptions& options = {}) {
  return load_survey({.files = {source_file("tests/samples/" + name)}, .reading = options});
}

double resistivity_of(const Survey& survey, std::size_t index = 0) {
  const Reading& reading = survey.readings.at(index);
  return resistance_of(reading, survey.electrodes) *
         flat_geometric_factor(reading.electrodes, survey.electrodes);
}

struct Instruments : testing::Test {
  Instruments() { folder = mkdtemp(folder.data()); }
  ~Instruments() override { std::filesystem::remove_all(folder); }

  std::string saved(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder + "/" + name, std::ios::binary) << bytes;
    return folder + "/" + name;
  }

  std::string folder = testing::TempDir() + "ohmlens-XXXXXX";
};

TEST_F(Instruments, EachSampleIsOfOneHundredOhmMetres) {
  for (const auto& [name, format] : {std::pair("ares.2dm", "ares"),
                                     {"agi.urf", "agi-urf"},
                                     {"das1.Data", "das1"},
                                     {"prime.tab", "prime"},
                                     {"tigre.res", "tigre"},
                                     {"crtomo_1.0Hz.crt", "crtomo"},
                                     {"sip256.RES", "sip256"},
                                     {"syscal.bin", "syscal-binary"},
                                     {"workbook.xlsx", "table"},
                                     {"workbook.xls", "table"}}) {
    const bool is_numbered = !load_sample(name).has_positions();
    const Survey survey =
        load_sample(name, {.spacing = is_numbered ? std::optional(2.5) : std::nullopt});
    EXPECT_EQ(is_numbered, survey.format == "prime" || survey.format == "crtomo") << name;
    EXPECT_EQ(survey.format, format);
    EXPECT_THAT(survey.warnings, testing::IsEmpty()) << name;
    EXPECT_FALSE(survey.columns.empty()) << name;
    ASSERT_EQ(survey.electrodes.size(), 6U) << name;
    EXPECT_EQ(survey.electrodes[5], Position(12.5, 0, 0)) << name;
    ASSERT_EQ(survey.readings.size(), 5U) << name;
    for (std::size_t i = 0; i < 5; ++i) {
      EXPECT_NEAR(resistivity_of(survey, i), 100, 1e-3) << name;
    }
    if (survey.format != "table" && survey.format != "crtomo") {
      EXPECT_NEAR(survey.readings[0].scatter, 0.002, 1e-8) << name;
    }
  }
  EXPECT_FALSE(load_sample("prime.tab").readings[4].valid);
}

TEST_F(Instruments, KeepTheirDecaysAndGiveTheMeanOverTime) {
  const std::string res2dinv =
      saved("line.dat",
            "T\n1\n1\n1\n0\n11\nChargeability\nmV/V\n2 0.01 0.02 0.06 1 1\n0 1 100 6 4\n0\n0\n");
  for (const Survey& survey : {load_sample("ares.2dm"), load_sample("das1.Data"),
                               load_sample("syscal.bin"), load_survey(res2dinv)}) {
    const Reading& reading = survey.readings[0];
    EXPECT_EQ(survey.polarization_unit, "mV/V");
    EXPECT_NEAR(reading.polarization, 4.5, 1e-9) << survey.format;
    ASSERT_EQ(reading.dispersion->decay.size(), 2U) << survey.format;
    const auto [start, width, chargeability] = reading.dispersion->decay[1];
    EXPECT_NEAR(start, survey.format == "ares" ? 0.02 : 0.03, 1e-9) << survey.format;
    EXPECT_NEAR(width, 0.06, 1e-9);
    EXPECT_NEAR(chargeability, 4, 1e-9);
  }
}

TEST_F(Instruments, ASpectrumGivesTheReadingsAtTheChosenFrequency) {
  saved("s.shm", "4\n0 0\n1 0\n2 0\n3 0\n1\n# a b m n\n1 4 2 3\n");
  saved("s.phia", "10 1\n-0.00872665 -0.00436332\n");
  const std::string at_ten = replaced(sample("crtomo_1.0Hz.crt"), "-4.5", "-8.72665");
  const std::string at_one =
      replaced(replaced(at_ten, "-8.72665", "-4.36332"), "6.366198", "6.429860");
  for (Survey survey :
       {load_sample("sip256.RES"), load_survey(saved("s.rhoa", "10 1\n100 101\n")),
        load_survey({.files = {saved("v_10Hz.crt", at_ten), saved("v_1Hz.crt", at_one)},
                     .reading = {.spacing = 2.5}})}) {
    EXPECT_LE(survey.readings.size(), 5U);
    EXPECT_THAT(frequencies_of(survey), ElementsAre(1, 10)) << survey.format;
    EXPECT_NEAR(resistivity_of(survey), 100, 1e-3);
    select_frequency(survey, 2);
    EXPECT_NEAR(resistivity_of(survey), 101, 1e-3) << survey.format;
    EXPECT_NEAR(survey.readings[0].polarization, -250 * std::numbers::pi / 180, 1e-4);
  }
}

TEST_F(Instruments, CrtomoFindsItsElectrodesThroughTheRenumberedNodes) {
  saved("elem.dat", sample("crtomo_elem.dat"));
  saved("elec.dat", "2\n2\n1\n");
  const Survey survey = load_survey(saved("volt.dat", "1\n10000 20000 3.1 0\n"));
  EXPECT_THAT(survey.electrodes, ElementsAre(Position(0, 0, 0), Position(5, 0, 1)));
  EXPECT_EQ(survey.sources.size(), 3U);
}

TEST_F(Instruments, AWorkbookGivesItsSurveyAndItsPercentages) {
  for (const char* name : {"workbook.xlsx", "workbook.xls"}) {
    EXPECT_DOUBLE_EQ(load_sample(name).readings[0].relative_error, 0.025) << name;
    EXPECT_EQ(load_sample(name).readings[0].line, 4) << name;
  }
  EXPECT_EQ(load_sample("workbook.xlsx", {.sheet = "2"}).readings.size(), 5U);
  EXPECT_THAT([] { load_sample("workbook.xlsx", {.sheet = "Line 2"}); },
              is_refused_with("Notes, Readings"));
  EXPECT_THAT([] { load_sample("table.csv", {.sheet = "1"}); },
              is_refused_with("applies to workbooks"));
  EXPECT_THAT([&] { load_survey(saved("cut.xlsx", "PK\3\4 and no more")); },
              is_refused_with("damaged"));
}

TEST_F(Instruments, ASyscalRunThatContradictsTheFirstIsSetAside) {
  std::ostringstream file;
  file << std::ifstream(source_file("tests/samples/syscal.bin")).rdbuf();
  const std::string first = file.str().substr(1029);
  std::string later = replaced(first, "line", "next");
  const auto with = [&](const std::string& run, const std::string& site = "") {
    return load_survey(
        {.files = {saved("runs.bin", file.str() + run + run)}, .reading = {.site = site}});
  };
  EXPECT_TRUE(with(later).readings.back().valid);
  for (std::size_t record = 0; record < 5; ++record) {
    ++later[304 * record + 75];  // the current's exponent
  }
  EXPECT_FALSE(with(later).readings.back().valid);
  EXPECT_NEAR(resistivity_of(with(later, "2")), 25, 1e-3);
}

TEST_F(Instruments, Utf16IsReadInEitherByteOrder) {
  for (const bool is_big_endian : {false, true}) {
    std::string bytes;
    for (const char16_t unit :
         std::u16string_view(u"\uFEFFxA\txB\txM\txN\tR (\u03A9)\r\n0\t3\t1\t2\t15.5\r\n")) {
      const std::array halves{static_cast<char>(unit & 0xFF), static_cast<char>(unit >> 8)};
      bytes += {halves.at(is_big_endian ? 1 : 0), halves.at(is_big_endian ? 0 : 1)};
    }
    EXPECT_EQ(load_survey(saved("u.txt", bytes)).readings.at(0).resistance, 15.5);
  }
}

TEST_F(Instruments, MatFilesOfEveryWriterGiveTheSameVoltages) {
  const RecordingOptions options{
      .currents = {"adjacent"}, .measurements = {"adjacent"}, .n_electrodes = 8};
  const auto frames_of = [&](const std::string& name) {
    return load_recording(source_file("tests/samples/" + name), options).frames;
  };
  const Matrix frames = frames_of("level4.mat");
  ASSERT_EQ(frames.rows(), 64);
  EXPECT_NEAR(frames(0, 0), 1.85485, 1e-5);
  EXPECT_EQ(frames_of("hdf5storage.mat"), frames);
  EXPECT_EQ(frames_of("with_object.mat"), frames);
}

TEST_F(Instruments, WhatCannotBeReadIsNamedOrCalledUnknown) {
  using namespace std::string_literals;
  for (const auto& [name, bytes, message] :
       {std::tuple("a.eit", "18\n2\nframe\n2020.01.01. 00:00\n10000.0\n"s, "Sciospec"),
        {"a.gz", "\x1F\x8B\x08\0"s, "unpack it"},
        {"a.db", "SQLite format 3\0"s, "Terrameter LS"},
        {"a.get", "\1\2\0\0"s, "Goe-MF"},
        {"a.bin", "\1\2\0\0"s, "of no known format"},
        {"a.txt", "time,temp,wind,rain,sun\n1,2.5,3,4,5\n2,3.5,3,4,5\n"s,
         "none of the known formats"},
        {"b.txt", "1.5 0.5 100\n3 0.5 90\n6 0.5 70\n"s, "none of the known formats"},
        {"c.txt",
         "-15 15 -5 5 105.1\n-24 24 -8 8 116.1\n-36 36 -12 12 136.9\n-54 54 -18 18 170.3\n"
         "-75 75 -25 25 204.3\n"s,
         "Data/Columns"}}) {
    const std::string file = saved(name, bytes);
    EXPECT_THAT([&] { load_survey(file); }, is_refused_with(message)) << name;
  }
}

TEST(AnyTable, IsReadWithItsColumnsNamedInASetting) {
  const std::string rows = "7;0;300;100;200;dry;795,8;50\n8;100;400;200;300;wet;795,8;50\n";
  const std::string in_order = "-, xa/cm, xb, xm, xn, -, u/mV, i/mA";
  for (const auto& [text, options] :
       {std::pair(rows, ReadOptions{.columns = in_order}),
        {"Nr;S1;S2;E1;E2;Boden;Spannung;Strom\n" + rows, {.columns = in_order}},
        {"1;2;3;4;5;6;7;8\n2;2;3;4;5;6;7;8\n" + rows, {.columns = in_order, .header_rows = 2}},
        {"Nr;S1 (cm);xb;xm;xn;Boden;Spannung (mV);Strom\n" + rows,
         {.columns = "S1 = xa, Spannung = u, Strom = i/mA"}}}) {
    const Survey survey = parse_survey("f", text, options);
    ASSERT_EQ(survey.readings.size(), 2U) << text;
    EXPECT_NEAR(resistivity_of(survey, 1), 100, 0.01) << text;
  }
  EXPECT_THAT([&] { parse_survey("f", rows, {.columns = "xa, ohms"}); },
              is_refused_with("cannot hold \"ohms\""));
  EXPECT_THAT([&] { parse_survey("f", sample("table.csv"), {.columns = "Q = err"}); },
              is_refused_with("which this header lacks"));
}

TEST(AnyTable, TakesPercentagesThousandsAndMoreUnits) {
  const auto first = [](const std::string& heading, const std::string& cell,
                        const std::string& next) {
    return parse_survey(
               "f", std::format("xa;xb;xm;xn;{}\n0;3;1;2;{}\n1;4;2;3;{}\n", heading, cell, next))
        .readings[0];
  };
  for (const auto& [cell, next] : {std::pair("1,234.0", "5"),
                                   {"1.234,0", "5"},
                                   {"1 234", "5"},
                                   {"1'234", "5"},
                                   {"1,234", "987.5"},
                                   {"1.234", "987,5"}}) {
    EXPECT_EQ(first("r", cell, next).resistance, 1234) << cell;
  }
  EXPECT_EQ(first("r", "1,234", "2,5").resistance, 1.234);
  EXPECT_THAT([&] { first("r", "1,234", "987"); }, is_refused_with("may separate thousands"));
  EXPECT_DOUBLE_EQ(first("r;err", "15;2,5%", "15;3 %").relative_error, 0.025);
  EXPECT_DOUBLE_EQ(first("r;sd", "15;2,5%", "15;3%").relative_error, 0.025);
  EXPECT_EQ(first("V/I (Ohm)", "15", "15").resistance, 15);
  EXPECT_DOUBLE_EQ(first("R (mOhm)", "15000", "15000").resistance, 15);
  EXPECT_DOUBLE_EQ(first("R (MOhm)", "0.01", "0.01").resistance, 1e4);
  EXPECT_THAT([&] { first("R (stone)", "1", "1"); }, is_refused_with("it may be ohm, mohm"));
}

TEST(Soundings, GiveTheirSitesOrAverageTheirRepeats) {
  EXPECT_THAT(load_sample("sounding.csv").sites, ElementsAre("North", "South"));
  EXPECT_NEAR(resistivity_of(load_sample("sounding.csv"), 5), 100, 1e-9);
  EXPECT_NEAR(resistivity_of(load_sample("sounding.csv", {.site = "south"}), 5), 50, 1e-9);
  EXPECT_THAT([] { load_sample("sounding.csv", {.site = "West"}); },
              is_refused_with("North, South"));
  const double resistance = 100 / (2 * std::numbers::pi);
  for (const std::string& text :
       {"MN/2 (m),AB/2 (m),R1 (ohm),R2 (ohm)\n" +
            std::format("0.5,1.5,{},{}\n", 0.99 * resistance, 1.01 * resistance),
        std::string("VES 1\nNo\tAB [m]\tMN [m]\tK\tU (mV)\tI (mA)\n1\t3\t1\t6.283\t795.7747\t50\n"),
        std::string("a (m);App. Res.\n1;100\n"), std::string("a,AB/2,rhoa\n1,1.5,100\n"),
        std::string("Half spacing AB/2 (m),MN/2,Faktor,Hasil\n1.5,0.5,6.28,100\n"),
        std::string("VES 1\nAB/2,MN/2,rhoa\n1.5,0.5,100\nVES 2\nAB/2,MN/2,rhoa\n0.7,0.2,50\n"),
        std::string("Station,AB/2,MN/2,Rho\nA,1.5,0.5,100\nB,1.5,0.5,70\n")}) {
    const Survey survey = parse_survey("f", text);
    EXPECT_EQ(survey.format, "sounding") << text;
    ASSERT_EQ(survey.readings.size(), 1U) << text;
    EXPECT_EQ(survey.electrodes[0].x(), -1.5) << text;
    EXPECT_NEAR(resistivity_of(survey), 100, 1e-4) << text;
  }
  std::string resistances = "AB/2,MN/2,Reading\n";
  for (const auto& [outer, inner] :
       {std::pair(2, 0.5), {8, 0.5}, {8, 2}, {30, 2}, {30, 8}, {60, 8}}) {
    resistances += std::format("{},{},{}\n", outer, inner,
                               200 * inner / std::numbers::pi / (outer * outer - inner * inner));
  }
  EXPECT_NEAR(resistivity_of(parse_survey("f", resistances)), 100, 1e-6);
  EXPECT_NEAR(resistivity_of(parse_survey("f", "AB/2,rhoa\n10,100\n")), 100, 1e-6);
  EXPECT_THAT([] { parse_survey("f", "AB/2,R\n10,1\n"); }, is_refused_with("need a column MN/2"));
  EXPECT_THAT([] { parse_survey("f", "AB/2,MN/2,rhoa\n1,2,100\n"); },
              is_refused_with("f:2: AB/2 is 1"));
}

TEST(FormatDetails, FollowTheirPrograms) {
  const auto unified = [](const std::string& header, const std::string& values) {
    return parse_survey(
        "f", "4\n# x z\n0 0\n1 0\n2 0\n3 0\n1\n# a b m n " + header + "\n1 4 2 3 " + values + "\n");
  };
  EXPECT_EQ(unified("imp", "15").readings[0].resistance, 15);
  EXPECT_EQ(unified("rhos", "100").readings[0].apparent_resistivity, 100);
  EXPECT_TRUE(unified("r phi", "15 10").has_phases());
  EXPECT_NEAR(unified("r ip/°", "15 0.5").readings[0].polarization, 8.7266, 1e-4);
  EXPECT_EQ(unified("r ip ma", "15 0 12.5").readings[0].polarization, 12.5);
  EXPECT_EQ(parse_survey("f", "2\n# x h d\n0 100 -1\n1 100 1\n1\n1 0 2 0 100\n").electrodes[0].z(),
            99);

  const Survey e4d =
      parse_survey("f", "2\n1 0 0 0 1\n2 1 0 0 1\n2\n1 1 0 2 0 15 -1\n2 2 0 1 0 15 0.5\n");
  EXPECT_THAT(
      e4d.readings | std::views::transform(&Reading::valid) | std::ranges::to<std::vector>(),
      ElementsAre(false, true));
  EXPECT_THAT(parse_survey("f", replaced(sample("e4d.srv"), "\n5\n", "\n3\n")).warnings,
              ElementsAre(HasSubstr("the 2 further ones")));

  const Reading turned = parse_survey("f", "1\n1 3 4 1 2 2.65 3131.593\n").readings[0];
  EXPECT_EQ(turned.resistance, -2.65);
  EXPECT_NEAR(turned.polarization, -10, 1e-3);
  const Survey difference = parse_survey("f", "1\n1 3 4 1 2 -2.38 -2.65 0.0265\n");
  EXPECT_FALSE(difference.has(&Reading::polarization));
  EXPECT_EQ(difference.readings[0].absolute_error, 0.0265);

  const std::string block = "COMMON_CURRENT\n1\n{}0 0 2 0 1.0000e+00\n4 0 6 0 {}\n";
  const auto ubc = [&](const char* type, const char* values) {
    return parse_survey("f", std::vformat(block, std::make_format_args(type, values)));
  };
  EXPECT_THAT(merge({ubc("", "-2.5 0.05"), ubc("IPTYPE=2\n", "-0.125 0.0025")}).readings,
              ElementsAre(testing::Field(&Reading::polarization, DoubleNear(0.05, 1e-12))));
  EXPECT_FALSE(ubc("", "-2.652582 100").has(&Reading::absolute_error));  // predicted data

  const Survey slope =
      parse_survey("f", "T\n2\n1\n1\n0\n0\n0 2 100\n1\n2\n0 0\n30 17.3205\n1\n0\n");
  EXPECT_NEAR(slope.electrodes[3].x(), 6 * std::sqrt(0.75), 1e-4);
  EXPECT_THAT(
      parse_survey("f",
                   "T\n4\n1\n2\n2\n3\n1\n0 0 2 0 4 0 6 0 100\nTopography\n1\n"
                   "Topography in unstructured list\nNumber of points\n2\n1 0 0 1\n2 6 0 1.3\n0\n")
          .topography,
      ElementsAre(Position(0, 0, 1), Position(6, 0, 1.3)));
}

}  // namespace
}  // namespace ohmlens
