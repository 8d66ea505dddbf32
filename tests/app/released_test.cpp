#include "program.h"

namespace ohmlens {
namespace {

/// On a copy of what the release of format version 1 has written.
struct Released : Program {
  Released() {
    std::filesystem::copy(source_file("tests/released"), folder,
                          std::filesystem::copy_options::recursive);
  }

  double largest_log_difference(const std::string& one, const std::string& other) const {
    const std::vector<double> ours = table(one + "/model.csv")["resistivity"];
    const std::vector<double> theirs = table(other + "/model.csv")["resistivity"];
    double largest = ours.size() == theirs.size() && !ours.empty() ? 0 : infinity;
    for (const auto& [first, second] : std::views::zip(ours, theirs)) {
      largest = std::max(largest, std::abs(std::log(first / second)));
    }
    return largest;
  }
};

TEST_F(Released, TheirParametersRunAgain) {
  for (const std::string name : {"finished", "series"}) {
    // The changelog's step for time steps, whose errors were those of the file alone.
    const std::string step = name == "series" ? " --set 'Series/Relative error=0.02'" : "";
    ASSERT_EQ(ohmlens(std::format("run {}/parameters.prm{}", name, step)), 0) << errors();
    EXPECT_LT(largest_log_difference(name + "-again", name), 1e-3);
    ASSERT_EQ(ohmlens("run " + name + "/parameters.prm -o as-it-is --overwrite"), 0) << errors();
    EXPECT_EQ(summary("as-it-is")["verdict"], "good");
    EXPECT_EQ(summary(name + "-again")["pde_solves"], summary(name)["pde_solves"]);
  }
}

TEST_F(Released, TheUnfinishedOneResumesAndConverges) {
  const std::string history = read("unfinished/history.csv");
  ASSERT_EQ(ohmlens("invert line.ohm -o unfinished --resume --set Prior/Kind=smooth"), 0)
      << errors();
  EXPECT_THAT(errors(), testing::HasSubstr("Resumed after iteration 1."));
  EXPECT_EQ(summary("unfinished")["status"], "converged");
  EXPECT_THAT(read("unfinished/history.csv"), testing::StartsWith(history));
  EXPECT_LT(largest_log_difference("unfinished", "finished"), 1e-3);
}

}  // namespace
}  // namespace ohmlens
