#include "ohmlens/device/device_sparse.h"

#include "ohmlens/device/kernels/kernel.h"

namespace ohmlens {

DeviceSparse DeviceSparse::of(const Device& device,
                              const Eigen::SparseMatrix<double, Eigen::RowMajor>& matrix) {
  const auto count = static_cast<std::size_t>(matrix.nonZeros());
  DeviceSparse result{matrix.cols(),
                      {device, std::span(matrix.outerIndexPtr(), matrix.rows() + 1)},
                      {device, std::span(matrix.innerIndexPtr(), count)},
                      {device, matrix.nonZeros()}};
  result.values.write(0, matrix.valuePtr(), matrix.nonZeros());
  return result;
}

DeviceSparse DeviceSparse::transposed() const {
  const Device& device = starts.device();
  if (columns.size() == 0) {
    return of(device, {n_columns, n_rows()});
  }
  DeviceSparse result{
      n_rows(), {device, n_columns + 1}, {device, columns.size()}, {device, columns.size()}};
  device.transpose(view(), result.view());
  return result;
}

void DeviceSparse::measure_rows() {
  longest_row = 0;
  for (const auto [begin, end] : starts.to_host() | std::views::pairwise) {
    longest_row = std::max<Index>(longest_row, end - begin);
  }
}

DeviceVector DeviceSparse::with_values_times(const DeviceVector& others, const DeviceVector& x,
                                             Index width) const {
  // One thread for each entry of the image is fastest, until the longest rows hold all others up.
  constexpr Index longest_for_one_thread = 512;
  DeviceVector image(starts.device(), n_rows() * width);
  if (columns.size() == 0 || (width > 1 && longest_row <= longest_for_one_thread)) {
    starts.device().run(kernels::SumRows{starts.data(), columns.data(), others.data(), x.data(),
                                         width, image.data()},
                        image.size());
    return image;
  }
  SparseView matrix = view();
  matrix.values = others.data();
  starts.device().multiply(matrix, x.data(), width, image.data());
  return image;
}

DeviceVector DeviceSparse::first_rows_times(Index count, const DeviceVector& x, Index width) const {
  DeviceVector image(starts.device(), count * width);
  starts.device().run(
      kernels::SumRows{starts.data(), columns.data(), values.data(), x.data(), width, image.data()},
      image.size());
  return image;
}

}  // namespace ohmlens
