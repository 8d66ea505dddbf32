#include <ranges>

#include "bindings.h"
#include "ohmlens/output/figures/model_figure.h"

namespace ohmlens::python {
namespace {

nb::dict fields_of_model(nb::handle self) {
  const auto& model = nb::cast<const Model&>(self);
  nb::dict fields;
  fields["resistivity"] = array_of(model.resistivity());
  fields["conductivity"] = view(self, model.conductivity);
  fields["coverage"] = view(self, model.coverage);
  for (const auto& [name, values] : model.fields) {
    fields[str_of(name)] = view(self, values);
  }
  return fields;
}

nb::dict geometry_of_model(nb::handle self) {
  const auto& model = nb::cast<const Model&>(self);
  const Mesh& mesh = model.mesh;
  nb::dict arrays;
  arrays["dimension"] = mesh.dimension;
  arrays["centres"] = points_of(mesh.n_cells(), [&](int cell) { return model.centre(cell); });
  arrays["sizes"] = array_of<Vector>(Vector::NullaryExpr(
      mesh.n_cells(), [&](Index cell) { return mesh.size(static_cast<int>(cell)); }));
  arrays["points"] = points_of(std::ssize(mesh.vertices),
                               [&](int vertex) { return model.to_user(mesh.vertices[vertex]); });
  arrays["cells"] = view(
      self, mesh.corners.data(),
      {static_cast<std::size_t>(mesh.n_cells()), static_cast<std::size_t>(mesh.corners_per_cell)});
  return arrays;
}

/// Each outline repeats its last corner up to the length of the longest.
nb::dict drawing_of(const Section& section, const Model& model) {
  const Index count = std::ssize(section.cells);
  Index n_corners = 1;
  for (const std::vector<Pixel>& outline : section.outlines) {
    n_corners = std::max(n_corners, std::ssize(outline));
  }
  RowMatrix corners(count, 2 * n_corners);
  for (const auto& [row, outline] : std::views::enumerate(section.outlines)) {
    for (Index corner = 0; corner < n_corners; ++corner) {
      corners.row(row).segment<2>(2 * corner) = outline[std::min(corner, std::ssize(outline) - 1)];
    }
  }
  const auto pair_of = [](const Pixel& point) { return std::pair(point.x(), point.y()); };
  nb::dict drawing;
  drawing["cells"] = section.cells;
  drawing["outlines"] = array_of(std::move(corners));
  drawing["opacities"] = array_of<Vector>(
      Vector::NullaryExpr(count, [&](Index row) { return opacity_of(model, section.cells[row]); }));
  drawing["electrodes"] =
      std::vector(std::from_range, section.electrodes | std::views::transform(pair_of));
  drawing["corners"] = std::pair(pair_of(section.low), pair_of(section.high));
  drawing["labels"] = list_of({section.horizontal_label, section.vertical_label, section.caption});
  return drawing;
}

/// The upright one first.
nb::list drawings_of(const Model& model) {
  std::vector<std::vector<Section>> rows = sections_of(model);
  if (model.site) {
    std::ranges::reverse(rows);
  }
  nb::list drawings;
  for (const Section& section : rows | std::views::join) {
    drawings.append(drawing_of(section, model));
  }
  return drawings;
}

}  // namespace

void bind_models(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def("fields", fields_of_model)
      .def("geometry", geometry_of_model)
      .def("sections", drawings_of);
  module.def("colour_range", [](const Numbers& values, bool is_logarithmic, bool diverges) {
    const ColourScale scale = diverges         ? ColourScale::about_one
                              : is_logarithmic ? ColourScale::logarithmic
                                               : ColourScale::linear;
    return ColourBar({values.begin(), values.end()}, scale, "").range();
  });
}

}  // namespace ohmlens::python
