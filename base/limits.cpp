#include "ohmlens/base/limits.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "ohmlens/base/types.h"

namespace ohmlens {
namespace {

double rlimit_of(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
             ? static_cast<double>(limit.rlim_cur)
             : infinity;
}

}  // namespace

double cgroup_limit(const std::filesystem::path& root) {
  double least = infinity;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, and version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && !("," + controllers + ",").contains(",memory,")) {
      continue;
    }
    // A container may see only the end of that path, as its root.
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    for (const std::filesystem::path& name : std::filesystem::path(path)) {
      group /= name.relative_path();
      if (double bytes = 0;
          std::ifstream(group / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes")) >>
          bytes) {
        least = std::min(least, bytes);
      }
    }
  }
  return least;
}

double shared_memory_limit() {
  return std::min(cgroup_limit(),
                  static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
}

double address_limit() { return std::min(rlimit_of(RLIMIT_AS), rlimit_of(RLIMIT_DATA)); }

double own_memory_limit() {
  double mapped = 0;  // in pages
  double resident = 0;
  double of_files = 0;
  double ignored = 0;
  double data = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files >> ignored >> ignored >> data;
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::max(0.0, std::min(rlimit_of(RLIMIT_AS) - page * (mapped - resident),
                                rlimit_of(RLIMIT_DATA) - page * (data - resident)));
}

}  // namespace ohmlens
