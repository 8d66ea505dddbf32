#include "ohmlens/app/true_model.h"

#include <boost/algorithm/string/trim.hpp>

#include <sstream>

#include "ohmlens/app/expression.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text_file.h"

namespace ohmlens {
namespace {

Ground parse_layers(const std::string& text) {
  const auto refuse = [&](const std::string& cause) {
    return InputError(
        fmt::format(R"(Model/Layers cannot be "{}": {}, as in "100:4, 10")", text, cause));
  };
  const auto positive = [&](const std::string& field) {
    const double value = parse_number(boost::trim_copy(field)).value_or(missing);
    if (!(value >= 1e-9 && value <= 1e12)) {
      throw refuse("resistivities and thicknesses are positive numbers");
    }
    return value;
  };
  Ground ground;
  double depth = 0;
  std::istringstream layers(text);
  for (std::string layer; std::getline(layers, layer, ',');) {
    const std::size_t colon = layer.find(':');
    if (layers.eof() != (colon == std::string::npos)) {
      throw refuse("every layer but the last has a thickness");
    }
    ground.layer_conductivities.push_back(1 / positive(layer.substr(0, colon)));
    if (!layers.eof()) {
      ground.interface_depths.push_back(depth += positive(layer.substr(colon + 1)));
    }
  }
  if (ground.layer_conductivities.size() == ground.interface_depths.size()) {
    throw refuse("the last layer has no thickness");
  }
  return ground;
}

}  // namespace

Ground true_ground(const Settings& settings, int time_step) {
  if (settings.layers.empty() == settings.conductivity.empty()) {
    throw InputError(
        "set either Model/Layers or Model/Conductivity, as in --set 'Model/Layers=100:4, 10'");
  }
  Ground ground;
  if (settings.layers.empty()) {
    ground.conductivity =
        positive_expression(settings.conductivity, "Model/Conductivity", time_step);
  } else {
    ground = parse_layers(settings.layers);
  }
  for (const auto& [place, resistivity] : valued_conditions(settings.bodies, "Model/Bodies")) {
    ground.bodies.emplace_back(condition(place, "Model/Bodies", time_step), 1 / resistivity);
  }
  return ground;
}

}  // namespace ohmlens
