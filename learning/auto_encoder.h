#pragma once

#include <vector>

#include "ohmlens/solver/objective.h"

namespace ohmlens {

/// A deep auto-encoder with biases: logistic units, but a linear code layer. A term is the cross
/// entropy of an image and its reconstruction, less the image's own entropy, so that 0 is perfect.
/// Its products are exact (Pearlmutter's R operator), and its true Fisher matrix is its
/// Gauss-Newton matrix. Its work is in passes over the images: 1 for a value, 2 with the gradient,
/// 2 a product.
class AutoEncoder : public Objective {
 public:
  /// `images` has one in each column. `widths` lead to the code layer; the decoder mirrors them.
  AutoEncoder(Matrix images, const std::vector<Index>& widths);

  Index dimension() const { return layers_.back().end(); }

  std::unique_ptr<Point> at(const Vector& x) const override;
  std::optional<std::size_t> n_terms() const override { return images_.cols(); }
  bool provides(Curvature curvature) const override {
    return curvature != Curvature::empirical_fisher && curvature != Curvature::upper_bound;
  }
  double work() const override { return images_visited_ / images_.cols(); }

 private:
  class Terms;
  /// In x, its weights by columns and then its biases.
  struct Layer {
    Index offset;
    Index inputs;
    Index outputs;
    bool is_logistic;  // the last layer's logistic function is part of the loss

    Index end() const { return offset + (inputs + 1) * outputs; }
  };

  Matrix images_;
  Vector entropies_;
  std::vector<Layer> layers_;
  mutable double images_visited_ = 0;
};

}  // namespace ohmlens
