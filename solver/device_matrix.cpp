#include "ohmlens/solver/device_matrix.h"

#include <algorithm>

#include "ohmlens/base/input_error.h"
#include "ohmlens/device/kernels/kernel.h"

namespace ohmlens {
namespace {

DeviceSparse uploaded_entries(const Device& device, const DataMatrix& matrix) {
  const auto& [starts, columns, values] = matrix.entries();
  if (std::max(std::ssize(columns), matrix.n_rows()) > std::numeric_limits<int>::max()) {
    throw InputError("a device takes at most 2^31 rows or sparse entries; use --device cpu");
  }
  // It keeps a sparse matrix's transpose too, and squares the entries for a diagonal.
  require_device_memory(device, (matrix.is_dense() ? 2 : 4) * matrix.bytes(), "the data");
  DeviceSparse entries{matrix.n_columns(),
                       DeviceArray(device, std::vector<int>(starts.begin(), starts.end())),
                       DeviceArray(device, columns), DeviceVector(device, std::ssize(values))};
  entries.values.write(0, values.data(), std::ssize(values));
  return entries;
}

DeviceVector squares_of(const DeviceSparse& matrix) {
  return matrix.values.cwiseProduct(matrix.values);
}

}  // namespace

DeviceMatrix::DeviceMatrix(const Device& device, const DataMatrix& matrix)
    : DeviceMatrix(matrix.n_rows(), uploaded_entries(device, matrix)) {}

DeviceMatrix::DeviceMatrix(Index n_rows, DeviceSparse entries)
    : n_rows_(n_rows),
      entries_(std::move(entries)),
      transposed_(is_dense() ? DeviceSparse() : entries_.transposed()) {
  entries_.measure_rows();
  transposed_.measure_rows();
}

kernels::DataRows DeviceMatrix::for_kernels() const {
  return {entries_.starts.data(), entries_.columns.data(), entries_.values.data(), n_columns()};
}

DeviceMatrix DeviceMatrix::rows(const DataMatrix& whole, const std::vector<int>& ids) const {
  const Index count = std::ssize(ids);
  const DeviceArray numbers(device(), ids);
  if (is_dense()) {
    return {count,
            {n_columns(),
             {device(), 0},
             {device(), 0},
             rows_at(entries_.values, n_columns(), numbers)}};
  }
  const std::vector<std::int64_t>& from = whole.entries().starts;
  std::vector<int> starts{0};
  for (const int id : ids) {
    starts.push_back(starts.back() + static_cast<int>(from[id + 1] - from[id]));
  }
  DeviceSparse part{n_columns(),
                    DeviceArray(device(), starts),
                    {device(), starts.back()},
                    {device(), starts.back()}};
  device().run(kernels::GatherSparseRows{for_kernels(), numbers.data(), part.starts.data(),
                                         part.columns.data(), part.values.data()},
               count * kernels::team_size);
  return {count, std::move(part)};
}

DeviceVector DeviceMatrix::squared_row_norms() const {
  return times(squares_of(entries_), DeviceVector::constant(device(), n_columns(), 1), 1);
}

DeviceVector DeviceMatrix::transposed_squares_product(const DeviceVector& w, Index width) const {
  return is_dense() ? inner_products(squares_of(entries_), n_columns(), w, width)
                    : transposed_.with_values_times(squares_of(transposed_), w, width);
}

DeviceVector DeviceMatrix::times(const DeviceVector& values, const DeviceVector& x,
                                 Index width) const {
  if (!is_dense()) {
    return entries_.with_values_times(values, x, width);
  }
  DeviceVector image(device(), n_rows_ * width);
  device().multiply({{x.data(), width},
                     {values.data(), n_columns()},
                     {image.data(), width},
                     width,
                     n_columns(),
                     n_rows_});
  return image;
}

DeviceVector DeviceMatrix::transposed_product(const DeviceVector& w, Index width) const {
  return is_dense() ? inner_products(entries_.values, n_columns(), w, width)
                    : transposed_.times(w, width);
}

DeviceVector inner_products(const DeviceVector& a, Index a_width, const DeviceVector& b,
                            Index b_width) {
  // A small result would keep few of the device's cores busy, so parts of the rows get one each.
  constexpr Index entries_in_parts = 200'000;
  constexpr Index least_rows = 64;
  const Device& device = a.device();
  const Index n_rows = a.size() / a_width;
  const Index size = a_width * b_width;
  const Index length = std::max(least_rows, n_rows / std::max<Index>(1, entries_in_parts / size));
  const Index n_parts = n_rows / length;
  const auto multiply = [&](Index first, Index rows, Index count, double* to) {
    device.multiply({{b.data() + first * b_width, b_width, rows * b_width},
                     {a.data() + first * a_width, a_width, rows * a_width, true},
                     {to, b_width, size},
                     b_width,
                     rows,
                     a_width,
                     count});
  };
  DeviceVector sum(device, size);
  if (n_parts <= 1) {
    multiply(0, n_rows, 1, sum.data());
    return sum;
  }
  const Index rest = n_rows - n_parts * length;
  const DeviceVector ones = DeviceVector::constant(device, n_parts + (rest > 0 ? 1 : 0), 1);
  const DeviceVector parts(device, ones.size() * size);
  multiply(0, length, n_parts, parts.data());
  if (rest > 0) {
    multiply(n_parts * length, rest, 1, parts.data() + n_parts * size);
  }
  device.multiply(
      {{parts.data(), size}, {ones.data(), ones.size()}, {sum.data(), size}, size, ones.size(), 1});
  return sum;
}

}  // namespace ohmlens
