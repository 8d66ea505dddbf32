#include "ohmlens/device/device_vector.h"

#include "ohmlens/device/kernels/kernel.h"

namespace ohmlens {

DeviceVector::DeviceVector(const DeviceVector& other)
    : DeviceArray(other.size() > 0 ? DeviceArray(other.device(), other.size()) : DeviceArray()) {
  write(0, other.data(), size());
}

DeviceVector DeviceVector::constant(const Device& device, Index size, double value) {
  DeviceVector result(device, size);
  device.run(kernels::Fill{value, result.data()}, size);
  return result;
}

DeviceVector DeviceVector::cwiseProduct(const DeviceVector& other) const {
  DeviceVector result(device(), size());
  device().run(kernels::Multiply{data(), other.data(), result.data()}, size());
  return result;
}

DeviceVector& DeviceVector::add(double factor, const DeviceVector& other) {
  device().run(kernels::AddMultiple{data(), factor, other.data(), data()}, size());
  return *this;
}

DeviceVector operator*(double factor, const DeviceVector& v) {
  DeviceVector result(v.device(), v.size());
  v.device().run(kernels::AddMultiple{nullptr, factor, v.data(), result.data()}, v.size());
  return result;
}

DeviceVector sum_with(const DeviceVector& base, double factor, const DeviceVector& x) {
  DeviceVector result(x.device(), x.size());
  x.device().run(kernels::AddMultiple{base.data(), factor, x.data(), result.data()}, x.size());
  return result;
}

Vector on_host(const DeviceVector& v) {
  Vector values(v.size());
  v.read(values.data());
  return values;
}

DeviceMap diagonal_map(const Device& device, const Vector& entries) {
  if (entries.size() == 0) {
    return {};
  }
  return {&device, [factors = std::make_shared<DeviceVector>(device, entries)](
                       const DeviceVector& v) { return factors->cwiseProduct(v); }};
}

DeviceMap scaled_on_both_sides(const DeviceMap& map, const Vector& diagonal) {
  if (!map) {
    return {};
  }
  return {map.device, [map, scale = diagonal_map(*map.device, diagonal)](const DeviceVector& v) {
            return scale(map(scale(v)));
          }};
}

DeviceVector rows_at(const DeviceVector& matrix, Index width, const DeviceArray<int>& ids) {
  DeviceVector rows(matrix.device(), ids.size() * width);
  matrix.device().run(
      kernels::GatherRows{ids.data(), matrix.data(), width, width, rows.data(), width},
      rows.size());
  return rows;
}

}  // namespace ohmlens
