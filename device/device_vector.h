#pragma once

#include <cmath>

#include "ohmlens/base/types.h"
#include "ohmlens/device/device_array.h"
#include "ohmlens/device/device_map.h"

namespace ohmlens {

/// A vector on a device, or a matrix stored by rows. It has those of Eigen's names that the Krylov
/// methods use, so that they are written once.
class DeviceVector : public DeviceArray<double> {
 public:
  DeviceVector() = default;
  /// With no values yet.
  DeviceVector(const Device& device, Index size) : DeviceArray(device, size) {}
  DeviceVector(const Device& device, const Vector& values)
      : DeviceArray(device, std::span(values.data(), values.size())) {}
  DeviceVector(const DeviceVector& other);
  DeviceVector(DeviceVector&&) = default;
  DeviceVector& operator=(const DeviceVector& other) { return *this = DeviceVector(other); }
  DeviceVector& operator=(DeviceVector&&) = default;
  ~DeviceVector() = default;

  static DeviceVector constant(const Device& device, Index size, double value);

  double dot(const DeviceVector& other) const { return device().dot(data(), other.data(), size()); }
  double squaredNorm() const { return dot(*this); }
  double norm() const { return std::sqrt(squaredNorm()); }
  DeviceVector cwiseProduct(const DeviceVector& other) const;
  /// Adds a multiple of another.
  DeviceVector& add(double factor, const DeviceVector& other);
  DeviceVector& operator+=(const DeviceVector& other) { return add(1, other); }
  DeviceVector& operator-=(const DeviceVector& other) { return add(-1, other); }
};

DeviceVector operator*(double factor, const DeviceVector& v);
inline DeviceVector operator/(const DeviceVector& v, double divisor) { return 1 / divisor * v; }
inline DeviceVector operator+(const DeviceVector& one, DeviceVector other) {
  other += one;
  return other;
}

/// base + factor x, in one pass.
DeviceVector sum_with(const DeviceVector& base, double factor, const DeviceVector& x);
inline auto sum_with(const Vector& base, double factor, const Vector& x) {
  return base + factor * x;
}

Vector on_host(const DeviceVector& v);
inline Vector on_host(Vector v) { return v; }

inline DeviceVector zero_like(const DeviceVector& v) {
  return DeviceVector::constant(v.device(), v.size(), 0);
}
inline Vector zero_like(const Vector& v) { return Vector::Zero(v.size()); }

/// Multiplies entry by entry. No entries give no map.
DeviceMap diagonal_map(const Device& device, const Vector& entries);

/// v -> D map(D v) for a diagonal D; empty if the map is.
DeviceMap scaled_on_both_sides(const DeviceMap& map, const Vector& diagonal);

/// The same map for vectors of the host, which go to the device and back.
inline Vector through_device(const DeviceMap& map, const Vector& v) {
  return on_host(map(DeviceVector(*map.device, v)));
}

/// Some rows of a matrix with rows of `width`.
DeviceVector rows_at(const DeviceVector& matrix, Index width, const DeviceArray<int>& ids);

}  // namespace ohmlens
