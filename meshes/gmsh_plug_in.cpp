#include <gmsh.h>

#include <clocale>
#include <cstdio>
#include <format>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <ranges>
#include <set>
#include <unordered_map>

#include "ohmlens/base/input_error.h"
#include "ohmlens/meshes/gmsh.h"
#include "ohmlens/meshes/simplices.h"

// Of the OpenMP that Gmsh uses; we are not compiled with it.
extern "C" int omp_get_max_threads();
extern "C" void omp_set_num_threads(int count);

namespace ohmlens {
namespace {

namespace model = gmsh::model;

/// Gmsh keeps one global model, and sets the process's locale and its caller's count of threads.
class GmshSession {
 public:
  GmshSession() {
    gmsh::initialize(0, nullptr, false);
    gmsh::option::setNumber("General.Terminal", 0);
    gmsh::option::setNumber("General.NumThreads", 1);  // so that meshes repeat
  }
  GmshSession(const GmshSession&) = delete;
  GmshSession& operator=(const GmshSession&) = delete;
  ~GmshSession() {
    gmsh::clear();
    gmsh::finalize();
    std::setlocale(LC_ALL, earlier_locale_.c_str());
    omp_set_num_threads(earlier_threads_);
  }

 private:
  static inline std::mutex one_at_a_time;

  std::scoped_lock<std::mutex> lock_{one_at_a_time};
  std::string earlier_locale_ = std::setlocale(LC_ALL, nullptr);
  int earlier_threads_ = omp_get_max_threads();
};

std::string last_gmsh_error() {
  std::string error;
  gmsh::logger::getLastError(error);
  return error;
}

struct GmshNodes {
  explicit GmshNodes(int dimension = -1, int entity = -1) {
    std::vector<double> parametric;
    model::mesh::getNodes(tags, coordinates, parametric, dimension, entity, false, false);
  }
  Position operator[](std::size_t i) const { return Position(&coordinates[3 * i]); }

