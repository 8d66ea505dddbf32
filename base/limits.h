#pragma once

#include <filesystem>

namespace ohmlens {

/// The lowest limit on memory of this process's control groups and their parents, in bytes, under
/// version 1 or 2. `root` is that of the file system.
double cgroup_limit(const std::filesystem::path& root = "/");

/// That, or the physical memory if it is less. The ranks on one machine share it.
double shared_memory_limit();

/// The lower of the limits of `ulimit -v` and `ulimit -d`, in bytes. They count what is mapped,
/// even if it is never touched.
double address_limit();

/// How much may be resident under those, beside what is now only mapped.
double own_memory_limit();

}  // namespace ohmlens
