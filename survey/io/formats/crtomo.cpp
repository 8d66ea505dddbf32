#include <filesystem>
#include <format>
#include <ranges>

#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/spectra.h"

namespace ohmlens {
namespace {

constexpr int pair_base = 10'000;
constexpr int max_nodes = 100'000'000;

/// Of a name such as volt_08_1.0Hz.crt.
std::optional<double> frequency_in_name(const std::string& file) {
  const std::string name = lower_case(std::filesystem::path(file).filename().string());
  const std::string before = name.contains("hz") ? name.substr(0, name.rfind("hz")) : "";
  const std::optional<double> number =
      parse_number(before.substr(before.find_last_not_of("0123456789.") + 1));
  return number > 0 ? number : std::nullopt;
}

}  // namespace

Survey read_crtomo(TextTable table, const ReadOptions& /*options*/) {
  Survey survey;
  survey.format = "crtomo";
  survey.polarization_unit = "mrad";
  table.next_numbers();
  const int count = table.whole_number(0, max_readings, "the number of readings");
  const int count_line = table.line();
  table.next_numbers();
  const std::size_t width = std::max<std::size_t>(4, table.n_numbers());
  const std::optional<double> frequency = frequency_in_name(table.file());
  ElectrodeRegistry registry;
  table.read_rows(count, count_line, "readings", [&] {
    table.expect_numbers(width, "the first reading");
    const auto pair = [&](std::size_t field) {
      const int both = table.whole_number(field, pair_base * pair_base, "a pair of electrodes");
      return std::array{registry.labelled({0, both / pair_base}, table),
                        registry.labelled({0, both % pair_base}, table)};
    };
    const auto [a, b] = pair(0);
    const auto [m, n] = pair(1);
    Reading reading{.electrodes = {a, b, m, n},
                    .resistance = table.number(2),
                    .absolute_error = width == 6 ? table.number(4) : missing,
                    .polarization = table.number(3),
                    .polarization_error = width == 6 ? table.number(5) : missing};
    if (frequency) {
      attach_spectrum(reading, {{*frequency, reading.resistance, reading.polarization, missing,
                                 reading.polarization_error}});
    }
    add_reading(survey, reading, table);
  });
  if (table.n_numbers() == width) {
    table.fail(std::format("line {} announces {} readings, but more follow", count_line, count));
  }
  registry.hand_over(survey);
  note_columns(survey, 0, 2, "10000 A + B and 10000 M + N");
  note_column(survey, 2, Quantity::resistance, "ohm");
  note_column(survey, 3, Quantity::polarization, "mrad");
  if (width == 6) {
    note_column(survey, 4, Quantity::absolute_error, "ohm");
    note_column(survey, 5, Quantity::polarization_error, "mrad");
  }
  return survey;
}

std::vector<Position> crtomo_electrodes(TextTable elements, TextTable electrodes) {
  elements.next_numbers();
  const int count_line = elements.line();
  const int n_nodes = elements.whole_number(0, max_nodes, "the number of nodes");
  for (int kind = elements.whole_number(1, 100, "the number of element kinds"); kind >= 0; --kind) {
    elements.next_numbers();
  }
  // If row i starts with the number p, node i has the coordinates on row p.
  std::vector<std::pair<int, Position>> rows;
  elements.read_rows(n_nodes, count_line, "nodes", [&] {
    rows.emplace_back(elements.whole_number(0, n_nodes, "a node's number"),
                      Position(elements.coordinate(1), 0, elements.coordinate(2)));
  });
  std::vector<Position> positions;
  electrodes.next_numbers();
  for (int left = electrodes.whole_number(0, max_electrodes, "the number of electrodes"); left > 0;
       --left) {
    electrodes.next_numbers();
    const int node = electrodes.whole_number(0, n_nodes, "an electrode's node");
    if (node == 0 || rows[node - 1].first == 0) {
      electrodes.fail("the nodes count from 1");
    }
    positions.push_back(rows[rows[node - 1].first - 1].second);
  }
  return positions;
}

}  // namespace ohmlens
