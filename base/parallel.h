#pragma once

#include <cstddef>
#include <functional>

namespace ohmlens {

/// Caps the threads of `parallel_for` (0: all cores). Either call makes OpenBLAS serial.
void set_thread_count(int count);

/// Runs task(0) ... task(count - 1) on the thread pool. Callers split their work independently of
/// the number of threads, so that results do not depend on it.
void parallel_for(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& task);

/// Runs task(begin, end) on consecutive ranges of at most `grain` items.
void parallel_ranges(std::ptrdiff_t count, std::ptrdiff_t grain,
                     const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& task);

}  // namespace ohmlens
