#include <fstream>

#include "ohmlens/base/random.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/io/formats/writers.h"
#include "ohmlens/survey/io/load.h"
#include "support.h"

namespace ohmlens {
namespace {

const std::string positions = "4\n# x z\n0 0\n1.5 0.25\n3 0\n4.5 0\n";
const std::string clean = positions + "2\n# a b m n r err\n1 2 3 4 -1.25 0.02\n1 0 3 4 2.5 0.04\n";

Survey parse(const std::string& text) { return parse_survey("f.ohm", text); }

Survey read_saved(const std::string& bytes) {
  const std::string path = testing::TempDir() + "ohmlens-" + std::to_string(getpid()) + ".ohm";
  std::ofstream(path, std::ios::binary) << bytes;
  const std::shared_ptr<void> removal(nullptr, [&](void*) { std::filesystem::remove(path); });
  return load_survey(path);
}

TEST(Unified, ReadsPositionsPolesAndErrors) {
  const Survey survey = parse(clean);
  EXPECT_EQ(survey.electrodes[1], Position(1.5, 0, 0.25));
  ASSERT_EQ(survey.readings.size(), 2U);
  EXPECT_EQ(survey.readings[1].electrodes.all(), (std::array{0, remote, 2, 3}));
  EXPECT_EQ(survey.readings[0].resistance, -1.25);
  EXPECT_EQ(survey.readings[1].relative_error, 0.04);
  EXPECT_EQ(survey.readings[1].line, 10);
}

TEST(Unified, GivesTheSameSurveyHoweverItIsSaved) {
  const std::string decimal_commas = replaced(clean, ".", ",");
  for (const std::string& variant :
       {replaced(clean, "\n", "\r\n"),
        replaced(clean, "\n", "\r"),
        replaced(clean, " ", "\t"),
        replaced(clean, " ", ","),
        replaced(clean, " ", ", "),
        replaced(clean, "\n", "\n\n \n"),
        decimal_commas,
        replaced(replaced(decimal_commas, " ", ";"), "\n", ";;\n"),
        replaced(replaced(clean, " ", ","), "\n", ",,\n"),
        "\xEF\xBB\xBF" + clean,
        "Profil \xFC"
        "ber dem Stollen\n2024 campaign\n" +
            clean,
        clean + "0\n",
        replaced(clean, " ", "\u00A0"),
        "2024\n" + clean,
        replaced(clean, "4\n# x", "4 Elektroden\n# x"),
        clean + "End of file",
        clean.substr(0, clean.size() - 1),
        replaced(clean, "a b m n r err", "C1 C2 P1 P2 R Err"),
        replaced(clean, "# ", ""),
        replaced(clean, "4\n# x z", "4# sensors\n#x z of each\n# by tape"),
        replaced(clean, "x z", "X(m) Z [m]"),
        replaced(clean, "2.5 ", "+25E-1 "),
        replaced(clean, "1 2 3 4", "1.0 2.0 3.0 4.0")}) {
    EXPECT_EQ(format_unified(read_saved(variant)), format_unified(parse(clean))) << variant;
  }
}

TEST(Unified, ConvertsUnitsInAnyOrderOfColumns) {
  const Reading reading =
      parse(positions + "1\n# err/% u/mV n m b a i/mA\n2 -125 4 3 2 1 100\n").readings[0];
  EXPECT_EQ(reading.electrodes.all(), (std::array{0, 1, 2, 3}));
  EXPECT_DOUBLE_EQ(reading.resistance, -1.25);
  EXPECT_DOUBLE_EQ(reading.current, 0.1);
  EXPECT_DOUBLE_EQ(reading.relative_error, 0.02);
}

TEST(Unified, FindsHeadersAndUnitsWhereUsersPutThem) {
  for (const char* readings :
       {"# a b m n r\n1\n1 2 3 4 7\n", "1\n# C+ C- P+ P- R\n1 2 3 4 7\n",
        "1\n# a b m n r kOhm\n1 2 3 4 0.007\n", "1\n#a;b;m;n;k;r;ip\n1;2;3;4;;7;3\n",
        "1\n# a b m n r # first day\n# with a 5 m cable\n1 2 3 4 7\n"}) {
    EXPECT_DOUBLE_EQ(parse(positions + readings).readings[0].resistance, 7) << readings;
  }
  for (const char* header : {"x z (cm)", "x(cm) elevation(cm)", "x z positions in cm"}) {
    EXPECT_EQ(parse(replaced(clean, "x z", header)).electrodes[1], Position(0.015, 0, 0.0025))
        << header;
  }
  EXPECT_EQ(parse(replaced(clean, "x z", "x y") + "1\n9 2\n").topography[0], Position(9, 2, 0));
  EXPECT_THAT(parse(positions + "1\n1 2 3 4 7\n").notes,
              testing::ElementsAre(testing::HasSubstr("a b m n rhoa")));
}

TEST(Unified, KnowsTheOtherColumns) {
  EXPECT_EQ(parse(positions + "1\n1 2 3 4 100 0.05\n").readings[0].apparent_resistivity, 100);
  EXPECT_EQ(parse(positions + "1\n#a b m n rho\n1 2 3 4 7\n").readings[0].resistance, 7);
  EXPECT_EQ(parse(positions + "1\n#a b m n Z\n1 2 3 4 7\n").readings[0].resistance, 7);
  EXPECT_EQ(parse(positions + "1\n#a b m n r ip u i\n1 2 3 4 0 9 6 2\n").readings[0].resistance, 3);
  EXPECT_EQ(parse(positions + "1\n#a m r err/Ohm\n1 3 7 0.5\n").readings[0].absolute_error, 0.5);
  EXPECT_FALSE(parse(positions + "2\n#a m r valid\n1 3 7 0\n1 4 7 1\n").readings[0].valid);
  EXPECT_EQ(parse("2\n# x\n0\n3\n1\n1 0 2 0\n").electrodes[1], Position(3, 0, 0));
  EXPECT_FALSE(parse(positions + "1\n1 2 3 4\n").has_values());
  EXPECT_EQ(parse(clean + "2\n-5 1\n9 2\n").topography[1], Position(9, 0, 2));
}

TEST(Unified, NamesTheLineAndTheCauseOfAFault) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "the file is empty"},
      {"Some notes\n1 2\n", "none of the known formats"},
      {"2000000000\n0 0\n", "f.ohm:1: the number of electrodes"},
      {replaced(clean, "2.5", "2.5x"), "f.ohm:10: \"2.5x\" in column 5 is not a number"},
      {replaced(clean, "1 0 3 4", "1 0 3 5"), "f.ohm:10: electrode n is 5"},
      {replaced(clean, "1 0 3 4", "1 0 -3 4"), "f.ohm:10: electrode m is -3"},
      {replaced(clean, " 0.04", ""), "f.ohm:10: this row has 5 values"},
      {replaced(clean, "2\n# a", "3\n# a"), "announces 3 readings, but only 2 follow"},
      {replaced(clean, "2\n# a", "1\n# a"), "f.ohm:10: line 7 announces 1 readings, but more"},
      {replaced(clean, "4\n# x", "5\n# x"), "f.ohm:7: line 1 announces 5 electrodes, but only 4"},
      {replaced(clean, "3 0\n", "nan 0\n"), "f.ohm:5: a coordinate must be finite"},
      {replaced(clean, "2.5", "2,500"), "f.ohm:10: \"2,500\" in column 5 is ambiguous"},
      {replaced(clean, "r err", "r/furlong err"), "unit of the column \"r/furlong\""},
      {replaced(clean, "r err", "r rho"), "name the same quantity"},
      {replaced(clean, "r err", "r err k"), "the header names 7 columns"},
      {replaced(clean, "r err", "r"), "the header names 5 columns"},
      {replaced(clean, "a b m n r err", "e1 e2 e3 e4 r err"), "cannot make out the header"},
      {replaced(clean, "r err\n", "u i\n# - - - - mV A\n"), "cannot make out the header"},
      {"2\n# no x z\n1 0 0\n2 1 0\n", "cannot make out the header"},
      {positions + "1\n#a\tb\tm\tn\tk\tr\tip\n1\t2\t3\t4\t\t7\t3\n", "the header names 7 columns"},
      {positions + "0\n", "no readings"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { parse(fault.first); }, is_refused_with(fault.second));
  }
  EXPECT_THAT([] { read_saved(std::string("4\0\n\0", 4)); }, is_refused_with("binary"));
  EXPECT_THAT([] { load_survey("absent.ohm"); }, is_refused_with("absent.ohm: cannot open"));
}

