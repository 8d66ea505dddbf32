#include "ohmlens/device/placed_vector.h"

#include "ohmlens/base/long_vectors.h"
#include "ohmlens/device/device_vector.h"
#include "ohmlens/device/kernels/kernel.h"

namespace ohmlens {

struct PlacedVector::Copies {
  std::shared_ptr<const Vector> host;
  DeviceVector device;
  double norm = missing;  // of one on a device, where asking means waiting
};

PlacedVector::PlacedVector(std::shared_ptr<const Vector> values)
    : copies_(std::make_shared<Copies>(std::move(values))) {}

PlacedVector::PlacedVector(DeviceVector values)
    : copies_(std::make_shared<Copies>(nullptr, std::move(values))) {}

PlacedVector PlacedVector::view_of(const Vector& values) {
  return PlacedVector(std::shared_ptr<const Vector>(std::shared_ptr<void>(), &values));
}

Index PlacedVector::size() const {
  return is_on_host() ? copies_->host->size() : copies_->device.size();
}

bool PlacedVector::is_on_host() const { return copies_->host != nullptr; }

const Vector& PlacedVector::on_host() const {
  if (!is_on_host()) {
    copies_->host = std::make_shared<Vector>(ohmlens::on_host(copies_->device));
  }
  return *copies_->host;
}

const DeviceVector& PlacedVector::on(const Device& device) const {
  if (copies_->device.size() != size()) {
    copies_->device = DeviceVector(device, *copies_->host);
  }
  return copies_->device;
}

const Device* PlacedVector::device_with(const PlacedVector& other) const {
  const PlacedVector& away = is_on_host() ? other : *this;
  return away.is_on_host() ? nullptr : &away.copies_->device.device();
}

double PlacedVector::dot(const PlacedVector& other) const {
  const Device* const device = device_with(other);
  return device != nullptr ? on(*device).dot(other.on(*device))
                           : sum_of(on_host().cwiseProduct(other.on_host()));
}

double PlacedVector::norm() const {
  if (!is_on_host() && std::isnan(copies_->norm)) {
    copies_->norm = copies_->device.norm();
  }
  // The host's way is also right where the squares overflow or underflow.
  return copies_->norm > 1e-140 && copies_->norm < infinity ? copies_->norm : norm_of(on_host());
}

double PlacedVector::distance_to(const PlacedVector& other) const {
  const Device* const device = device_with(other);
  return device != nullptr ? plus(-1, other).on(*device).norm()
                           : std::sqrt(sum_of((on_host() - other.on_host()).cwiseAbs2()));
}

bool PlacedVector::is_finite() const {
  return (!is_on_host() && std::isfinite(copies_->device.squaredNorm())) ||
         ohmlens::is_finite(on_host());
}

bool PlacedVector::operator==(const PlacedVector& other) const {
  return device_with(other) != nullptr ? distance_to(other) == 0 : on_host() == other.on_host();
}

PlacedVector PlacedVector::plus(double factor, const PlacedVector& other) const {
  const Device* const device = device_with(other);
  return device != nullptr ? PlacedVector(sum_with(on(*device), factor, other.on(*device)))
                           : PlacedVector(evaluated(on_host() + factor * other.on_host()));
}

PlacedVector PlacedVector::inverses(double shift) const {
  if (is_on_host()) {
    return evaluated(on_host().unaryExpr(
        [shift](double entry) { return kernels::inverse_or_one(entry + shift); }));
  }
  DeviceVector result(copies_->device.device(), size());
  result.device().run(kernels::Invert{copies_->device.data(), shift, result.data()}, size());
  return PlacedVector(std::move(result));
}

}  // namespace ohmlens
