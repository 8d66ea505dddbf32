#include "ohmlens/output/figures/pseudosection.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/plug_in.h"

namespace ohmlens {
namespace {

/// Above it, uniform ground gives half of the reading (Edwards, 1977).
double median_depth(const Quadrupole& electrodes, const std::vector<Position>& places,
                    double deepest) {
  const auto from_below = [&](double depth) {
    double sum = 0;
    for (const auto& [source, receiver, sign] : PolePairs(electrodes)) {
      sum +=
          sign / std::sqrt((places[source] - places[receiver]).squaredNorm() + 4 * depth * depth);
    }
    return sum;
  };
  const double whole = from_below(0);
  double shallow = 0;
  double deep = deepest;
  for (int halving = 0; halving < 17; ++halving) {
    (from_below((shallow + deep) / 2) / whole > 0.5 ? shallow : deep) = (shallow + deep) / 2;
  }
  return shallow;
}

}  // namespace

bool has_pseudosection(const Model& model) {
  const std::optional<Site>& site = model.site;
  return site && site->profile && std::ranges::all_of(site->spread, [&](int i) {
           return site->depth_of(site->electrodes[i]) < 0.05 * site->profile->length();
         });
}

std::vector<Pixel> places_of(const Result& result, const std::vector<Index>& readings) {
  std::vector<Pixel> places;
  if (!has_pseudosection(result.model)) {
    const std::vector<Protocol::Pair> pairs =
        result.pairs.empty() ? protocol_of(*result.survey).readings : result.pairs;
    for (const Index i : readings) {
      places.emplace_back(pairs[i].source + 1, pairs[i].measurement + 1);
    }
    return places;
  }
  const Site& site = result.model.site.value();
  const Eigen::AlignedBox3d spread = site.bounds();
  for (const Index i : readings) {
    const Quadrupole& electrodes = result.survey->readings[i].electrodes;
    Eigen::AlignedBox3d span;
    for (const int electrode : electrodes.all()) {
      if (electrode != remote && spread.contains(site.electrodes[electrode])) {
        span.extend(site.electrodes[electrode]);
      }
    }
    places.emplace_back(site.shown_distance(span.center().x()),
                        median_depth(electrodes, site.electrodes, spread.diagonal().norm()));
  }
  return places;
}

std::array<const char*, 2> axes_of_readings(const Model& model) {
  return has_pseudosection(model) ? std::array{"Midpoint (m)", "Pseudodepth (m)"}
                                  : std::array{"Current pattern", "Measurement"};
}

Vector sizes_shown(const Result& result, const Vector& resistances) {
  const Vector& factors = result.geometric_factors;
  return (factors.size() > 0 ? Vector(resistances.cwiseProduct(factors)) : resistances).cwiseAbs();
}

const char* name_of_sizes(const Result& result) {
  return result.geometric_factors.size() > 0 ? "Apparent resistivity (Ω m)"
                                             : "Size of the resistance (Ω)";
}

Section pseudosection_of(const Result& result, const Section& of_model) {
  const std::vector readings(std::from_range,
                             std::views::iota(Index{0}, result.data.values.size()) |
                                 std::views::filter([&](Index i) { return result.data.used(i); }));
  const double grain = 0.02 * result.model.site.value().profile.value().spacing;
  std::map<std::pair<long, long>, std::vector<Index>> together;
  for (const auto& [reading, place] : std::views::zip(readings, places_of(result, readings))) {
    together[{std::lround(place.x() / grain), std::lround(place.y() / grain)}].push_back(reading);
  }
  Section section{.cells = {std::from_range, readings},
                  .low = {of_model.low.x(), 0},
                  .high = {of_model.high.x(), 0},
                  .horizontal_label = of_model.horizontal_label,
                  .vertical_label = "Pseudodepth (m)",
                  .ends = of_model.ends,
                  .is_upright = true};
  Mesh triangles;
  std::vector<Triplet> means;
  for (const auto& [place, group] : together) {
    for (const Index reading : group) {
      means.emplace_back(triangles.vertices.size(), reading, 1.0 / group.size());
    }
    triangles.vertices.emplace_back(grain * place.first, -grain * place.second, 0);
    section.low.y() = std::min(section.low.y(), -1.05 * grain * place.second);
  }
  if (together.size() > 2) {
    triangles.corners = plug_in<ContoursPlugIn>().triangles(triangles.vertices);
  }
  if (triangles.corners.empty()) {
    throw InputError("the readings are too few for a pseudosection; show the readings instead");
  }
  section.image = std::make_shared<SectionImage>(
      triangles, sparse_matrix(std::ssize(together), result.data.values.size(), means),
      Eigen::AlignedBox2d(section.low, section.high), 400);
  return section;
}

}  // namespace ohmlens
