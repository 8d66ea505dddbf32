#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/io/formats/text_table.h"
#include "program.h"

namespace ohmlens {
namespace {

struct FieldData : Program {
  void SetUp() override {
    if (!std::filesystem::exists(field_data("expected.tsv"))) {
      GTEST_SKIP() << "the field data are not at " << field_data("");
    }
  }

  void invert(const std::string& name, const std::string& more = "") {
    ASSERT_EQ(
        ohmlens("invert --overwrite -o out " + quoted(field_data("ert/profile/" + name)) + more), 0)
        << errors();
    cells = table("out/model.csv");
  }

  /// Of the nearest cell.
  double resistivity_at(double x, double z) {
    const auto distance = [&](int cell) {
      return std::hypot(cells["x"][cell] - x, cells["z"][cell] - z);
    };
    int nearest = 0;
    for (int cell = 0; cell < std::ssize(cells["x"]); ++cell) {
      nearest = distance(cell) < distance(nearest) ? cell : nearest;
    }
    return cells["resistivity"][nearest];
  }

  static void for_each_row(const std::string& name, const std::function<void(TextTable&)>& visit) {
    const std::string text = read_text(field_data(name));
    for (TextTable rows(name, text); rows.next_row();) {
      visit(rows);
    }
  }

  Table cells;
};

TEST_F(FieldData, CleanProfilesAreFittedWithNearlyAllTheirReadings) {
  for (const char* name :
       {"gallery.ohm", "slagdump.ohm", "bedrock.dat", "struct.dat", "luneplate.dat"}) {
    invert(name);
    EXPECT_NEAR(summary("out")["chi2"], 1, 0.2) << name;
    // slagdump has two readings that are off by 16 and 21%, among others that agree to 1%.
    EXPECT_GT(summary("out")["readings_used"], 0.99 * summary("out")["readings"].get<double>())
        << name;
    EXPECT_EQ(summary("out")["verdict"], "good") << name;
  }
}

TEST_F(FieldData, GrossOutliersAreSetAside) {
  invert("dipdip.dat");
  EXPECT_NEAR(summary("out")["chi2"], 1, 0.2);
  EXPECT_GT(summary("out")["readings_used"], 0.8 * 555);
  const std::vector<double> apparent = table("out/apparent.csv")["observed"];
  const std::vector<double> used = table("out/predicted.csv")["used"];
  for (std::size_t i = 0; i < used.size(); ++i) {
    EXPECT_FALSE(apparent[i] > 2e4 && used[i] == 1) << "reading " << i + 1;
  }
}

TEST_F(FieldData, BedrockLiesWhereTheBoreholeMetIt) {
  constexpr double top_of_rock = -32.75;
  std::vector<double> cover;
  std::vector<double> rock;
  for_each_row("ert/profile/bedrock_borehole.xzr", [&](TextTable& row) {
    (row.number(1) > top_of_rock ? cover : rock).push_back(row.number(2));
  });
  const double between = std::sqrt(median(cover) * median(rock));
  for (const char* prior : {"", " --set Prior/Kind=smooth"}) {
    invert("bedrock.dat", prior);
    EXPECT_LT(resistivity_at(155, top_of_rock + 10), between) << prior;
    EXPECT_GT(resistivity_at(155, top_of_rock - 5), between) << prior;
  }
  EXPECT_LT(resistivity_at(155, -8), 2 * median(cover));  // the learned model has 2.15 times
}

TEST_F(FieldData, ResistivityRisesAcrossTheKnownInterface) {
  std::vector<double> ratios;
  for (const char* prior : {"", " --set Prior/Kind=smooth"}) {
    invert("struct.dat", prior);
    ratios.clear();
    for_each_row("ert/profile/struct_interface.xy", [&](TextTable& row) {
      ratios.push_back(resistivity_at(row.number(0), row.number(1) - 20) /
                       resistivity_at(row.number(0), row.number(1) / 2));
    });
    EXPECT_GT(median(ratios), 2.5) << prior;
  }
  EXPECT_GT(quantile(ratios, 0.05), 1);  // the learned model misses that at the line's start
}

TEST_F(FieldData, InfoReadsEveryFileRight) {
  int n_read = 0;
  for_each_row("expected.tsv", [&](TextTable& row) {
    const std::string name(row.fields()[0]);
    if (name == "path" || name.starts_with("eit/") || name.starts_with("libsvm/")) {
      return;
    }
    ASSERT_EQ(ohmlens("info --json " + quoted(field_data(name))), 0) << errors();
    ++n_read;
    const auto info = nlohmann::json::parse(output());
    EXPECT_EQ(info["electrodes"], row.number(1)) << name;
    EXPECT_EQ(info["readings"], row.number(2)) << name;
    EXPECT_NEAR(info["first_reading"][std::string(row.fields()[4])].get<double>() / row.number(3),
                1, 1e-5)
        << name;
  });
  EXPECT_GE(n_read, 100);
}

TEST_F(FieldData, AFileWithoutPositionsIsRefused) {
  EXPECT_EQ(ohmlens("invert " + quoted(field_data("formats/abem/no_positions.AMP"))), 2);
  EXPECT_THAT(errors(), testing::HasSubstr("no_positions.AMP:28: the electrode positions"));
}

TEST_F(FieldData, ARunWithTheCableReversedIsMirroredAndPaired) {
  ASSERT_EQ(ohmlens("invert -o out " + quoted(field_data("formats/syscal/data_normal.txt")) + " " +
                    quoted(field_data("formats/syscal/data_reciprocal.txt"))),
            0);
  EXPECT_THAT(errors(), testing::HasSubstr("990 reciprocal pairs"));
  EXPECT_EQ(summary("out")["status"], "converged");
  EXPECT_LT(summary("out")["median_misfit_percent"], 1.5);
}

}  // namespace
}  // namespace ohmlens
