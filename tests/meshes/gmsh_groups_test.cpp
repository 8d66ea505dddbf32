#include <format>
#include <fstream>

#include "ohmlens/meshes/gmsh.h"
#include "support.h"

namespace ohmlens {
namespace {

/// A square of two triangles in format 2.2. Each element is its type, its physical tag and its
/// nodes, and all are of entity 0.
MeshFile square_with(const std::vector<std::vector<int>>& elements, bool is_binary) {
  std::string text = std::format("$MeshFormat\n2.2 {:d} 8\n", is_binary);
  const auto put = [&](auto... numbers) {
    ((text += is_binary ? std::string(reinterpret_cast<const char*>(&numbers), sizeof(numbers))
                        : std::format("{} ", numbers)),
     ...);
  };
  if (is_binary) {
    put(1);
    text += '\n';
  }
  text += "$EndMeshFormat\n$Nodes\n4\n";
  for (int node = 0; node < 4; ++node) {
    put(node + 1, node % 2 == 0 ? 0.0 : 1.0, node < 2 ? 0.0 : 1.0, 0.0);
    text += is_binary && node < 3 ? "" : "\n";
  }
  text += std::format("$EndNodes\n$Elements\n{}\n", elements.size());
  for (int number = 0; const std::vector<int>& element : elements) {
    is_binary ? put(element[0], 1, 2, ++number) : put(++number, element[0], 2);
    put(element[1], 0);
    std::for_each(element.begin() + 2, element.end(), put);
    text += is_binary && number < std::ssize(elements) ? "" : "\n";
  }
  const std::string file = testing::TempDir() + std::format("ohmlens-square-{}.msh", getpid());
  std::ofstream(file, std::ios::binary) << text << "$EndElements\n";
  MeshFile mesh = read_gmsh(file);
  std::filesystem::remove(file);
  return mesh;
}

TEST(GmshGroups, EachCellIsThereOnceInItsSmallestGroupAndEachFaceInAll) {
  for (const bool is_binary : {false, true}) {
    const MeshFile square = square_with({{1, 5, 1, 2},
                                         {1, 5, 2, 4},
                                         {1, 11, 1, 2},
                                         {2, 1, 1, 2, 3},
                                         {2, 1, 2, 4, 3},
                                         {2, 7, 2, 4, 3}},
                                        is_binary);
    EXPECT_THAT(square.regions, testing::ElementsAre(1, 7));
    ASSERT_EQ(square.face_groups.size(), 2U);
    EXPECT_EQ(square.face_groups[0].faces.size(), 2U);
    EXPECT_EQ(square.face_groups[1].faces.size(), 1U);
  }
}

}  // namespace
}  // namespace ohmlens
