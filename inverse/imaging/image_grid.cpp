#include "ohmlens/inverse/imaging/image_grid.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ohmlens/meshes/site_domain.h"

namespace ohmlens {
namespace {

/// A change to any of these calls for new weights.
struct GridDesign {
  int block;  // the counts are multiples of it, so that a network can halve them
  double row_growth;
  double columns_per_depth;
  double finest;  // the width of a pixel, in electrode spacings
  double margin;  // likewise
};

GridDesign design_for(const Site& site) {
  return site.dimension() == 2 ? GridDesign{8, 1.1, 23.5, 0, 1.5} : GridDesign{4, 1.2, 9, 0.5, 0.5};
}

/// Turns independent values of unit variance into a Markov chain of the same variance.
void chain(auto&& values, double correlation) {
  const double fresh = std::sqrt(1 - correlation * correlation);
  for (Index i = 1; i < values.cols(); ++i) {
    values.col(i) = correlation * values.col(i - 1) + fresh * values.col(i);
  }
}

void chain_transposed(auto&& values, double correlation) {
  const double fresh = std::sqrt(1 - correlation * correlation);
  for (Index i = values.cols() - 1; i > 0; --i) {
    values.col(i - 1) += correlation * values.col(i);
    values.col(i) *= fresh;
  }
}

/// The pixels on both sides of a place along one axis, with their shares.
std::array<std::pair<int, double>, 2> pixels_beside(double place, int count) {
  const double inside = std::clamp(place - 0.5, 0.0, count - 1.0);
  const int before = static_cast<int>(inside);
  return {{{before, before + 1 - inside}, {std::min(before + 1, count - 1), inside - before}}};
}

}  // namespace

ImageGrid::ImageGrid(const Site& site, const Survey& survey, const Mesh& mesh)
    : site_(site),
      spacing_(ElectrodeCloud(site, survey).typical_spacing()),
      depth_(depth_sensed(site, survey)) {
  const GridDesign design = design_for(site);
  pixel_width_ = std::max(depth_ / design.columns_per_depth, design.finest * spacing_);
  const Eigen::AlignedBox3d bounds = site.bounds();
  const Eigen::Array2d lengths = bounds.sizes().head<2>().array() + 2 * design.margin * spacing_;
  const Eigen::Array2i counts =
      design.block * (lengths / pixel_width_ / design.block - 1e-6).ceil().cast<int>();
  shape_ = {3 * design.block, dimension() == 2 ? 1 : counts.y(), counts.x()};
  corner_ = bounds.center().head<2>().array() - 0.5 * pixel_width_ * counts.cast<double>();
  row_growth_ = design.row_growth;
  top_row_ = depth_ * (row_growth_ - 1) / (std::pow(row_growth_, shape_.rows) - 1);
  to_image_ = pixel_means(mesh);
  to_cells_ = std::make_shared<SparseMatrix>(cell_means(mesh));
}

double ImageGrid::depth_at(double row) const {
  return top_row_ * (std::pow(row_growth_, row) - 1) / (row_growth_ - 1);
}

Position ImageGrid::on_level_zero(const Eigen::Array3d& place) const {
  return {corner_.x() + place[2] * pixel_width_,
          dimension() == 2 ? 0 : corner_.y() + place[1] * pixel_width_, 0};
}

double ImageGrid::height_at(const Eigen::Array3d& place) const {
  return site_.depth_of(on_level_zero(place));
}

Position ImageGrid::point_at(const Eigen::Array3d& place) const {
  return on_level_zero(place) +
         (height_at(place) - depth_at(place[0])) * Position::Unit(dimension() - 1);
}

Eigen::Array3d ImageGrid::place_of(const Position& point) const {
  const double depth = std::max(0.0, site_.depth_of(point));
  const Eigen::Array2d on_map = (point.head<2>().array() - corner_) / pixel_width_;
  return {std::log1p(depth * (row_growth_ - 1) / top_row_) / std::log(row_growth_), on_map.y(),
          on_map.x()};
}

Vector ImageGrid::at_pixels(const std::function<double(const Eigen::Array3d&)>& at) const {
  return Vector::NullaryExpr(size(), [&](Index pixel) { return at(shape_.middle(pixel)); });
}

SparseMatrix ImageGrid::pixel_means(const Mesh& mesh) const {
  const std::array<Eigen::Array3d, 4> offsets{
      {{1, 3, -3}, {-3, 1, -1}, {3, -1, 1}, {-1, -3, 3}}};  // in eighths
  std::vector<Position> points;
  for (Index pixel = 0; pixel < size(); ++pixel) {
    for (const Eigen::Array3d& offset : offsets) {
      points.push_back(point_at(shape_.middle(pixel) + offset / 8));
    }
  }
  std::vector<Triplet> entries;
  for (const auto [i, point] : std::views::enumerate(locate(mesh, points))) {
    if (point.cell >= 0) {
      entries.emplace_back(i / std::ssize(offsets), point.cell, 1.0 / offsets.size());
    }
  }
  return sparse_matrix(size(), mesh.n_cells(), entries);
}

SparseMatrix ImageGrid::cell_means(const Mesh& mesh) const {
  std::vector<Triplet> entries;
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    for (const int vertex : mesh.cell(cell)) {
      const Eigen::Array3d place = place_of((mesh.centre(cell) + mesh.vertices[vertex]) / 2);
      for (const auto& [row, lane, column] : std::views::cartesian_product(
               pixels_beside(place[0], shape_.rows), pixels_beside(place[1], shape_.lanes),
               pixels_beside(place[2], shape_.columns))) {
        if (const double share = row.second * lane.second * column.second; share > 0) {
          entries.emplace_back(cell, shape_.pixel(row.first, lane.first, column.first),
                               share / mesh.corners_per_cell);
        }
      }
    }
  }
  return sparse_matrix(mesh.n_cells(), size(), entries);
}

Covariance ImageGrid::field(double rows, double columns, double depths) const {
  const double down = std::exp(-1 / rows);
  const Vector along = Vector::NullaryExpr(shape_.rows, [&](Index row) {
    return std::exp(-1 /
                    (columns + depths * depth_at(static_cast<double>(row) + 0.5) / pixel_width_));
  });
  const auto sideways = [along, shape = shape_](Vector& image, const auto& link) {
    for (int row = 0; row < shape.rows; ++row) {
      Eigen::Map<Matrix> map(&image[shape.pixel(row, 0, 0)], shape.columns, shape.lanes);
      link(map, along[row]);
      link(map.transpose(), along[row]);
    }
  };
  const auto colour = [=, to_cells = to_cells_](Vector image) -> Vector {
    chain(image.reshaped(Eigen::AutoSize, along.size()), down);
    sideways(image, [](auto&& values, double correlation) { chain(values, correlation); });
    return *to_cells * image;
  };
  const auto transposed = [=, to_cells = to_cells_](const Vector& x) {
    Vector image = to_cells->transpose() * x;
    sideways(image,
             [](auto&& values, double correlation) { chain_transposed(values, correlation); });
    chain_transposed(image.reshaped(Eigen::AutoSize, along.size()), down);
    return image;
  };
  return {size(), [=](const Matrix& z) { return by_columns(z, colour); },
          [=](const Matrix& x) { return by_columns(x, transposed); }};
}

}  // namespace ohmlens
