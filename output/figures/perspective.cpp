#include "ohmlens/output/figures/perspective.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>
#include <ranges>

namespace ohmlens {
namespace {

constexpr double scene_width = 1030;
constexpr Colour faint{0.7, 0.7, 0.7};

/// Gives a point's pixel, and as z how near it is to the eye.
class Camera {
 public:
  Camera(const Eigen::AlignedBox3d& box, const Pixel& viewpoint, double exaggeration) {
    const Pixel angles = viewpoint * std::numbers::pi / 180;
    const Position to_eye(std::sin(angles.x()) * std::cos(angles.y()),
                          std::cos(angles.x()) * std::cos(angles.y()), std::sin(angles.y()));
    const Position right(-std::cos(angles.x()), std::sin(angles.x()), 0);
    Eigen::Matrix3d axes;
    axes << right, right.cross(to_eye), to_eye;
    transform_ = axes.transpose() * Eigen::Scaling(1.0, 1.0, exaggeration) *
                 Eigen::Translation3d(-box.center());
    const Position size = box.transformed(transform_).diagonal();
    const double scale = std::min((scene_width - 260) / size.x(), 600 / size.y());
    bottom_ = 85 + scale * size.y();
    transform_ = Eigen::Translation3d(scene_width / 2, bottom_ - scale * size.y() / 2, 0) *
                 Eigen::Scaling(scale) * transform_;
  }

  Position operator()(const Position& point) const { return transform_ * point; }
  Pixel pixel(const Position& point) const { return (transform_ * point).head<2>(); }
  double bottom() const { return bottom_; }

 private:
  Eigen::Affine3d transform_;
  double bottom_;
};

void draw_edge_axis(Figure& figure, const Camera& camera, const Eigen::AlignedBox3d& box, int axis,
                    const Position& on_edge, const Pixel& outwards) {
  const auto at = [&](double value) {
    Position point = on_edge;
    point[axis] = value;
    return camera.pixel(point);
  };
  const std::array ends{at(box.min()[axis]), at(box.max()[axis])};
  const Pixel anchor = Pixel(0.5, 0.5) - 0.5 * (2 * outwards).array().round().sign().matrix();
  const double label_width = 10.0 * std::format("{:.0f}", box.max()[axis]).size();
  figure.stroke(ends);
  for (const double tick :
       Axis{box.min()[axis], box.max()[axis], 0, (ends[1] - ends[0]).norm()}.ticks(
           axis == 2 ? 25 : 40 + label_width)) {
    figure.stroke(std::array<Pixel, 2>{at(tick), at(tick) + 5 * outwards});
    figure.text(std::format("{:.10g}", tick + 0.0), at(tick) + 9 * outwards, anchor, false,
                text_size - 2);
  }
  const double clearance = 30 + std::abs(outwards.x()) * label_width;
  figure.text(std::format("{} (m)", "xyz"[axis]), (ends[0] + ends[1]) / 2 + clearance * outwards,
              anchor);
}

/// The floor, the far walls, and the axes along the near edges.
void draw_stage(Figure& figure, const Camera& camera, const Eigen::AlignedBox3d& box) {
  const auto corner = [&](int bits) {
    return box.corner(static_cast<Eigen::AlignedBox3d::CornerType>(bits));
  };
  const auto floor = std::views::iota(0, 4);
  const int nearest =
      std::ranges::max(floor, {}, [&](int bits) { return camera(corner(bits)).z(); });
  for (int bits = 0; bits < 8; ++bits) {
    for (const int step : {1, 2, 4}) {
      if ((bits & step) == 0 && bits != nearest + 4 && bits + step != nearest + 4) {
        figure.stroke(std::array{camera.pixel(corner(bits)), camera.pixel(corner(bits + step))},
                      faint);
      }
    }
  }
  for (const int axis : {0, 1}) {
    const Pixel outwards =
        camera.pixel(corner(nearest)) - camera.pixel(corner(nearest ^ (2 - axis)));
    draw_edge_axis(figure, camera, box, axis, corner(nearest), outwards.normalized());
  }
  const int leftmost =
      std::ranges::min(floor, {}, [&](int bits) { return camera(corner(bits)).x(); });
  draw_edge_axis(figure, camera, box, 2, corner(leftmost), {-1, 0});
}

/// Part of a wall that crosses no other, with its ends as the camera sees them at one height.
struct WallPiece {
  const Scene::Wall* wall;
  std::array<double, 2> span;
  std::array<Position, 2> ends;

