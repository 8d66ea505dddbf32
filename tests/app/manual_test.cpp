// Holds the README and each page of docs/ to the program:
// - Every `sh` block must succeed. Those of one page run in one folder, in their order.
// - The lines of a `text` block must be printed, in their order, by the `sh` block before it.
// - A run that does not converge must have its status shown in that way.
// - Every file that such a page names with its folder, as `block/model.png`, must exist afterwards.
// - A page that reads $OHMLENS_DATA is skipped without the field data.
// A block without a language is not run.

#include <cmath>
#include <format>
#include <fstream>
#include <ranges>
#include <regex>
#include <sstream>

#include "program.h"

namespace ohmlens {
namespace {

namespace fs = std::filesystem;

/// An `sh` block, with what the page shows of its output.
struct Example {
  std::string commands;
  std::vector<std::string> shown;
};

struct ManualPage {
  std::vector<Example> examples;
  std::vector<std::string> named_files;
};

ManualPage parse_page(std::istream&& text) {
  static const std::regex named_file(R"(`([\w-]+(/[\w.-]+)+\.\w+)`)");
  ManualPage page;
  std::string fence;  // that opened the present block
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("```")) {
      fence = fence.empty() ? line : "";
      if (fence == "```sh" || (fence == "```text" && page.examples.empty())) {
        page.examples.emplace_back();
      }
    } else if (fence == "```sh" && !line.starts_with("scripts/")) {  // .ci/run calls those itself
      page.examples.back().commands += line + '\n';
    } else if (fence == "```text") {
      page.examples.back().shown.push_back(line);
    } else if (fence.empty()) {
      page.named_files.append_range(
          std::ranges::subrange(std::sregex_token_iterator(line.begin(), line.end(), named_file, 1),
                                std::sregex_token_iterator()));
    }
  }
  return page;
}

/// Whole numbers must be equal. Others may differ by one in their last digit or by 0.5%, since
/// processors round the single-precision Jacobian differently.
bool agrees_with_shown(const std::string& shown, double printed) {
  const double value = std::stod(shown);
  const std::size_t point = shown.find('.');
  if (point == std::string::npos) {
    return printed == value;
  }
  const double last_digit = std::pow(0.1, shown.size() - point - 1);
  return std::abs(printed - value) <= std::max(1.01 * last_digit, 0.005 * value);
}

/// In the shown line, "…" stands for any text, and blanks for any number of them.
bool is_shown_as(const std::string& printed, const std::string& shown) {
  static const std::regex token(R"((\d+(?:\.\d+)?)|(…)|( +)|([\\^$.|?*+()\[\]{}])|.)");
  std::string pattern = " *";
  std::vector<std::string> numbers;
  for (std::sregex_iterator next(shown.begin(), shown.end(), token), end; next != end; ++next) {
    const std::smatch& match = *next;
    if (match[1].matched) {
      pattern += R"((\d+(?:\.\d+)?))";
      numbers.push_back(match.str());
    } else if (match[2].matched) {
      pattern += ".*?";
    } else if (match[3].matched) {
      pattern += " +";
    } else {
      pattern += (match[4].matched ? "\\" : "") + match.str();
    }
  }
  std::smatch match;
  return std::regex_match(printed, match, std::regex(pattern)) &&
         std::ranges::equal(numbers, match | std::views::drop(1), agrees_with_shown, {},
                            [](const std::ssub_match& number) { return std::stod(number); });
}

/// In a folder that has stand-ins for the files that the manual expects of its reader.
struct ManualReader : Program {
  ManualReader() {
    for (const char* name : {"experiments", "tests"}) {
      fs::create_directory_symlink(source_file(name), folder / name);
    }
    fs::create_directory_symlink(fs::path(OHMLENS_PROGRAM).parent_path(), folder / "build");
    for (const std::string name : {"line1", "may", "june", "july", "august"}) {
      fs::copy_file(source_file("experiments/hillside.ohm"), folder / (name + ".ohm"));
    }
    for (const auto& [name, n_classes] : {std::pair("a9a", 2), std::pair("digits", 10)}) {
      std::string rows;
      for (int i = 0; i < 300; ++i) {
        rows += std::format("{} {}:1 {}:1\n", i * i / 7 % n_classes, 1 + i % 9, 10 + i % 13);
      }
      write(name, rows);
    }
  }

