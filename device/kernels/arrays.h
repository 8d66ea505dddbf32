#pragma once

#include "ohmlens/device/kernels/portable.h"

namespace ohmlens::kernels {

// An item is an entry of `to`.

struct Fill {
  double value;
  double* to;

  OHMLENS_PORTABLE void operator()(Index i) const { to[i] = value; }
};

/// 0, 1, 2, ...
struct Count {
  double* to;

  OHMLENS_PORTABLE void operator()(Index i) const { to[i] = static_cast<double>(i); }
};

struct AddMultiple {
  const double* base;  // null for 0
  double factor;
  const double* x;
  double* to;

  OHMLENS_PORTABLE void operator()(Index i) const {
    to[i] = (base != nullptr ? base[i] : 0) + factor * x[i];
  }
};

struct Multiply {
  const double* x;
  const double* y;
  double* to;

  OHMLENS_PORTABLE void operator()(Index i) const { to[i] = x[i] * y[i]; }
};

OHMLENS_PORTABLE inline double inverse_or_one(double x) { return x > 1e-300 ? 1 / x : 1; }

struct Invert {
  const double* x;
  double shift;
  double* to;

  OHMLENS_PORTABLE void operator()(Index i) const { to[i] = inverse_or_one(x[i] + shift); }
};

/// `width` columns of some rows.
struct GatherRows {
  const int* ids;  // null for all
  const double* from;
  Index from_stride;
  Index width;
  double* to;
  Index to_stride;

  OHMLENS_PORTABLE void operator()(Index i) const {
    const Index row = i / width;
    to[row * to_stride + i % width] =
        from[(ids != nullptr ? ids[row] : row) * from_stride + i % width];
  }
};

/// A sparse matrix times a dense one, both by rows.
struct SumRows {
  const int* starts;
  const int* ids;
  const double* factors;  // null for ones
  const double* from;
  Index width;
  double* to;

  OHMLENS_PORTABLE void operator()(Index i) const {
    const double* column = from + i % width;
    const int end = starts[i / width + 1];
    double sum = 0;
    OHMLENS_UNROLL
    for (int entry = starts[i / width]; entry < end; ++entry) {
      sum += (factors != nullptr ? factors[entry] : 1) * column[ids[entry] * width];
    }
    to[i] = sum;
  }
};

/// An item is a value, which is added at a place that no other has.
struct AddAt {
  const Index* places;
  const double* values;
  double* to;

  OHMLENS_PORTABLE void operator()(Index i) const { to[places[i]] += values[i]; }
};

}  // namespace ohmlens::kernels
