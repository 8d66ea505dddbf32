#include "ohmlens/app/run/address_limit.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <format>
#include <thread>
#include <vector>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/limits.h"

// OpenBLAS keeps a freed buffer for its next call.
extern "C" void* blas_memory_alloc(int);
extern "C" void blas_memory_free(void*);

namespace ohmlens {

void restart_within_address_limit(const char* const* argv) {
  const auto is_one = [](const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr && std::string_view(value) == "1";
  };
  constexpr std::array names{"OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX"};
  if (std::isfinite(address_limit()) && !std::ranges::all_of(names, is_one)) {
    std::ranges::for_each(names, [](const char* name) { setenv(name, "1", 1); });
    execv("/proc/self/exe", const_cast<char* const*>(argv));
  }
}

int threads_within_address_limit(int wanted) {
  constexpr std::size_t buffer_bytes = std::size_t{136} << 20;  // with a thread's stack
  constexpr double threads_share = 0.2;                         // of the limit
  const double limit = address_limit();
  if (std::isinf(limit)) {
    return wanted;
  }
  const int n_cores = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
  const int count = static_cast<int>(std::clamp<double>(
      threads_share * limit / buffer_bytes, 1, wanted > 0 ? std::min(wanted, n_cores) : n_cores));
  void* const trial = mmap(nullptr, count * buffer_bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trial == MAP_FAILED) {
    throw InputError(std::format(
        "the memory is limited to {:.2g} GB by ulimit, which the libraries alone exceed",
        1e-9 * limit));
  }
  munmap(trial, count * buffer_bytes);
  std::vector<void*> buffers(count);
  std::ranges::generate(buffers, [] { return blas_memory_alloc(0); });
  std::ranges::for_each(buffers, blas_memory_free);
  return count;
}

}  // namespace ohmlens
