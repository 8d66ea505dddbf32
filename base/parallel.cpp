#include "ohmlens/base/parallel.h"

#include <cblas.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include <algorithm>
#include <mutex>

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

struct BlasUsers {
  std::mutex mutex;
  int count = 0;
  int earlier_threads = 1;
};

BlasUsers blas_users;

}  // namespace

SerialBlas::SerialBlas() {
  const std::scoped_lock lock(blas_users.mutex);
  if (blas_users.count++ == 0) {
    blas_users.earlier_threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
  }
}

SerialBlas::~SerialBlas() {
  const std::scoped_lock lock(blas_users.mutex);
  if (--blas_users.count == 0) {
    openblas_set_num_threads(blas_users.earlier_threads);
  }
}

void run_on_threads(int count, const std::function<void()>& work) {
  const SerialBlas serial;
  if (count > 0 && count < tbb::this_task_arena::max_concurrency()) {
    tbb::task_arena(count).execute(work);
  } else {
    work();
  }
}

void run_isolated(const std::function<void()>& work) { tbb::this_task_arena::isolate(work); }

void parallel_for(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& task) {
  const SerialBlas serial;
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
