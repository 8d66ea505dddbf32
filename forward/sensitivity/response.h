#pragma once

#include <memory>

#include "ohmlens/forward/system.h"
#include "ohmlens/survey/protocol.h"

namespace ohmlens {

/// The readings of a protocol over one conductivity model, and their Jacobian J by conductivity.
/// The protocol must outlive it.
class Response {
 public:
  virtual ~Response() = default;

  /// In volts per unit of the current patterns.
  virtual const Vector& readings() const = 0;
  virtual Vector jacobian_times(const Vector& v) = 0;
  virtual Vector transpose_times(const Vector& w) = 0;
  /// The same for several vectors, which a dense Jacobian takes at once.
  virtual Matrix jacobian_times_columns(const Matrix& v) {
    return for_columns(v, [&](const Vector& column) { return jacobian_times(column); });
  }
  virtual Matrix transpose_times_columns(const Matrix& w) {
    return for_columns(w, [&](const Vector& column) { return transpose_times(column); });
  }
  /// J' diag(weights) J v.
  virtual Vector normal_times(const Vector& weights, const Vector& v) = 0;
  /// The same for vectors that stay on a device, if the Jacobian is on one.
  virtual DeviceMap normal_on_device(const Vector& /*weights*/) { return {}; }
  /// The same plus the sum of pulls_i times the Hessian of reading i, by second-order adjoints. A
  /// formed Jacobian cannot give it.
  virtual Vector hessian_times(const Vector& pulls, const Vector& weights, const Vector& v) = 0;
  /// The diagonal of J' diag(weights) J, exact or estimated.
  virtual Vector normal_diagonal(const Vector& weights) = 0;

 private:
  static Matrix for_columns(const Matrix& columns,
                            const std::function<Vector(const Vector&)>& map) {
    Matrix images;
    for (Index j = 0; j < columns.cols(); ++j) {
      const Vector image = map(columns.col(j));
      images.resize(image.size(), columns.cols());
      images.col(j) = image;
    }
    return images;
  }
};

/// On average, in a sparse Jacobian.
inline constexpr int max_entries_per_reading = 9'000;

struct JacobianOptions {
  bool is_sparse = false;          // without the entries that hardly matter to a reading
  bool is_formed_at_once = false;  // which frees the fields, or else at its first use
  bool is_compressed = false;      // on the tree of the coarse model, as that model's always is
};

/// Solves once for each electrode in use. By reciprocity those fields give the whole Jacobian,
/// so products cost no solves.
std::unique_ptr<Response> reciprocal_response(const System& system, const Protocol& protocol,
                                              const JacobianOptions& options = {});

/// Solves once for each source of the currents' span, or without superposition for each pattern. A
/// product with J or J' costs as many solves again, and one with a Hessian twice as many. The
/// diagonal is estimated from 16 random probes.
std::unique_ptr<Response> adjoint_response(std::shared_ptr<const System> system,
                                           const Protocol& protocol, bool superposes = true);

/// The fields of some mixtures of a protocol's current patterns.
struct KnownFields {
  Matrix mixtures;  // patterns x mixtures
  Fields fields;
};

/// The readings cost the smaller of the spans of the currents and of the measurements, and the
/// first product the other. After that, products with J and J' need no solve and no Jacobian. Each
/// known field saves one solve.
std::unique_ptr<Response> stored_field_response(std::shared_ptr<const System> system,
                                                const Protocol& protocol, KnownFields known = {});

}  // namespace ohmlens