  double nearness_at(double x) const {
    return std::lerp(ends[0].z(), ends[1].z(), (x - ends[0].x()) / (ends[1].x() - ends[0].x()));
  }
  bool hides(const WallPiece& other) const {
    const auto [own_left, own_right] = std::minmax({ends[0].x(), ends[1].x()});
    const auto [its_left, its_right] = std::minmax({other.ends[0].x(), other.ends[1].x()});
    const double left = std::max(own_left, its_left);
    const double right = std::min(own_right, its_right);
    return right - left > 0.01 &&
           nearness_at((left + right) / 2) > other.nearness_at((left + right) / 2);
  }
};

std::vector<WallPiece> pieces_of(const Scene& scene, const Camera& camera) {
  const auto foot = [&](const Scene::Wall& wall, double along) {
    Position point = wall.place({along, 0});
    point.z() = scene.box.min().z();
    return point;
  };
  std::vector<WallPiece> pieces;
  for (const Scene::Wall& wall : scene.walls) {
    const Section& section = *wall.panel.section;
    std::vector stops{section.low.x(), section.high.x()};
    for (const Scene::Wall& other : scene.walls) {
      Eigen::Matrix2d ways;
      ways << (foot(wall, 1) - foot(wall, 0)).head<2>(),
          (foot(other, 0) - foot(other, 1)).head<2>();
      const Pixel crossing = ways.inverse() * (foot(other, 0) - foot(wall, 0)).head<2>();
      if (std::abs(ways.determinant()) > 1e-6 && crossing.x() > stops[0] &&
          crossing.x() < stops[1] && crossing.y() > other.panel.section->low.x() &&
          crossing.y() < other.panel.section->high.x()) {
        stops.push_back(crossing.x());
      }
    }
    std::ranges::sort(stops);
    for (const auto [from, to] : stops | std::views::pairwise) {
      pieces.push_back({&wall, {from, to}, {camera(foot(wall, from)), camera(foot(wall, to))}});
    }
  }
  return pieces;
}

void draw_walls(Figure& figure, const Scene& scene, const Camera& camera,
                const ColourBar& colours) {
  for (std::vector<WallPiece> pieces = pieces_of(scene, camera); !pieces.empty();) {
    const auto farthest = std::ranges::min_element(pieces, {}, [&](const WallPiece& piece) {
      return std::ranges::any_of(pieces, std::bind_front(&WallPiece::hides, piece));
    });
    const auto& [wall, span, ends] = *farthest;
    const Section& section = *wall->panel.section;
    const Placement pixel = [&](const Pixel& place) { return camera.pixel(wall->place(place)); };
    const double overlap = 1e-3 * (section.high.x() - section.low.x());  // leaves no seam
    const std::vector outline(std::from_range, rectangle(span[0] - overlap, span[1] + overlap,
                                                         section.low.y(), section.high.y()) |
                                                   std::views::transform(pixel));
    figure.within({outline}, [&] {
      paint_panel(figure, wall->panel, colours, pixel);
      for (const Pixel& electrode : section.electrodes) {
        figure.dot(pixel(electrode), 1.1);
      }
    });
    pieces.erase(farthest);
  }
  for (const Scene::Wall& wall : scene.walls) {
    const Section& section = *wall.panel.section;
    const auto [left, right] =
        std::minmax({camera.pixel(wall.place({section.low.x(), section.high.y()})),
                     camera.pixel(wall.place(section.high))},
                    [](const Pixel& one, const Pixel& other) { return one.x() < other.x(); });
    figure.text(wall.panel.caption, right + Pixel(4, -2), {0, 1}, false, text_size - 3);
  }
}

void draw_bodies(Figure& figure, const Scene& scene, const Camera& camera,
                 const ColourBar& colours) {
  struct Facet {
    std::array<Pixel, 3> corners;
    double nearness;
    Colour colour;
  };
  const Position light = Position(-0.4, -0.6, 0.7).normalized();
  std::vector<Facet> facets;
  for (const auto& [surface, value] : scene.bodies) {
    for (int cell = 0; cell < surface.n_cells(); ++cell) {
      std::array<Position, 3> at;
      std::ranges::transform(surface.cell(cell), at.begin(),
                             [&](int vertex) { return camera(surface.vertices[vertex]); });
      const Position normal = (at[1] - at[0]).cross(at[2] - at[0]).normalized();
      const double brightness = std::max(0.0, std::copysign(1, normal.z()) * normal.dot(light));
      facets.push_back({{at[0].head<2>(), at[1].head<2>(), at[2].head<2>()},
                        (at[0] + at[1] + at[2]).z(),
                        blend(blend(colours.at(value), {}, 0.45),
                              blend(colours.at(value), paper, 0.15), brightness)});
    }
  }
  std::ranges::sort(facets, {}, &Facet::nearness);
  for (const Facet& facet : facets) {
    figure.fill(facet.corners, facet.colour);
  }
}

}  // namespace

std::string perspective_of(const Scene& scene, const Pixel& viewpoint, const ColourBar& colours,
                           const Lettering& lettering, Figure::Format format) {
  const Position size = scene.box.diagonal();
  const double exaggeration =
      lettering.exaggeration.value_or(std::ceil(0.1 * size.head<2>().maxCoeff() / size.z()));
  Lettering whole = lettering;
  whole.footnote +=
      exaggeration != 1 ? std::format(" Vertical exaggeration {:g}.", exaggeration) : "";
  const Camera camera(scene.box, viewpoint, exaggeration);
  const std::unique_ptr<Figure> sheet =
      lettered_sheet(scene_width, camera.bottom(), colours, whole, format);
  draw_stage(*sheet, camera, scene.box);
  draw_walls(*sheet, scene, camera, colours);
  draw_bodies(*sheet, scene, camera, colours);
  for (const Position& electrode : scene.electrodes) {
    sheet->dot(camera.pixel(electrode), 1.1);
  }
  return sheet->bytes();
}

}  // namespace ohmlens
