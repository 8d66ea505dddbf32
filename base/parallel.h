#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace ohmlens {

/// While any of these lives, OpenBLAS is serial: our threads on top of its own would be several
/// times slower. The last one gives it back the count that it had.
class SerialBlas {
 public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();
};

/// Runs `work` over serial BLAS, with at most so many threads (0: no new limit) in its loops.
void run_on_threads(int count, const std::function<void()>& work);

/// The same for work that has a result.
template <class Work>
auto on_threads(int count, const Work& work) {
  std::unique_ptr<decltype(work())> result;
  run_on_threads(count, [&] { result = std::make_unique<decltype(work())>(work()); });
  return std::move(*result);
}

/// For work under a lock. While it waits for its own tasks it takes no others, which might want the
/// same lock.
void run_isolated(const std::function<void()>& work);

/// Runs task(0) ... task(count - 1) on the thread pool. Callers split their work independently of
/// the number of threads, so that results do not depend on it.
void parallel_for(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& task);

/// Runs task(begin, end) on consecutive ranges of at most `grain` items.
void parallel_ranges(std::ptrdiff_t count, std::ptrdiff_t grain,
                     const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& task);

}  // namespace ohmlens
