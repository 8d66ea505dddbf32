#include <unistd.h>

#include "program.h"

// What the machine must not change or destroy.

namespace ohmlens {
namespace {

using testing::HasSubstr;

struct Machine : Program {
  std::map<std::string, std::string> files_in(const std::string& result) const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(folder / result)) {
      files[entry.path().filename()] = read(result / entry.path().filename());
    }
    return files;
  }

  const std::string survey = quoted(source_file("experiments/hillside.ohm"));
};

TEST_F(Machine, ModelsDoNotDependOnTheThreads) {
  for (const std::string& command :
       {"invert " + survey, "run " + quoted(source_file("experiments/cookbook/volume.prm")),
        "run " + quoted(source_file("experiments/roosta_3d.prm"))}) {
    ASSERT_EQ(ohmlens(command + " --threads 1 -o one --overwrite"), 0) << errors();
    ASSERT_EQ(ohmlens(command + " --threads 3 -o three --overwrite"), 0) << errors();
    for (const std::string name : {"/model.csv", "/predicted.csv"}) {
      EXPECT_TRUE(read("one" + name) == read("three" + name)) << command << name;
    }
  }
}

TEST_F(Machine, AFullDiskLeavesTheEarlierResultWhole) {
  ASSERT_EQ(ohmlens("invert " + survey + " -o out"), 0) << errors();
  auto before = files_in("out");
  // Files are cut off at the first checkpoint with a model, and then at the report.
  for (const std::string launcher : {"ulimit -f 8;", "ulimit -f 250;"}) {
    EXPECT_EQ(
        ohmlens("invert " + survey + " -o out --overwrite --set 'Mesh/Cell size=1.2'", launcher),
        1);
    EXPECT_THAT(errors(), HasSubstr("cannot write"));
    auto after = files_in("out");
    after.erase("checkpoint.next.json");  // it belongs to the latest run
    EXPECT_TRUE(after == before) << launcher;
  }
}

TEST_F(Machine, AnUnwritableFolderIsRefusedBeforeTheWork) {
  std::filesystem::create_directory(folder / "locked");
  std::filesystem::permissions(
      folder / "locked", std::filesystem::perms::owner_read | std::filesystem::perms::owner_exec);
  // Root may write anywhere, unless it gives up that capability.
  const std::string launcher =
      geteuid() == 0 ? "setpriv --bounding-set=-dac_override --inh-caps=-dac_override" : "";
  EXPECT_EQ(ohmlens("invert " + survey + " -o locked/out", launcher), 2);
  EXPECT_THAT(errors(), HasSubstr("cannot write the output here"));
  EXPECT_THAT(errors(), testing::Not(HasSubstr("iteration")));
}

}  // namespace
}  // namespace ohmlens
