#include "ohmlens/inverse/prior/knowledge.h"

#include <cmath>

#include "ohmlens/inverse/prior/smoothness.h"

namespace ohmlens {
namespace {

/// The weight that all the links across a jump keep together, which ties each side down.
constexpr double across_a_jump = 0.1;
constexpr double fixing_weight = 1e9;

}  // namespace

void favour_layers(Roughness& roughness, const Mesh& mesh, const Position& normal, double ratio) {
  // Gradients along and across are weighted by the ratio and its inverse. An oblique link takes
  // their harmonic mean; an arithmetic one would tie the layers together through it.
  for (auto& [first, second, weight] : roughness.links) {
    const double across =
        std::pow((mesh.centre(first) - mesh.centre(second)).normalized().dot(normal), 2);
    weight /= (1 - across) / ratio + across * ratio;
  }
}

void decouple(Roughness& roughness, const std::function<bool(int, int)>& are_apart) {
  std::vector<double*> weights;
  double sum = 0;
  for (auto& [first, second, weight] : roughness.links) {
    if (are_apart(first, second)) {
      sum += *weights.emplace_back(&weight);
    }
  }
  for (double* weight : weights) {
    *weight *= std::min(1.0, across_a_jump / sum);
  }
}

void fix(Roughness& roughness, Vector& reference, const Vector& values) {
  for (Index unknown = 0; unknown < values.size(); ++unknown) {
    if (!std::isnan(values[unknown])) {
      reference[unknown] = values[unknown];
      roughness.damping[unknown] = fixing_weight;
    }
  }
  std::erase_if(roughness.links, [&](const Roughness::Link& link) {
    return !std::isnan(values[link.first]) || !std::isnan(values[link.second]);
  });
}

Vector free_unknowns(const Roughness& roughness) {
  return (roughness.damping.array() < fixing_weight).cast<double>();
}

void attract(Roughness& roughness, Vector& reference, const Vector& values, double weight) {
  Vector pull = Vector::Zero(reference.size());
  for (Index unknown = 0; unknown < values.size(); ++unknown) {
    if (!std::isnan(values[unknown])) {
      pull[unknown] = weight * (values[unknown] - reference[unknown]);
      roughness.damping[unknown] += weight;
    }
  }
  reference += Smoothness(roughness).solve(pull);
}

}  // namespace ohmlens
