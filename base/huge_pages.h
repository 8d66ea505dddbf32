#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace ohmlens {

/// Asks Linux to back a matrix that is not yet filled with 2 MB pages, which saves most of the time
/// of its page faults. It is only advice.
template <class DenseMatrix>
void prefer_huge_pages(DenseMatrix& matrix) {
  constexpr std::size_t page = std::size_t{1} << 21;
  void* begin = matrix.data();
  std::size_t bytes = matrix.size() * sizeof(*matrix.data());
  if (std::align(page, page, begin, bytes) != nullptr) {
    madvise(begin, bytes / page * page, MADV_HUGEPAGE);
  }
}

}  // namespace ohmlens
