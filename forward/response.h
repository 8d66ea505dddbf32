#pragma once

#include <memory>

#include "ohmlens/forward/forward_model.h"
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
  /// J' diag(weights) J v.
  virtual Vector normal_times(const Vector& weights, const Vector& v) = 0;
  /// The diagonal of J' diag(weights) J, exact or estimated.
  virtual Vector normal_diagonal(const Vector& weights) = 0;
};

/// Solves once for each electrode in use. By reciprocity those fields give the whole Jacobian,
/// which is formed at its first use, so products cost no solves.
std::unique_ptr<Response> reciprocal_response(const System& system, const Protocol& protocol);

/// Solves once for each source, or each current electrode if those are fewer. A product with J or
/// J' costs as many solves again, and the diagonal is estimated from 16 random probes.
std::unique_ptr<Response> adjoint_response(std::shared_ptr<const System> system,
                                           const Protocol& protocol);

}  // namespace ohmlens
