#pragma once

#include "ohmlens/forward/layers/layered_earth.h"
#include "ohmlens/forward/sensitivity/response.h"
#include "ohmlens/meshes/layer_stack.h"

namespace ohmlens {

/// The forward model of a domain of level layers. Its parameters are their conductivities, and then
/// the factors of the domain's shifted segments.
class LayeredModel {
 public:
  LayeredModel(const Domain& domain, const Site& site, const Protocol& protocol);

  Index n_parameters() const { return layout_.size(); }
  Layers layers_of(const Vector& parameters) const { return {depths_, layout_.cells(parameters)}; }
  std::unique_ptr<Response> response(const Protocol& protocol, const Vector& parameters) const;
  /// To the conductivities of any layers, then their thicknesses, and then the factors.
  std::function<std::unique_ptr<Response>(const Vector&)> response_of_few(
      const Protocol& protocol) const;

 private:
  /// Readings x segments, with a 1 for each reading of a shifted one.
  SparseMatrix segments_of(const Protocol& protocol) const;

  LayeredEarth earth_;
  Vector depths_;
  ParameterLayout layout_;
  Shifts shifts_;
};

}  // namespace ohmlens
