#include "ohmlens/base/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <format>
#include <memory>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/limits.h"

namespace ohmlens {

double memory_limit() { return std::min(shared_memory_limit(), own_memory_limit()); }

void require_memory(double n_doubles, const std::string& what) {
  const double bytes = n_doubles * sizeof(double);
  constexpr double surely_fits = 1e7;  // which spares small requests the look at the limits
  if (bytes > surely_fits && bytes > 0.8 * memory_limit()) {
    throw InputError(std::format("{} would take {:.1f} GB, but the memory is {:.1f} GB", what,
                                 bytes / 1e9, memory_limit() / 1e9));
  }
}

void prefer_huge_pages(void* storage, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  if (std::align(huge_page, huge_page, storage, bytes) != nullptr) {
    madvise(storage, bytes - bytes % huge_page, MADV_HUGEPAGE);
  }
}

}  // namespace ohmlens