TEST(Unified, SurvivesARoundTrip) {
  const std::string text = format_unified(
      parse("2\n#x y z\n500000.123456 6000000.5 1\n500002 6000001 2\n2\n#a m r k rhoa i err valid\n"
            "1 2 -3 -4 12 0.1 0.02 1\n2 1 3 4 12 0.2 0.03 0\n1\n#x y z\n499990 6000000 0\n"));
  EXPECT_EQ(format_unified(parse(text)), text);
  EXPECT_THAT(text, testing::HasSubstr("500000.123456"));
  EXPECT_THAT(text, testing::HasSubstr("2\t0\t1\t0\t3\t4\t12\t0.2\t0.03\t0\n"));
}

TEST(Unified, ADamagedFileIsReadOrRefusedButNeverCrashes) {
  Random random(4);
  const std::string letters = "0123456789 .,;-#\n\"/(e";
  int n_refused = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = clean.substr(0, clean.size() - (trial % 4 == 0 ? random() % 60 : 0));
    text[random() % text.size()] = letters[random() % letters.size()];
    try {
      const Survey survey = parse(text);
      for (const Reading& reading : survey.readings) {
        ASSERT_LT(std::ranges::max(reading.electrodes.all()), std::ssize(survey.electrodes));
      }
    } catch (const InputError&) {
      ++n_refused;
    }
  }
  EXPECT_GT(n_refused, 2500);
}

}  // namespace
}  // namespace ohmlens
