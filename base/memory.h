#pragma once

#include <cstddef>
#include <string>

namespace ohmlens {

/// Bytes of physical memory, or the limit of this process or its container if that is lower.
double memory_limit();

/// Throws an InputError, which starts with `what`, if so many doubles would not fit.
void require_memory(double n_doubles, const std::string& what);

/// Asks for huge pages under storage that is yet to be written, which saves most page faults.
void prefer_huge_pages(void* storage, std::size_t bytes);

template <class Array>
void prefer_huge_pages(Array& array) {
  prefer_huge_pages(array.data(), array.size() * sizeof(*array.data()));
}

}  // namespace ohmlens
