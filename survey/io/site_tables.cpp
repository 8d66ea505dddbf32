#include "ohmlens/survey/io/site_tables.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/survey/io/formats/named_table.h"
#include "ohmlens/survey/io/formats/number_arrays.h"
#include "ohmlens/survey/io/formats/side_tables.h"
#include "ohmlens/survey/io/formats/workbook.h"

namespace ohmlens {
namespace {

using TableRow = SiteTable::Row;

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
    table.fail(std::format("must have the columns x z{0} or x y z{0}, or a header",
                           with_resistivities ? " resistivity" : ""));
  }
  std::vector<TableRow> rows;
  for (const auto& row : table.values.rowwise()) {
    rows.push_back(
        {{row[0], n_axes == 3 ? row[1] : missing, row[n_axes - 1]}, missing, row[row.size() - 1]});
  }
  return rows;
}

}  // namespace

SiteTable read_site_table(const std::string& file, bool with_resistivities) {
  const std::string text = read_table_text(file);
  std::optional<NamedTable> named = NamedTable::find(TextTable(file, text), is_header_of_places);
  return {file, named ? named_rows(std::move(*named), with_resistivities)
                      : plain_rows(parse_number_rows(file, text), with_resistivities)};
}

std::vector<Position> read_tank_points(const std::string& file) {
  const PointTable table = parse_point_table(file, read_table_text(file));
  std::vector<Position> points;
  for (const Position& point : table.positions) {
    points.push_back(table.has(1) ? Position(point.x(), point.y(), table.has(2) ? point.z() : 0)
                                  : Position(point.x(), point.z(), 0));
    if (!points.back().allFinite()) {
      throw InputError(file, std::format("point {} lacks a coordinate", points.size()));
    }
  }
  if (!table.labels.empty()) {
    std::vector<int> order = first_numbers(points.size());
    std::ranges::stable_sort(order, {}, [&](int row) { return table.labels[row]; });
    std::ranges::transform(order, points.begin(), [rows = points](int row) { return rows[row]; });
  }
  return points;
}

}  // namespace ohmlens
