#pragma once

#include <span>

#include "ohmlens/inverse/imaging/image_shape.h"

namespace ohmlens {

/// The residual U-Net that experiments/imaging/network.py defines and trains.
class Network {
 public:
  /// The one that ships with the program for profiles (2), or for grids on the ground (3).
  static const Network& of_dimension(int dimension);

  /// Whether each channel has a mean and a spread within those of the training set.
  bool has_seen_the_like(const Matrix& inputs) const;
  /// Both are pixels x channels. It is the mean of the answers for the image and for the image
  /// turned round, so the direction of a line does not matter.
  Matrix operator()(const Matrix& inputs, const ImageShape& shape) const;

 private:
  struct Convolution {
    ImageShape taps;
    Eigen::MatrixXf weights;  // outputs x (taps, inputs)
    Eigen::VectorXf biases;
  };
  class Pass;

  /// From the bytes of a file of weights.
  Network(std::span<const unsigned char> bytes, int dimension);

  Eigen::ArrayXXd ranges_;  // channels x the least and the greatest mean, and the greatest spread
  std::vector<Convolution> layers_;  // in the order of their use
};

}  // namespace ohmlens
