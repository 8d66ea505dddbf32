#include "ohmlens/base/limits.h"

#include <fstream>

#include "support.h"

namespace ohmlens {
namespace {

TEST(Limits, TheLowestOfNestedControlGroupsCounts) {
  std::string name = testing::TempDir() + "ohmlens-XXXXXX";
  const std::filesystem::path root = mkdtemp(name.data());
  const auto put = [&](const std::string& file, const std::string& text) {
    std::filesystem::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  };
  EXPECT_EQ(cgroup_limit(root), infinity);
  put("proc/self/cgroup", "0::/slurm/job/step\n");
  put("sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
  put("sys/fs/cgroup/slurm/job/memory.max", "4000\n");
  put("sys/fs/cgroup/slurm/other/memory.max", "10\n");
  EXPECT_EQ(cgroup_limit(root), 4000);
  put("proc/self/cgroup", "5:cpu:/slurm/other\n4:memory:/docker/box\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n");
  EXPECT_EQ(cgroup_limit(root), 3000);
  put("sys/fs/cgroup/memory/docker/box/memory.limit_in_bytes", "2000\n");
  EXPECT_EQ(cgroup_limit(root), 2000);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace ohmlens