  std::vector<std::size_t> tags;
  std::vector<double> coordinates;
};

std::pair<int, int> nodes_and_corners(int type) {
  std::string name;
  std::vector<double> local;
  int ignored = 0;
  std::pair counts(0, 0);
  model::mesh::getElementProperties(type, name, ignored, ignored, counts.first, local,
                                    counts.second);
  return counts;
}

using GroupOfElement = std::unordered_map<std::size_t, int>;

/// Format 2.2 tags each element, but Gmsh keeps only the tags of whole entities. Empty for 4.1.
GroupOfElement groups_of_elements(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string line;
  double version = 0;
  bool is_binary = false;
  stream >> line >> version >> is_binary;
  while (version < 3 && std::getline(stream, line) && !line.starts_with("$Elements")) {
  }
  std::size_t count = 0;
  std::getline(stream >> count, line);
  const auto next = [&] {
    int value = 0;
    is_binary ? stream.read(reinterpret_cast<char*>(&value), sizeof(value)) : stream >> value;
    return value;
  };
  GroupOfElement groups;
  // A text has the type and the count of tags in each row, and a binary file before each block.
  for (std::size_t done = 0; version < 3 && done < count && stream;) {
    const std::array head{next(), next(), next()};
    const int n_nodes = nodes_and_corners(head[is_binary ? 0 : 1]).first;
    for (int left = is_binary ? head[1] : 1; left > 0 && stream; --left, ++done) {
      int& group = groups[is_binary ? next() : head[0]];
      for (int field = 0; field < head[2] + n_nodes && stream; ++field) {
        const int value = next();
        group = field == 0 && head[2] > 0 ? value : group;
      }
    }
  }
  return groups;
}

/// The simplices of one dimension. Each is there once, with all its physical groups.
struct TaggedCells {
  Mesh mesh;
  std::vector<std::set<int>> groups;
};

/// In format 2.2 the groups are those of the elements, which are written once for each of them.
TaggedCells cells_of_model(int dimension, const GroupOfElement& group_of = {}) {
  TaggedCells cells{{dimension, dimension + 1}};
  Mesh& mesh = cells.mesh;
  const GmshNodes nodes;
  std::unordered_map<std::size_t, int> numbers;
  for (std::size_t i = 0; i < nodes.tags.size(); ++i) {
    numbers[nodes.tags[i]] = static_cast<int>(i);
    mesh.vertices.push_back(nodes[i]);
  }
  std::map<std::set<int>, std::pair<int, int>> simplices_of;  // an element's corners
  gmsh::vectorpair entities;
  model::getEntities(entities, dimension);
  for (const auto& [dim, entity] : entities) {
    std::vector<int> physical_tags;
    std::vector<int> types;
    std::vector<std::vector<std::size_t>> elements;
    std::vector<std::vector<std::size_t>> element_nodes;
    model::getPhysicalGroupsForEntity(dim, entity, physical_tags);
    model::mesh::getElements(types, elements, element_nodes, dim, entity);
    for (std::size_t kind = 0; kind < types.size(); ++kind) {
      const auto [n_nodes, n_corners] = nodes_and_corners(types[kind]);
      std::vector<int> corners(n_corners);
      for (std::size_t element = 0; element < elements[kind].size(); ++element) {
        for (int corner = 0; corner < n_corners; ++corner) {
          corners[corner] = numbers.at(element_nodes[kind][element * n_nodes + corner]);
        }
        const auto add = [&] {
          const int first = mesh.n_cells();
          dimension == 1 ? mesh.corners.append_range(corners) : append_simplices(mesh, corners);
          cells.groups.resize(mesh.n_cells(), std::set(std::from_range, physical_tags));
          return std::pair(first, mesh.n_cells());
        };
        if (group_of.empty()) {
          add();
          continue;
        }
        const auto [known, is_new] = simplices_of.try_emplace(std::set(std::from_range, corners));
        physical_tags.clear();
        known->second = is_new ? add() : known->second;
        for (int cell = known->second.first; cell < known->second.second; ++cell) {
          cells.groups[cell].insert(group_of.at(elements[kind][element]));
          cells.groups[cell].erase(0);
        }
      }
    }
  }
  mesh = submesh(mesh, first_numbers(mesh.n_cells()));
  return cells;
}

/// A cell in several groups is of the smallest, since a larger one only gathers others.
MeshFile with_regions(const TaggedCells& cells) {
  std::map<int, int> sizes;
  for (const int group : cells.groups | std::views::join) {
    ++sizes[group];
  }
  MeshFile file{cells.mesh};
  for (const std::set<int>& groups : cells.groups) {
    file.regions.push_back(
        groups.empty() ? 0 : std::ranges::min(groups, {}, [&](int group) { return sizes[group]; }));
  }
  return file;
}

std::vector<FaceGroup> face_groups_of_model(int dimension, const GroupOfElement& group_of) {
  const TaggedCells faces = cells_of_model(dimension, group_of);
  std::map<int, FaceGroup> by_tag;
  for (int face = 0; face < faces.mesh.n_cells(); ++face) {
    for (const int tag : faces.groups[face]) {
      std::vector<Position>& corners = by_tag[tag].faces.emplace_back();
      for (const int vertex : faces.mesh.cell(face)) {
        corners.push_back(faces.mesh.vertices[vertex]);
      }
    }
  }
  std::vector<FaceGroup> groups;
  for (auto& [tag, group] : by_tag) {
    model::getPhysicalName(dimension, tag, group.name);
    groups.push_back(std::move(group));
  }
  return groups;
}

/// Returns the top surface; the volume is number 1.
int add_box(const Eigen::AlignedBox3d& box) {
  namespace geo = model::geo;
  for (int corner = 0; corner < 8; ++corner) {
    const Position point = box.corner(static_cast<Eigen::AlignedBox3d::CornerType>(corner));
    geo::addPoint(point.x(), point.y(), corner < 4 ? point.z() : 0, 0, corner + 1);
  }
  std::map<std::pair<int, int>, int> lines;
  std::vector<int> surfaces;
  for (const auto& face : {std::array{1, 3, 4, 2},
                           {1, 2, 6, 5},
                           {2, 4, 8, 6},
                           {4, 3, 7, 8},
                           {3, 1, 5, 7},
                           {5, 6, 8, 7}}) {
    std::vector<int> loop;
    for (int side = 0; side < 4; ++side) {
      const std::pair ends(face[side], face[(side + 1) % 4]);
      const auto reverse = lines.find({ends.second, ends.first});
      loop.push_back(reverse != lines.end() ? -reverse->second
                                            : lines[ends] = geo::addLine(ends.first, ends.second));
    }
    surfaces.push_back(geo::addPlaneSurface({geo::addCurveLoop(loop)}));
  }
  geo::addVolume({geo::addSurfaceLoop(surfaces)}, 1);
  return surfaces.back();
}

/// Meshes a flat top, lifts it to the terrain, and only then fills the volume: no cell is
/// distorted.
void mesh_block(const GroundBlock& block) {
  const int top = add_box(block.box);
  const auto add_points = [](const std::vector<Position>& points, double z_factor) {
    std::vector<int> tags(points.size());
    std::ranges::transform(points, tags.begin(), [&](const Position& point) {
      return model::geo::addPoint(point.x(), point.y(), z_factor * point.z());
    });
    return tags;
  };
  const std::vector<int> on_surface = add_points(block.on_surface, 0);
  const std::vector<int> buried = add_points(block.buried, 1);
  model::geo::synchronize();
  model::mesh::embed(0, on_surface, 2, top);
  model::mesh::embed(0, buried, 3, 1);
  for (const char* option : {"Mesh.MeshSizeExtendFromBoundary", "Mesh.MeshSizeFromPoints"}) {
    gmsh::option::setNumber(option, 0);
  }
  gmsh::option::setNumber("Mesh.LcIntegrationPrecision", 1e-4);
  gmsh::option::setNumber("Mesh.Algorithm", 6);    // frontal
  gmsh::option::setNumber("Mesh.Algorithm3D", 1);  // Delaunay
  model::mesh::setSizeCallback([&](int dimension, int, double x, double y, double z) {
    const Position point(x, y, z);
    return block.edge_length(dimension < 3 && z == 0 ? Position(x, y, block.height_at(point))
                                                     : point);
  });
  model::mesh::generate(2);
  std::set<std::size_t> in_the_ground;
  for (const int point : buried) {
    in_the_ground.insert(GmshNodes(0, point).tags.at(0));
  }
  const GmshNodes nodes;
  for (std::size_t i = 0; i < nodes.tags.size(); ++i) {
    if (const Position point = nodes[i]; !in_the_ground.contains(nodes.tags[i])) {
      const double share =
          1 - point.z() / block.box.min().z();  // the sides stretch, the base stays
      model::mesh::setNode(nodes.tags[i],
                           {point.x(), point.y(), point.z() + share * block.height_at(point)}, {});
    }
  }
  model::mesh::generate(3);
}

Mesh fill_block(const GroundBlock& block) {
  const GmshSession session;
  try {
    mesh_block(block);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (...) {  // Gmsh throws strings and integers
    throw std::runtime_error("Gmsh could not mesh the ground: " + last_gmsh_error());
  }
  Mesh mesh = cells_of_model(3).mesh;
  if (mesh.n_cells() == 0) {
    throw std::runtime_error("Gmsh could not mesh the ground: " + last_gmsh_error());
  }
  orient(mesh);
  return mesh;
}

MeshFile read_file(const std::string& file) {
  // Gmsh would run any other text as a script, and with it a FILE.opt beside the mesh.
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(file.c_str(), "rb"), std::fclose);
  std::string opening(11, ' ');
  if (!stream || std::fread(opening.data(), 1, opening.size(), stream.get()) != opening.size() ||
      opening != "$MeshFormat") {
    throw InputError(file, stream ? "this is not a Gmsh mesh, which starts with $MeshFormat"
                                  : "cannot open the file");
  }
  const GmshSession session;
  MeshFile result;
  try {
    gmsh::merge(std::format("/proc/self/fd/{}", fileno(stream.get())));
    const GroupOfElement group_of = groups_of_elements(file);
    result = with_regions(cells_of_model(3, group_of));
    if (result.regions.empty()) {
      result = with_regions(cells_of_model(2, group_of));
    }
    result.face_groups = face_groups_of_model(result.mesh.dimension - 1, group_of);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (...) {
    throw InputError(file, "Gmsh cannot read the mesh: " + last_gmsh_error());
  }
  if (result.regions.empty()) {
    throw InputError(file, "the mesh has no surface or volume elements");
  }
  result.name = file;
  return result;
}

}  // namespace

extern "C" const GmshPlugIn ohmlens_plug_in{fill_block, read_file};

}  // namespace ohmlens
