#include "ohmlens/meshes/electrode_line.h"

#include <algorithm>

#include "ohmlens/base/statistics.h"

namespace ohmlens {

ElectrodeLine::ElectrodeLine(const Profile& profile, const std::vector<int>& electrodes) {
  for (const int electrode : electrodes) {
    places_.push_back(profile.electrodes[electrode]);
  }
  std::ranges::sort(places_, {}, distance_of);
  places_.erase(std::unique(places_.begin(), places_.end()), places_.end());
  spacings_.resize(places_.size(), infinity);
  for (std::size_t i = 1; i < places_.size(); ++i) {
    spacings_[i] = (places_[i] - places_[i - 1]).norm();
    spacings_[i - 1] = std::min(spacings_[i - 1], spacings_[i]);
  }
}

double ElectrodeLine::typical_spacing() const { return median(spacings_); }

double ElectrodeLine::edge_length(const Position& point, Grading grading, double scale) const {
  double least = infinity;
  const auto walk = [&](Index i, Index step) {
    for (; i >= 0 && i < std::ssize(places_) &&
           grading.slope * std::abs(places_[i].x() - point.x()) < least;
         i += step) {
      least = std::min(least, grading.at_electrode * std::min(spacings_[i], scale) +
                                  grading.slope * (places_[i] - point).norm());
    }
  };
  const Index next =
      std::ranges::lower_bound(places_, point.x(), {}, distance_of) - places_.begin();
  walk(next, 1);
  walk(next - 1, -1);
  return least;
}

}  // namespace ohmlens
