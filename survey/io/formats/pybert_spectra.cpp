#include <cmath>
#include <format>
#include <ranges>

#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/spectra.h"

namespace ohmlens {
namespace {

std::vector<double> next_spectrum(TextTable& table, std::size_t width) {
  table.next_numbers();
  width = width > 0 ? width : std::max<std::size_t>(1, table.n_numbers());
  table.expect_numbers(width, "a spectrum for each reading of the .shm file");
  std::vector<double> values;
  values.reserve(width);
  for (std::size_t field = 0; field < width; ++field) {
    values.push_back(table.number(field));
  }
  return values;
}

}  // namespace

void add_pybert_spectra(Survey& survey, TextTable amplitudes, std::optional<TextTable> phases) {
  const std::vector<double> frequencies = next_spectrum(amplitudes, 0);
  const std::size_t width = frequencies.size();
  if (!std::ranges::all_of(frequencies, [](double frequency) { return frequency > 0; })) {
    amplitudes.fail("the first row must hold the frequencies, which are positive");
  }
  if (phases && next_spectrum(*phases, width) != frequencies) {
    phases->fail("these frequencies are not those of the .rhoa file");
  }
  for (Reading& reading : survey.readings) {
    if (!std::isnormal(reading.geometric_factor)) {
      reading.geometric_factor = flat_geometric_factor(reading.electrodes, survey.electrodes);
    }
    const std::vector<double> resistivities = next_spectrum(amplitudes, width);
    const std::vector<double> radians =
        phases ? next_spectrum(*phases, width) : std::vector(width, missing);
    std::vector<Dispersion::Harmonic> spectrum;
    for (const auto& [frequency, resistivity, phase] :
         std::views::zip(frequencies, resistivities, radians)) {
      spectrum.push_back({frequency, resistivity / reading.geometric_factor, 1000 * phase});
    }
    attach_spectrum(reading, std::move(spectrum));
    reading.line = amplitudes.line();
  }
  if (amplitudes.next_numbers()) {
    amplitudes.fail(
        std::format("the .shm file has {} readings, but more follow", survey.readings.size()));
  }
  survey.format = "pybert-spectra";
  survey.polarization_unit = "mrad";
  survey.columns.push_back({"the .rhoa file", "apparent resistivities at each frequency", "ohm m"});
  if (phases) {
    survey.columns.push_back({"the .phia file", "phases at each frequency", "rad"});
  }
}

}  // namespace ohmlens
