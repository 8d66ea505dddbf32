#include "ohmlens/forward/layers/layered_model.h"

#include <numeric>
#include <ranges>
#include <stdexcept>

namespace ohmlens {
namespace {

/// Forms its Jacobian at the first use.
class SmallResponse : public Response {
 public:
  SmallResponse(Vector readings, std::function<Matrix()> form)
      : readings_(std::move(readings)), form_(std::move(form)) {}

  const Vector& readings() const override { return readings_; }
  Vector jacobian_times(const Vector& v) override { return jacobian() * v; }
  Vector transpose_times(const Vector& w) override { return jacobian().transpose() * w; }
  Vector normal_times(const Vector& weights, const Vector& v) override {
    return transpose_times(weights.cwiseProduct(jacobian_times(v)));
  }
  Vector hessian_times(const Vector& /*pulls*/, const Vector& /*weights*/,
                       const Vector& /*v*/) override {
    throw std::logic_error("layers give no Hessian");
  }
  Vector normal_diagonal(const Vector& weights) override {
    return jacobian().cwiseAbs2().transpose() * weights;
  }

 private:
  const Matrix& jacobian() { return jacobian_.size() > 0 ? jacobian_ : jacobian_ = form_(); }

  Vector readings_;
  std::function<Matrix()> form_;
  Matrix jacobian_;
};

/// To the conductivities, perhaps the thicknesses, and the shifts.
std::unique_ptr<Response> shifted_response(const LayeredEarth& earth,
                                           const SparseMatrix& plain_terms,
                                           const SparseMatrix& segments, const Layers& layers,
                                           const Vector& shifts, bool has_thicknesses) {
  const Vector factors = (segments * Vector(shifts.array().log())).array().exp();
  const SparseMatrix terms = factors.asDiagonal() * plain_terms;
  const Vector readings = terms * earth.potentials(layers);
  return std::make_unique<SmallResponse>(readings, [=, &earth] {
    const Index n_layers = layers.conductivities.size();
    const Index width = has_thicknesses ? 2 * n_layers - 1 : n_layers;
    Matrix jacobian(readings.size(), width + shifts.size());
    jacobian.leftCols(width) = terms * earth.derivatives(layers).leftCols(width);
    for (Index column = width - 2; column >= n_layers; --column) {
      jacobian.col(column) += jacobian.col(column + 1);  // a thicker layer lowers all below it
    }
    jacobian.rightCols(shifts.size()) =
        readings.asDiagonal() * Matrix(segments) * shifts.cwiseInverse().asDiagonal();
    return jacobian;
  });
}

}  // namespace

LayeredModel::LayeredModel(const Domain& domain, const Site& site, const Protocol& protocol)
    : earth_(site.electrodes, protocol),
      depths_(interfaces_of(domain.parameter_mesh)),
      layout_(domain.layout()),
      shifts_(domain.shifts) {}

SparseMatrix LayeredModel::segments_of(const Protocol& protocol) const {
  std::vector<Triplet> ones;
  for (const auto& [reading, pair] : std::views::enumerate(protocol.readings)) {
    // Merging reciprocals may have exchanged the two dipoles.
    for (const auto& [patterns, column] :
         {std::pair(&protocol.measurements, pair.measurement), {&protocol.currents, pair.source}}) {
      std::vector<int> dipole;
      for (SparseMatrix::InnerIterator entry(*patterns, column); entry; ++entry) {
        dipole.push_back(entry.index());
      }
      const auto found = shifts_.segment_of.find(dipole);
      if (found != shifts_.segment_of.end()) {
        if (found->second >= 0) {
          ones.emplace_back(reading, found->second, 1);
        }
        break;
      }
    }
  }
  return sparse_matrix(std::ssize(protocol.readings), layout_.n_contacts, ones);
}

std::unique_ptr<Response> LayeredModel::response(const Protocol& protocol,
                                                 const Vector& parameters) const {
  return shifted_response(earth_, earth_.terms_of(protocol), segments_of(protocol),
                          layers_of(parameters), layout_.contacts(parameters), false);
}

std::function<std::unique_ptr<Response>(const Vector&)> LayeredModel::response_of_few(
    const Protocol& protocol) const {
  return [this, terms = earth_.terms_of(protocol),
          segments = segments_of(protocol)](const Vector& values) {
    const Index n_interfaces = (values.size() - segments.cols()) / 2;
    Layers layers{values.segment(n_interfaces + 1, n_interfaces), values.head(n_interfaces + 1)};
    std::partial_sum(layers.depths.begin(), layers.depths.end(), layers.depths.begin());
    return shifted_response(earth_, terms, segments, layers, values.tail(segments.cols()), true);
  };
}

}  // namespace ohmlens
