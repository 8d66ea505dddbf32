#pragma once

#include <string>

namespace ohmlens {

/// Bytes of physical memory, or the limit of this process or its container if that is lower.
double memory_limit();

/// Throws an InputError, which starts with `what`, if so many doubles would not fit.
void require_memory(double n_doubles, const std::string& what);

}  // namespace ohmlens
