#include "ohmlens/survey/site_tables.h"

#include <cmath>

#include "ohmlens/survey/formats/named_table.h"
#include "ohmlens/survey/formats/number_arrays.h"

namespace ohmlens {
namespace {

struct TableRow {
  Position place;  // y and z may be missing
  double depth;
  double resistivity;
};

bool is_header_of_places(const Columns& columns) {
  using enum Quantity;
  return (columns.has(x) || columns.has(tape)) &&
         (columns.has(y) || columns.has(z) || columns.has(depth));
}

std::vector<TableRow> named_rows(NamedTable table, bool with_resistivities) {
  using enum Quantity;
  Columns& columns = table.columns;
  for (const char* name : {"rho", "res", "r"}) {
    if (!columns.has(apparent_resistivity)) {
      columns.define(name, apparent_resistivity);
    }
  }
  columns.keep(
      columns.size(), [](Quantity kind) { return kind <= tape || kind == apparent_resistivity; },
      table.rows);
  if (with_resistivities && !columns.has(apparent_resistivity)) {
    table.rows.fail("the table needs a column named resistivity, in ohm m");
  }
  const bool has_heights = columns.has(z) || columns.has(depth);
  std::vector<TableRow> rows;
  while (table.next_row()) {
    const auto cell = [&](Quantity kind) { return columns.read(kind, table.rows); };
    rows.push_back({{cell(columns.has(x) ? x : tape), has_heights ? cell(y) : missing,
                     cell(has_heights ? z : y)},
                    cell(depth),
                    cell(apparent_resistivity)});
  }
  return rows;
}

std::vector<TableRow> plain_rows(const NumberArray& table, bool with_resistivities) {
  const Index n_axes = table.values.cols() - (with_resistivities ? 1 : 0);
  if (n_axes != 2 && n_axes != 3) {
    table.fail(fmt::format("must have the columns x z{0} or x y z{0}, or a header",
                           with_resistivities ? " resistivity" : ""));
  }
  std::vector<TableRow> rows;
  for (const auto& row : table.values.rowwise()) {
    rows.push_back(
        {{row[0], n_axes == 3 ? row[1] : missing, row[n_axes - 1]}, missing, row[row.size() - 1]});
  }
  return rows;
}

/// In 2D, z is how far the point lies beside the model.
Position in_meshes(const TableRow& row, const Site& site) {
  Position user = row.place;
  user.z() = std::isnan(user.z()) ? site.origin.z() : user.z();
  Position point = site.from_user(user);
  if (std::isnan(user.y())) {
    point = site.profile ? Position(user.x() - site.shown_offset(), user.z() - site.origin.z(), 0)
                         : site.from_user({user.x(), user.z(), site.origin.z()});
  }
  if (std::isnan(row.place.z())) {
    point[site.dimension() - 1] += site.depth_of(point) - row.depth;
  }
  return point;
}

}  // namespace

SitePoints read_site_points(const std::string& file, const Site& site, bool with_resistivities) {
  const std::string text = read_text(file);
  std::optional<NamedTable> named = NamedTable::find(TextTable(file, text), is_header_of_places);
  SitePoints result;
  Index number = 0;
  Index n_beside = 0;
  for (const TableRow& row : named
                                 ? named_rows(std::move(*named), with_resistivities)
                                 : plain_rows(parse_number_rows(file, text), with_resistivities)) {
    ++number;
    if (with_resistivities && (std::isnan(row.resistivity) || row.resistivity <= -999)) {
      continue;  // the mark of no data
    }
    const bool has_height =
        std::isnan(row.place.z()) ? row.depth >= 0 && site.depth_of : !(row.depth > 0);
    if (!std::isfinite(row.place.x()) || (site.dimension() == 3 && !std::isfinite(row.place.y())) ||
        !has_height ||
        (with_resistivities && !(row.resistivity > 1e-9 && row.resistivity < 1e12))) {
      throw InputError(
          file, fmt::format("point {} needs {}, either a height z or a positive depth{}", number,
                            site.dimension() == 3 ? "x, y" : "x",
                            with_resistivities ? ", and a positive resistivity" : ""));
    }
    Position point = in_meshes(row, site);
    if (site.profile &&
        std::abs(point.z()) > std::max(2 * site.profile->spacing, 0.05 * site.profile->length())) {
      ++n_beside;
      continue;
    }
    point.z() = site.dimension() == 2 ? 0 : point.z();
    result.points.push_back(point);
    result.resistivities.push_back(row.resistivity);
  }
  if (result.points.empty()) {
    throw InputError(file, n_beside > 0 ? "all its points lie well beside the line"
                                        : "the table holds no points");
  }
  if (n_beside > 0) {
    result.notes.push_back(
        fmt::format("{} points of {} lie well beside the line, and are left out.", n_beside, file));
  }
  return result;
}

}  // namespace ohmlens
