#include "ohmlens/output/views/overlays.h"

#include <format>
#include <map>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"
#include "ohmlens/output/views/ground_probe.h"
#include "ohmlens/survey/geometry/height_field.h"
#include "ohmlens/survey/io/site_tables.h"

namespace ohmlens {
namespace {

constexpr Colour known_colour{0.84, 0.15, 0.1};

/// Where a point of the mesh shows in an upright section, and as z how far it lies beside it.
Position in_section(const Section& section, const Position& point) {
  const Position origin = section.in_mesh({0, 0});
  Eigen::Matrix3d axes;
  axes.leftCols<2>() << section.in_mesh({1, 0}) - origin, section.in_mesh({0, 1}) - origin;
  axes.col(2) = axes.col(0).cross(axes.col(1));
  return axes.transpose() * (point - origin);
}

/// None if the table is of another line.
SitePoints points_near(const SiteTable& table, const OpenedResult& result, bool is_log,
                       Remarks& remarks) {
  const Site& site = result.ground();
  const auto is_beside = [&](const SiteTable::Row& row) {
    const Position place = site.from_user({row.place.x(), row.place.y(), 0});
    return site.profile && is_well_beside(place, *site.profile);
  };
  if (std::ranges::all_of(table.rows, is_beside)) {
    remarks.warn(std::format(
        "{} lies well beside {}, and is not drawn there. It needs the survey's own coordinates.",
        table.name, result.name));
    return {};
  }
  SitePoints points = points_in(table, site, is_log);
  const Eigen::AlignedBox3d box = box_in_view(result.model, depth_seen(result.model, true));
  if (std::ranges::none_of(points.points,
                           [&](const Position& point) { return box.contains(point); }) &&
      is_log) {
    remarks.warn(
        std::format("{} lies outside {}, and is not drawn there. z is the height; name a column of "
                    "depths depth.",
                    table.name, result.name));
    return {};
  }
  return points;
}

void add_log(Section& section, const SitePoints& log, const std::string& name) {
  const double width = section.high.x() - section.low.x();
  std::map<long, std::map<double, std::pair<Pixel, double>, std::greater<>>> holes;
  for (const auto& [point, value] : std::views::zip(log.points, log.resistivities)) {
    const Position at = in_section(section, point);
    if (std::abs(at.z()) < 0.05 * width && at.x() >= section.low.x() &&
        at.x() <= section.high.x()) {
      holes[std::lround(200 * at.x() / width)][at.y()] = {at.head<2>(), value};
    }
  }
  for (const auto& samples : holes | std::views::values) {
    section.boreholes.push_back(
        {{std::from_range, samples | std::views::values | std::views::keys},
         {std::from_range, samples | std::views::values | std::views::values}});
  }
  if (!holes.empty()) {
    section.key.push_back(std::format("Column: the log {}.", name));
  }
}

void add_known_interface(Section& section, const SitePoints& known, const std::string& name,
                         int dimension) {
  std::vector<Position> points = known.points;
  if (dimension == 3) {
    const HeightField surface(points);
    points = points_along(section).second;
    for (Position& point : points) {
      point.z() = surface.covers(point, 0) ? surface.height_at(point) : missing;
    }
  } else {
    std::ranges::sort(points, {}, distance_of);
  }
  Section::Line& line =
      section.lines.emplace_back(Section::Line{.width = 2.2, .colour = known_colour});
  for (const Position& point : points) {
    line.points.emplace_back(in_section(section, point).head<2>());
  }
  section.key.push_back(std::format("Red line: {}.", name));
}

void add_interface(Section& section, const Model& model, const InterfaceRule& rule,
                   Remarks& remarks) {
  const auto [distances, points] = points_along(section);
  const std::vector picks = pick_interface(model, rule, points, std::nullopt);
  if (std::ranges::none_of(picks, &InterfacePick::is_seen)) {
    remarks.warn("The readings see no such interface in the section.");
    return;
  }
  const double largest_jump = 0.1 * (section.high.y() - section.low.y());
  for (const auto end :
       {&InterfacePick::shallowest, &InterfacePick::deepest, &InterfacePick::depth}) {
    const bool is_range = end != &InterfacePick::depth;
    Section::Line line{.is_dashed = is_range, .width = is_range ? 1.1 : 1.8};
    for (const auto& [distance, point, pick] : std::views::zip(distances, points, picks)) {
      const Pixel at(distance,
                     pick.is_seen
                         ? in_section(section, at_depth(model.site.value(), point, pick.*end)).y()
                         : missing);
      if (!line.points.empty() && std::abs(at.y() - line.points.back().y()) > largest_jump) {
        line.points.emplace_back(missing, missing);
      }
      line.points.push_back(at);
    }
    section.lines.push_back(std::move(line));
  }
  constexpr std::array kinds{"", "change", "rise", "fall"};
  section.key.push_back(
      std::format("Line: {}{}.",
                  rule.kind == InterfaceRule::Kind::value
                      ? std::format("{:g} Ω m", rule.resistivity)
                      : std::format("the steepest {}", kinds.at(std::to_underlying(rule.kind))),
                  model.fields.contains("lower") ? "; dashed: its range" : ""));
}

Cuts cuts_of(const OpenedResult& result, const ViewOptions& options) {
  const bool is_volume = result.model.mesh.dimension == 3 && result.model.site;
  if (options.cuts.size() % 4 != 0 || (!options.cuts.empty() && !is_volume)) {
    throw InputError("a cut goes through a volume, and takes X1,Y1,X2,Y2");
  }
  Cuts cuts{options.depth, options.slices};
  for (const auto ends : options.cuts | std::views::chunk(4)) {
    const Site& site = result.model.site.value();
    cuts.uprights.push_back(
        {site.from_user({ends[0], ends[1], 0}), site.from_user({ends[2], ends[3], 0})});
    if (cuts.uprights.back()[0] == cuts.uprights.back()[1]) {
      throw InputError("the two ends of a cut must differ");
    }
  }
  return cuts;
}

}  // namespace

std::pair<Vector, std::vector<Position>> points_along(const Section& section) {
  const Vector distances = Vector::LinSpaced(300, section.low.x(), section.high.x());
  return {distances, {std::from_range, distances | std::views::transform([&](double distance) {
                                         return section.in_mesh({distance, 0});
                                       })}};
}

Sections sections_in_view(const OpenedResult& result, const ViewOptions& options,
                          Remarks& remarks) {
  const Model& model = result.model;
  Cuts cuts = cuts_of(result, options);
  const auto tables_in = [&](const std::vector<std::string>& files, bool are_logs) {
    std::vector<std::pair<SitePoints, std::string>> tables;
    tables.reserve(files.size());
    for (const std::string& file : files) {
      tables.emplace_back(points_near(read_site_table(file, are_logs), result, are_logs, remarks),
                          std::filesystem::path(file).filename());
    }
    std::erase_if(tables, [](const auto& table) { return table.first.points.empty(); });
    return tables;
  };
  const std::vector logs = tables_in(options.logs, true);
  const std::vector known = tables_in(options.known_interfaces, false);
  if (!logs.empty() && !options.depth) {
    cuts.depth = depth_in_view(model);
    for (const SitePoints& log : logs | std::views::keys) {
      cuts.depth = std::max(
          cuts.depth.value(),
          1.05 * std::ranges::max(log.points | std::views::transform(result.ground().depth_of)));
    }
  }
  Sections sections = sections_of(model, cuts);
  const std::size_t comma = options.ends.find(',');
  if (!options.ends.empty() && comma == std::string::npos) {
    throw InputError("ends takes two labels with a comma between them");
  }
  for (Section& section : sections | std::views::join | std::views::filter(&Section::is_upright)) {
    for (const auto& [log, name] : logs) {
      add_log(section, log, name);
    }
    for (const auto& [points, name] : known) {
      add_known_interface(section, points, name, model.mesh.dimension);
    }
    if (options.interface) {
      result.ground();
      add_interface(section, model, options.interface_rule(), remarks);
    }
    if (!options.ends.empty()) {
      section.ends = {trimmed(options.ends.substr(0, comma)),
                      trimmed(options.ends.substr(comma + 1))};
    }
  }
  return sections;
}

}  // namespace ohmlens
