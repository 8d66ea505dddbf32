#pragma once

#include <memory>

#include "ohmlens/base/types.h"
#include "ohmlens/device/device_map.h"

namespace ohmlens {

/// A vector that never changes, on the host or on a device. It crosses to the other only when that
/// is asked for, and once. Arithmetic runs on the host if all its operands are there, so one
/// algorithm serves both places.
class PlacedVector {
 public:
  PlacedVector() : PlacedVector(Vector()) {}
  PlacedVector(Vector values) : PlacedVector(std::make_shared<const Vector>(std::move(values))) {}
  explicit PlacedVector(std::shared_ptr<const Vector> values);
  explicit PlacedVector(DeviceVector values);
  /// The values must outlive it and its copies.
  static PlacedVector view_of(const Vector& values);

  Index size() const;
  bool is_on_host() const;
  const Vector& on_host() const;
  const DeviceVector& on(const Device& device) const;

  double dot(const PlacedVector& other) const;
  double norm() const;
  double distance_to(const PlacedVector& other) const;
  bool is_finite() const;
  bool operator==(const PlacedVector& other) const;
  /// This plus a multiple of another.
  PlacedVector plus(double factor, const PlacedVector& other) const;
  /// 1 / (entry + shift), or 1 where that sum is not positive.
  PlacedVector inverses(double shift) const;

 private:
  struct Copies;

  /// Null if both are on the host.
  const Device* device_with(const PlacedVector& other) const;

  std::shared_ptr<Copies> copies_;
};

}  // namespace ohmlens
