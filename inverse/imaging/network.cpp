#include "ohmlens/inverse/imaging/network.h"

#include <cstring>

#include "ohmlens/base/parallel.h"

namespace ohmlens {
namespace {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"  // #embed is of C23 and C++26
#pragma GCC diagnostic ignored "-Wc++26-extensions"
// NOLINTBEGIN(modernize-avoid-c-arrays,clang-diagnostic-c23-extensions)
constexpr unsigned char profile_weights[] = {
#embed "profile_weights.bin"
};
constexpr unsigned char volume_weights[] = {
#embed "volume_weights.bin"
};
// NOLINTEND(modernize-avoid-c-arrays,clang-diagnostic-c23-extensions)
#pragma GCC diagnostic pop

struct Image {
  Eigen::MatrixXf values;  // channels x pixels
  ImageShape shape;
};

Image turned(Image image) {
  const Index count = image.shape.row_size();
  for (Index row = 0; row < image.shape.rows; ++row) {
    image.values.middleCols(row * count, count).rowwise().reverseInPlace();
  }
  return image;
}

/// By x / (1 + e^-x).
Image activated(Image image) {
  image.values.array() *= image.values.array().logistic();
  return image;
}

/// The pixel of the halved image that holds a pixel.
Index coarse_pixel(Index pixel, const ImageShape& fine, const ImageShape& coarse) {
  const Eigen::Array3i place = fine.place(pixel) / 2;
  return coarse.pixel(place[0], place[1], place[2]);
}

Image halved(const Image& image) {
  const ImageShape& fine = image.shape;
  const ImageShape coarse{fine.rows / 2, (fine.lanes + 1) / 2, fine.columns / 2};
  const float share = static_cast<float>(coarse.size()) / static_cast<float>(fine.size());
  Image half{Eigen::MatrixXf::Zero(image.values.rows(), coarse.size()), coarse};
  for (Index pixel = 0; pixel < fine.size(); ++pixel) {
    half.values.col(coarse_pixel(pixel, fine, coarse)) += share * image.values.col(pixel);
  }
  return half;
}

/// For each pixel of one lane of a row, the values under all the taps. Beyond the image they are 0.
Eigen::MatrixXf patches_of(const Image& image, const ImageShape& taps, int row, int lane) {
  const auto& [values, shape] = image;
  Eigen::MatrixXf patches = Eigen::MatrixXf::Zero(values.rows() * taps.size(), shape.columns);
  for (Index tap = 0; tap < taps.size(); ++tap) {
    const Eigen::Array3i from =
        Eigen::Array3i(row, lane, 0) + taps.place(tap) - taps.place(taps.size() / 2);
    if (from[0] >= 0 && from[0] < shape.rows && from[1] >= 0 && from[1] < shape.lanes) {
      const Index count = shape.columns - std::abs(from[2]);
      patches.block(tap * values.rows(), std::max(0, -from[2]), values.rows(), count) =
          values.middleCols(shape.pixel(from[0], from[1], std::max(0, from[2])), count);
    }
  }
  return patches;
}

}  // namespace

/// Takes one image through the layers.
class Network::Pass {
 public:
  explicit Pass(const Network& network) : rest_(network.layers_) {}

  Image whole(const Image& image) { return convolved(level(convolved(image))); }

 private:
  Image convolved(const Image& image) {
    const auto& [taps, weights, biases] = rest_.front();
    rest_ = rest_.subspan(1);
    const ImageShape& shape = image.shape;
    Image result{biases.replicate(1, shape.size()), shape};
    for (int row = 0; row < shape.rows; ++row) {
      for (int lane = 0; lane < shape.lanes; ++lane) {
        result.values.middleCols(shape.pixel(row, lane, 0), shape.columns).noalias() +=
            weights * patches_of(image, taps, row, lane);
      }
    }
    return result;
  }

  Image block(Image image) {
    image.values += convolved(activated(convolved(activated(image)))).values;
    return image;
  }

  Image level(Image image) {  // NOLINT(misc-no-recursion)
    image = block(std::move(image));
    if (rest_.front().taps.size() == 1) {  // it leads to a coarser level
      const Image coarse = convolved(level(convolved(halved(image))));
      for (Index pixel = 0; pixel < image.values.cols(); ++pixel) {
        image.values.col(pixel) +=
            coarse.values.col(coarse_pixel(pixel, image.shape, coarse.shape));
      }
    }
    return block(std::move(image));
  }

  std::span<const Convolution> rest_;
};

Network::Network(std::span<const unsigned char> bytes, int dimension) {
  Eigen::VectorX<Eigen::half> halves(bytes.size() / sizeof(Eigen::half));
  std::memcpy(static_cast<void*>(halves.data()), bytes.data(), bytes.size());
  Index place = 0;
  const auto next = [&](Index count) -> Eigen::VectorXf {
    return halves.segment(std::exchange(place, place + count), count).cast<float>();
  };
  const auto n_channels = static_cast<Index>(next(1)[0]);
  ranges_ = next(3 * n_channels).reshaped(n_channels, 3).cast<double>();
  while (place < halves.size()) {
    const Eigen::Vector3i sizes = next(3).cast<int>();  // the side, the inputs and the outputs
    const ImageShape taps{sizes[0], dimension == 2 ? 1 : sizes[0], sizes[0]};
    const Eigen::VectorXf weights = next(taps.size() * sizes[1] * sizes[2]);
    layers_.push_back({taps, weights.reshaped(sizes[2], Eigen::AutoSize), next(sizes[2])});
  }
}

const Network& Network::of_dimension(int dimension) {
  static const Network of_profiles(profile_weights, 2);
  static const Network of_volumes(volume_weights, 3);
  return dimension == 2 ? of_profiles : of_volumes;
}

bool Network::has_seen_the_like(const Matrix& inputs) const {
  const Eigen::ArrayXd means = inputs.colwise().mean();
  const Eigen::ArrayXd variances =
      (inputs.rowwise() - means.matrix().transpose()).cwiseAbs2().colwise().mean();
  // A channel of NaN, which is yet to be made, passes.
  return !(means < ranges_.col(0) || means > ranges_.col(1) || variances.sqrt() > ranges_.col(2))
              .any();
}

Matrix Network::operator()(const Matrix& inputs, const ImageShape& shape) const {
  const Image image{inputs.transpose().cast<float>(), shape};
  std::array<Image, 2> answers;
  parallel_for(2, [&](Index side) {
    answers.at(side) =
        side == 0 ? Pass(*this).whole(image) : turned(Pass(*this).whole(turned(image)));
  });
  return (answers[0].values + answers[1].values).transpose().cast<double>() / 2;
}

}  // namespace ohmlens
