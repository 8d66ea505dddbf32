#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <format>
#include <span>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/io/cable_direction.h"
#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/spectra.h"

namespace ohmlens {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t header_bytes = 1029;
constexpr std::array<std::size_t, 4> record_bytes{248, 280, 296, 304};  // by a record's level
constexpr std::size_t n_windows = 20;

/// The offsets in a record.
enum Field : std::size_t {
  level_at = 2,
  delay_at = 8,
  positions_at = 16,  // x of A, B, M and N, then y, then z
  voltage_at = 68,
  current_at = 72,
  chargeability_at = 80,
  scatter_at = 84,
  widths_at = 88,
  windows_at = 168,
  name_at = 252,
  name_end = 264
};

template <class Number>
Number stored(std::string_view record, std::size_t offset) {
  Number number{};
  std::memcpy(&number, record.data() + offset, sizeof(number));
  return number;
}

Reading reading_in(std::string_view record, ElectrodeRegistry& registry, const TextTable& place) {
  const auto value = [&](std::size_t offset, std::size_t index = 0) -> double {
    return stored<float>(record, offset + sizeof(float) * index);
  };
  const auto electrode = [&](std::size_t role) {
    Position position;
    for (std::size_t axis = 0; axis < 3; ++axis) {  // 0.1 was typed, and not 0.100000001
      const auto typed = stored<float>(record, positions_at + sizeof(float) * (4 * axis + role));
      position[static_cast<Index>(axis)] = parse_number(std::format("{}", typed)).value_or(missing);
    }
    return registry.at(position, place);
  };
  Reading reading{.electrodes = {electrode(0), electrode(1), electrode(2), electrode(3)},
                  .resistance = value(voltage_at) / value(current_at),
                  .current = 1e-3 * value(current_at),
                  .scatter = 0.01 * value(scatter_at),
                  .polarization = value(chargeability_at)};
  Decay decay(1e-3 * value(delay_at));
  for (std::size_t window = 0; window < n_windows; ++window) {
    decay.add(1e-3 * value(widths_at, window), value(windows_at, window));
  }
  decay.attach_to(reading);
  return reading;
}

/// A download may hold several runs, on one line or on others. `starts` are their first readings.
void settle_runs(Survey& survey, std::vector<Index> starts, const std::string& chosen) {
  constexpr std::size_t max_runs = 100;
  const std::size_t count = starts.size();
  starts.push_back(std::ssize(survey.readings));
  const auto run = [&](std::size_t place) {
    return std::span(survey.readings).subspan(starts[place], starts[place + 1] - starts[place]);
  };
  if (!chosen.empty() || count > max_runs) {
    const std::optional place = place_among(std::vector<std::string>(count), chosen);
    if (chosen.empty() || !place) {
      throw InputError(survey.file, std::format("set Data/Site to a run from 1 to {}", count));
    }
    survey.readings = std::vector(std::from_range, run(*place));
    return;
  }
  for (std::size_t place = 1; place < count; ++place) {
    const bool is_other = contradict(survey, run(0), run(place));
    std::ranges::for_each(run(place), [&](Reading& reading) { reading.valid = !is_other; });
    survey.warnings.push_back(std::format(
        "Run {} of the file starts at record {}, and is {}. Data/Site = {} takes it alone.",
        place + 1, starts[place] + 1,
        is_other ? "set aside, since it contradicts the first" : "taken as part of the same survey",
        place + 1));
  }
}

}  // namespace

bool is_syscal_binary(std::string_view opening) {
  return opening.size() >= header_bytes && opening.starts_with(std::string_view("\2\0\0\x80", 4));
}

Survey read_syscal_binary(const std::string& file, std::string_view bytes,
                          const ReadOptions& options) {
  Survey survey{.format = "syscal-binary", .follows_tape = true, .polarization_unit = "mV/V"};
  ElectrodeRegistry registry;
  const TextTable place(file, "");
  std::string_view sequence;
  std::vector<Index> starts;
  bytes.remove_prefix(std::min(header_bytes, bytes.size()));
  for (int number = 1; !bytes.empty(); ++number) {
    const std::size_t level =
        bytes.size() < record_bytes[0] ? 0 : stored<std::uint16_t>(bytes, level_at);
    if (level >= record_bytes.size() || bytes.size() < record_bytes.at(level)) {
      throw InputError(file, std::format("record {} of this Syscal file is cut short or of an "
                                         "unknown kind; export the file as text with Prosys",
                                         number));
    }
    const std::string_view record = bytes.substr(0, record_bytes.at(level));
    bytes.remove_prefix(record.size());
    add_reading(survey, reading_in(record, registry, place), place);
    survey.readings.back().line = number;
    std::string_view name = level > 0 ? record.substr(name_at, name_end - name_at) : "";
    name = name.substr(0, name.find('\0'));
    if (std::exchange(sequence, name) != name || number == 1) {
      starts.push_back(number - 1);
    }
  }
  registry.hand_over(survey);
  settle_runs(survey, starts, options.site);
  survey.columns = {{"Spa", "positions of A, B, M, N", "m"},
                    {"Vp", meaning_of(Quantity::voltage), "mV"},
                    {"In", meaning_of(Quantity::current), "mA"},
                    {"M", meaning_of(Quantity::polarization), "mV/V"},
                    {"Dev", meaning_of(Quantity::scatter), "%"}};
  return survey;
}

}  // namespace ohmlens
