#include "ohmlens/base/parallel.h"

#include <cblas.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include <algorithm>
#include <mutex>
#include <optional>

namespace ohmlens {
namespace {

/// Fields of high wavenumber decay into the denormal range, where x86 arithmetic is very slow.
class FlushDenormals {
#ifdef __x86_64__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

/// Threads on top of a threaded OpenBLAS are several times slower.
void keep_blas_serial() {
  static std::once_flag once;
  std::call_once(once, openblas_set_num_threads, 1);
}

}  // namespace

void set_thread_count(int count) {
  static std::optional<tbb::global_control> limit;
  limit.reset();
  if (count > 0) {
    limit.emplace(tbb::global_control::max_allowed_parallelism, count);
  }
  keep_blas_serial();
}

void parallel_for(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& task) {
  keep_blas_serial();
  const auto run = [&](std::ptrdiff_t index) {
    [[maybe_unused]] const FlushDenormals scope;
    task(index);
  };
  if (count == 1) {
    run(0);
  } else {
    tbb::parallel_for(std::ptrdiff_t{0}, count, run, tbb::simple_partitioner());
  }
}

void parallel_ranges(std::ptrdiff_t count, std::ptrdiff_t grain,
                     const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& task) {
  parallel_for((count + grain - 1) / grain, [&](std::ptrdiff_t range) {
    task(range * grain, std::min(count, (range + 1) * grain));
  });
}

}  // namespace ohmlens
