#include "ohmlens/output/stored_site.h"

#include <boost/pending/disjoint_sets.hpp>

#include <ranges>
#include <set>

#include "ohmlens/base/statistics.h"
#include "ohmlens/output/files/model_files.h"
#include "ohmlens/survey/geometry/height_field.h"
#include "ohmlens/survey/geometry/neighbours.h"

namespace ohmlens {
namespace {

std::vector<int> stored_numbers(const StoredResult& stored) {
  std::vector<int> numbers;
  for (const double number : stored.electrodes.values("number")) {
    if (!(number >= 1 && number <= max_electrodes)) {
      throw InputError("electrodes.vtu is damaged");
    }
    numbers.push_back(static_cast<int>(number) - 1);
  }
  return numbers;
}

std::vector<Position> by_number(const StoredResult& stored, const std::vector<Position>& places) {
  constexpr double far = 1e7;  // m
  const std::vector<int> numbers = stored_numbers(stored);
  double count = std::ranges::max(numbers) + 1;
  for (const char* role : {"a", "b", "m", "n"}) {
    count = std::max(count, stored.predicted.at(role).maxCoeff());
  }
  std::vector<Position> all;
  for (int i = 0; i < std::min<double>(count, max_electrodes); ++i) {
    all.emplace_back(places[0] - Position(far * (i + 1), 0, 0));
  }
  for (const auto& [number, place] : std::views::zip(numbers, places)) {
    all[number] = place;
  }
  return all;
}

/// The vertices of the largest set of faces that hang together; ledges of a ragged side do not.
std::vector<int> largest_sheet(const std::vector<std::vector<int>>& faces) {
  const std::set vertices(std::from_range, faces | std::views::join);
  boost::disjoint_sets_with_storage<> sheets(*vertices.rbegin() + 1);
  for (const std::vector<int>& face : faces) {
    std::ranges::for_each(face, [&](int vertex) { sheets.union_set(face[0], vertex); });
  }
  std::map<std::size_t, std::vector<int>> members;
  std::ranges::for_each(vertices,
                        [&](int vertex) { members[sheets.find_set(vertex)].push_back(vertex); });
  return std::ranges::max(members | std::views::values, {}, std::ranges::size);
}

/// The vertices of the outer faces that are not too steep, and have no other face above them.
std::vector<Position> top_of(const Mesh& mesh) {
  constexpr double tolerance = 1e-6;
  const int up = mesh.dimension - 1;
  const double steepest = up == 1 ? steepest_slope : 2;  // a volume's ragged sides are no ground
  const Neighbours vertices(mesh.vertices);
  std::vector<bool> is_covered(mesh.vertices.size());
  std::vector<std::vector<int>> gentle;
  for (const std::vector<int>& face : outer_faces(mesh)) {
    const Position& first = mesh.vertices[face[0]];
    Eigen::Matrix3d edges =
        Eigen::Matrix3d::Identity();  // with the upright in the place of the last
    Eigen::AlignedBox3d column(first);
    for (int side = 0; side < up; ++side) {
      edges.col(side) = mesh.vertices[face[side + 1]] - first;
      column.extend(mesh.vertices[face[side + 1]]);
    }
    const Eigen::Matrix3d inverse = edges.inverse();
    if (!inverse.allFinite() || inverse.row(up).norm() > 1 / tolerance) {
      continue;
    }
    if (inverse.row(up).head(up).norm() < steepest) {
      gentle.push_back(face);
    }
    column.min()[up] = -infinity;
    for (const int vertex :
         vertices.in_box(column.min().array() - tolerance, column.max().array() + tolerance)) {
      const Position local = inverse * (mesh.vertices[vertex] - first);
      if (local.head(up).minCoeff() > -tolerance && local.head(up).sum() < 1 + tolerance &&
          local[up] < -100 * tolerance) {
        is_covered[vertex] = true;
      }
    }
  }
  std::erase_if(gentle, [&](const std::vector<int>& face) {
    return std::ranges::any_of(face, [&](int vertex) { return is_covered[vertex]; });
  });
  if (gentle.empty()) {
    throw InputError("the model has no ground surface");
  }
  return {
      std::from_range,
      (up == 1 ? std::vector(std::from_range, gentle | std::views::join) : largest_sheet(gentle)) |
          std::views::transform([&](int vertex) { return mesh.vertices[vertex]; })};
}

/// Its distance runs as the run's own pictures show it. The electrodes are in the order of their
/// numbers.
void lay_plane(Site& site, const Mesh& mesh, const std::vector<Position>& electrodes) {
  const auto in_plan = [](const Position& point) -> Position { return {point.x(), point.y(), 0}; };
  const auto offset = [&](const Position& point) -> Position {
    return in_plan(point - electrodes[0]);
  };
  const auto [low, high] = mesh.bounds();
  const bool follows_x = low.y() == high.y();
  Position along = follows_x ? Position::UnitX()
                             : offset(std::ranges::max(mesh.vertices, {}, [&](const Position& at) {
                                 return offset(at).norm();
                               })).normalized();
  auto [first, last] = std::ranges::minmax_element(
      electrodes, {}, [&](const Position& at) { return along.dot(offset(at)); });
  if (!follows_x && last < first) {
    along = -along;
    first = last;
  }
  site.origin = in_plan(*first);
  site.axes << along, Position::UnitZ(), along.cross(Position::UnitZ());
}

Profile profile_through(const Site& site, std::vector<Position> ground) {
  Profile profile{site.electrodes, site.spread, {}, site.origin, site.axes.col(0)};
  const auto distance = [&](int electrode) { return distance_of(site.electrodes[electrode]); };
  std::ranges::stable_sort(profile.line, {}, distance);
  std::ranges::sort(ground, {}, distance_of);
  ground.erase(std::ranges::unique(ground, {}, distance_of).begin(), ground.end());
  profile.terrain = {std::move(ground)};
  const std::vector places(std::from_range, site.spread | std::views::transform([&](int i) {
                                              return site.electrodes[i];
                                            }));
  const Neighbours neighbours(places);
  profile.spacing = median(
      {std::from_range,
       places | std::views::transform([&](const Position& at) { return neighbours.gap_at(at); })});
  return profile;
}

}  // namespace

std::vector<Position> surveyed_electrodes(const StoredResult& stored) {
  std::vector<Position> places = stored.electrodes.mesh.vertices;
  for (const auto& [name, values] : stored.electrodes.data) {
    const auto axis = std::ranges::find(surveyed_fields, name) - surveyed_fields.begin();
    for (Index i = 0; axis < 3 && i < values.size(); ++i) {
      places.at(i)[axis] = values[i];
    }
  }
  return by_number(stored, places);
}

std::optional<Site> stored_site(const StoredResult& stored) {
  const auto says = [&](const std::string& start) {
    return std::ranges::any_of(stored.notes, [&](const std::string& note) {
      return note.starts_with("Geometry: " + start);
    });
  };
  Mesh mesh = stored.model.mesh;
  const std::vector<Position>& electrodes = stored.electrodes.mesh.vertices;
  const auto [low, high] = mesh.bounds();
  Site site{.shape = says("a ring")         ? Shape::outline
                     : says("a closed")     ? Shape::column
                     : says("level layers") ? Shape::layered
                     : mesh.dimension == 2  ? Shape::profile
                                            : Shape::volume,
            .origin = {electrodes[0].x(), electrodes[0].y(), 0},
            .spread = stored_numbers(stored)};
  std::ranges::sort(site.spread);
  site.electrodes = by_number(stored, electrodes);
  if (mesh.dimension == 2 ? low.z() == high.z() : !says("")) {
    return std::nullopt;
  }
  if (mesh.dimension == 2) {
    lay_plane(site, mesh, {std::from_range, site.spread | std::views::transform([&](int i) {
                                              return site.electrodes[i];
                                            })});
  }
  const auto to_site = [&](Position& point) {
    point = site.from_user(point);
    point.z() = mesh.dimension == 2 ? 0 : point.z();
  };
  std::ranges::for_each(site.electrodes, to_site);
  std::ranges::for_each(mesh.vertices, to_site);
  if (site.shape == Shape::outline) {
    site.depth_of = [](const Position&) { return 0.0; };
    return site;
  }
  const int up = mesh.dimension - 1;
  const std::vector<Position> ground = top_of(mesh);
  site.is_flat = std::ranges::all_of(
      ground, [&](const Position& at) { return std::abs(at[up] - ground[0][up]) < 1e-6; });
  if (site.shape == Shape::profile) {
    site.profile = profile_through(site, ground);
    site.depth_of = [terrain = site.profile->terrain](const Position& at) {
      return terrain.height_at(at.x()) - at.y();
    };
  } else if (site.is_flat) {
    site.depth_of = [up, top = ground[0][up]](const Position& at) { return top - at[up]; };
  } else {
    site.depth_of = [field = HeightField(ground)](const Position& at) {
      return field.height_at(at) - at.z();
    };
  }
  return site;
}

}  // namespace ohmlens