  /// What is untrue of the example; empty if nothing is.
  std::string fault_of(const Example& example) const {
    write("example.sh",
          "exec 2>&1\nOHMLENS_DATA=" + quoted(field_data("")) +
              "\n"
              "export PATH=$PWD/build:$PATH OMPI_ALLOW_RUN_AS_ROOT=1 "
              "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
              "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1\n" +
              example.commands);
    if (ohmlens("", "sh -e example.sh") != 0) {
      return "a command failed";
    }
    auto shown = example.shown.begin();
    std::istringstream printed(output());
    for (std::string line; std::getline(printed, line);) {
      if (shown != example.shown.end() && is_shown_as(line, *shown)) {
        ++shown;
      } else if (line.starts_with("Status ") && !line.starts_with("Status converged")) {
        return "not shown: " + line;
      }
    }
    return shown == example.shown.end() ? "" : "not printed: " + *shown;
  }

  /// The first thing that is untrue of the page; empty if nothing is.
  std::string fault_of(const ManualPage& page) const {
    for (const Example& example : page.examples) {
      if (const std::string fault = fault_of(example); !fault.empty()) {
        return std::format("{}\nThe commands:\n{}Their output:\n{}", fault, example.commands,
                           output());
      }
    }
    for (const std::string& name : page.named_files) {
      if (!fs::exists(folder / name) && !fs::exists(source_file(name))) {
        return "not written: " + name;
      }
    }
    return "";
  }
};

ManualPage page_at(const std::string& path) { return parse_page(std::ifstream(source_file(path))); }

std::vector<std::string> pages_with_examples() {
  std::vector<std::string> pages{"README.md"};
  for (const auto& entry : fs::recursive_directory_iterator(source_file("docs"))) {
    const std::string path = fs::relative(entry.path(), source_file(""));
    if (path.ends_with(".md") && !page_at(path).examples.empty()) {
      pages.push_back(path);
    }
  }
  std::ranges::sort(pages);
  return pages;
}

/// docs/how-to/time-lapse.md is how_to_time_lapse.
std::string name_of_page(const testing::TestParamInfo<std::string>& page) {
  return std::regex_replace(std::regex_replace(page.param, std::regex(R"(^docs/|\.md$)"), ""),
                            std::regex(R"(\W)"), "_");
}

struct Manual : ManualReader, testing::WithParamInterface<std::string> {};

TEST_P(Manual, IsTrue) {
  const ManualPage page = page_at(GetParam());
  if (page.examples[0].commands.contains("$OHMLENS_DATA") && !fs::exists(field_data("ert"))) {
    GTEST_SKIP() << "no field data at " << field_data("");
  }
  const std::string fault = fault_of(page);
  EXPECT_TRUE(fault.empty()) << GetParam() << ": " << fault;
}

INSTANTIATE_TEST_SUITE_P(, Manual, testing::ValuesIn(pages_with_examples()), name_of_page);

struct ManualCheck : ManualReader {
  std::string fault_of_page(const std::string& commands, const std::string& shown,
                            const std::string& prose = "") const {
    return fault_of(parse_page(std::istringstream(
        std::format("```sh\n{}\n```\n\n```text\n{}```\n\n{}\n", commands, shown, prose))));
  }
};

TEST_F(ManualCheck, HoldsAPageToTheOutput) {
  using testing::StartsWith;
  const std::string run = "echo 'chi2   0.867 (3 steps) in 1.5 s.'; echo Done >&2";
  EXPECT_EQ(fault_of_page(run, "chi2 0.87 (3 steps) in … s.\nDone\n"), "");
  for (const char* untrue : {"chi2 0.85 (3 steps) …\n", "chi2 0.867 (4 steps) …\n",
                             "chi2 0.867 (3 steps)\n", "chi2 -0.867 …\n", "Done\nchi2 …\n"}) {
    EXPECT_THAT(fault_of_page(run, untrue), StartsWith("not printed")) << untrue;
  }
  EXPECT_THAT(fault_of_page("false\ntrue", ""), StartsWith("a command failed"));
}

TEST_F(ManualCheck, FindsAStallThatThePageDoesNotShow) {
  const std::string run =
      "ohmlens invert line1.ohm --overwrite --set 'Data/Relative error=0.005' --set "
      "'Mesh/Cell size=3'";
  EXPECT_THAT(fault_of_page(run, ""), testing::StartsWith("not shown: Status stalled"));
  EXPECT_EQ(fault_of_page(run, "Status stalled: …\n"), "");
}

TEST_F(ManualCheck, FindsAMissingFile) {
  EXPECT_EQ(fault_of_page("mkdir out; touch out/a.png", "", "See `out/a.png` and `out/b.png`."),
            "not written: out/b.png");
}

}  // namespace
}  // namespace ohmlens
