#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

/// Compiles a kernel for plain x86-64, for AVX2 with FMA and for AVX-512; the loader picks one.
#if defined(__x86_64__) && !defined(__clang__)
#define OHMLENS_SIMD_KERNEL \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define OHMLENS_SIMD_KERNEL
#endif

// glibc has vector forms of these, but declares them only under -ffast-math. A loop that calls them
// needs -fno-math-errno and -fno-trapping-math to be vectorized.
#if defined(__x86_64__) && !defined(__clang__) && __GLIBC__ == 2 && __GLIBC_MINOR__ >= 35
extern "C" __attribute__((simd("notinbranch"))) double exp(double) noexcept;
extern "C" __attribute__((simd("notinbranch"))) double log1p(double) noexcept;
#endif

namespace ohmlens {

inline constexpr int n_lanes = 4;

/// Four doubles: one AVX2 register, or two of SSE2 or NEON.
using Lanes = double __attribute__((vector_size(n_lanes * sizeof(double))));

/// The same register as eight floats.
using FloatLanes = float __attribute__((vector_size(sizeof(Lanes))));

/// `values` must be aligned to 32 bytes, as the storage of an Eigen matrix is.
inline Lanes* as_lanes(double* values) { return reinterpret_cast<Lanes*>(values); }
inline const Lanes* as_lanes(const double* values) {
  return reinterpret_cast<const Lanes*>(values);
}

/// Reads four floats. By way of eight lanes GCC 12 needs one instruction for it, and else five.
inline void widen(const float* values, Lanes& lanes) {
  using Floats = float __attribute__((vector_size(n_lanes * sizeof(float))));
  using Twice = double __attribute__((vector_size(2 * sizeof(Lanes))));
  Floats narrow;
  std::memcpy(&narrow, values, sizeof(narrow));
  const Twice wide = __builtin_convertvector(
      __builtin_shufflevector(narrow, narrow, 0, 1, 2, 3, -1, -1, -1, -1), Twice);
  lanes = __builtin_shufflevector(wide, wide, 0, 1, 2, 3);
}

/// Asks for the part of a stream that lies 2 kB ahead, which doubles its rate from memory.
inline void read_ahead(const float* place) { __builtin_prefetch(place + 512); }

}  // namespace ohmlens
