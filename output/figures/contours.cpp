#include "ohmlens/output/figures/contours.h"

#include "ohmlens/base/plug_in.h"

namespace ohmlens {

Area loops_of(const std::vector<Position>& vertices, const std::vector<int>& segments) {
  std::vector<std::vector<int>> neighbours(vertices.size());
  for (std::size_t end = 0; end < segments.size(); ++end) {
    neighbours[segments[end]].push_back(segments[end ^ 1]);
  }
  Area loops;
  for (int vertex : segments) {
    if (neighbours[vertex].empty()) {
      continue;
    }
    std::vector<Pixel>& loop = loops.emplace_back(1, vertices[vertex].head<2>());
    while (!neighbours[vertex].empty()) {
      const int next = neighbours[vertex].back();
      neighbours[vertex].pop_back();
      neighbours[next].erase(std::ranges::find(neighbours[next], vertex));
      vertex = next;
      loop.emplace_back(vertices[vertex].head<2>());
    }
  }
  return loops;
}

Mesh level_set_on(const Raster& raster, const Vector& values, double level) {
  return plug_in<ContoursPlugIn>().level_set(raster, values, level);
}

}  // namespace ohmlens
