#include "ohmlens/survey/io/recording_file.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/plug_in.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/io/formats/mat_file.h"
#include "ohmlens/survey/io/formats/workbook.h"
#include "ohmlens/survey/tanks/patterns.h"

namespace ohmlens {
namespace {

struct TableRole {
  const char* key;                       // in the section Patterns
  std::vector<std::string> usual_names;  // in lower case
};

const TableRole currents_role{"Currents", {"inj", "injref", "currentpattern", "currents"}};
const TableRole measurements_role{"Measurements", {"mpat", "measpattern", "measurements"}};
const TableRole voltages_role{"Voltages", {"uel", "uelref", "voltages"}};

/// A text file is one array, whatever its name.
NumberArray array_in(const std::string& file, const std::string& name, const TableRole& role,
                     bool may_be_the_only_one) {
  if (!is_mat_file(file)) {
    return parse_number_rows(file, read_table_text(file));
  }
  const std::vector<std::string> names = plug_in<MatioPlugIn>().variables_in(file);
  if (names.empty()) {
    throw InputError(file, "it holds no numeric array; save the fields of a struct as variables");
  }
  std::vector<std::string> matches;
  std::ranges::copy_if(names, std::back_inserter(matches), [&](const std::string& variable) {
    return name == "auto" ? std::ranges::contains(role.usual_names, lower_case(variable)) ||
                                (may_be_the_only_one && names.size() == 1)
                          : variable == name;
  });
  if (matches.size() != 1) {
    throw InputError(
        file,
        std::format("{}; set Patterns/{} to {}one of its arrays: {}",
                    name == "auto" ? "cannot tell which array holds the " + lower_case(role.key)
                                   : "it has no array " + name,
                    role.key, &role == &voltages_role ? "" : "a pattern such as adjacent, or to ",
                    joined(names, ", ")));
  }
  return plug_in<MatioPlugIn>().read_variable(file, matches[0]);
}

bool is_balanced(const Matrix& patterns) {
  // Of the sum of a pattern's sizes; files round their entries.
  constexpr double max_imbalance = 0.01;
  return (patterns.colwise().sum().array().abs() <=
          max_imbalance * patterns.cwiseAbs().colwise().sum().array())
      .all();
}

/// Electrodes x patterns.
Matrix oriented(const NumberArray& array, int n_electrodes) {
  const Matrix& values = array.values;
  if (!values.allFinite()) {
    array.fail("holds patterns, so no entry may be missing");
  }
  if (n_electrodes > 0 && std::min(values.rows(), values.cols()) == 1 &&
      values.size() % n_electrodes == 0) {
    return values.reshaped(n_electrodes, values.size() / n_electrodes);
  }
  const bool may_be_rows = n_electrodes == 0 || values.rows() == n_electrodes;
  const bool may_be_columns = n_electrodes == 0 || values.cols() == n_electrodes;
  if (!may_be_rows && !may_be_columns) {
    array.fail(std::format("has no row or column for each of the {} electrodes", n_electrodes));
  }
  if (!may_be_rows || (may_be_columns && !is_balanced(values) && is_balanced(values.transpose()))) {
    return values.transpose();
  }
  if (values.rows() > max_tank_electrodes || values.cols() == 1) {
    array.fail(
        std::format("needs a row for each electrode, of which there may be {}; for one long "
                    "column, set Tank/Electrodes",
                    max_tank_electrodes));
  }
  return values;
}

Matrix patterns_of(const PatternSource& source, const TableRole& role, const std::string& data_file,
                   int n_electrodes, int n_rings) {
  const bool is_given = source.given.size() > 0;
  if (auto patterns = named_patterns(
          source.name, n_electrodes > 0 ? n_electrodes : max_tank_electrodes, n_rings)) {
    if (n_electrodes == 0) {
      throw InputError(std::format("the pattern \"{}\" needs Tank/Electrodes", source.name));
    }
    return *patterns;
  }
  if (!is_given && source.file.empty() && !is_mat_file(data_file)) {
    throw InputError(std::format(
        "set Patterns/{0} to adjacent, opposite, skip N, trigonometric or electrodes, or name a "
        "matrix in Patterns/{0} file",
        role.key));
  }
  const bool has_own_file = !source.file.empty();
  const NumberArray array =
      is_given ? NumberArray{"", lower_case(role.key), source.given}
               : array_in(has_own_file ? source.file : data_file, source.name, role, has_own_file);
  Matrix patterns = oriented(array, n_electrodes);
  if (&role == &currents_role && !is_balanced(patterns)) {
    array.fail("has a pattern whose currents do not add up to zero");
  }
  if (patterns.cwiseAbs().colwise().maxCoeff().minCoeff() == 0) {
    array.fail("has a pattern of zeros");
  }
  return patterns;
}

/// A closed body has no potential of its own, so a pattern that does not add up to zero is taken
/// against the mean.
SparseMatrix less_mean(const Matrix& patterns) {
  constexpr double rounding = 1e-14;  // of the largest entry; less is a zero
  return Matrix(patterns.rowwise() - patterns.colwise().mean())
      .sparseView(patterns.cwiseAbs().maxCoeff(), rounding);
}

void list_readings(Recording& recording, bool rotates) {
  Protocol& protocol = recording.protocol;
  const auto count = static_cast<int>(protocol.measurements.cols());
  if (protocol.currents.cols() * count > max_readings) {
    throw InputError(recording.file,
                     std::format("the patterns pass the limit of {} readings", max_readings));
  }
  const Matrix shared =
      main_entries(protocol.measurements).transpose() * main_entries(protocol.currents);
  for (int source = 0; source < protocol.currents.cols(); ++source) {
    Index first = 0;
    if (rotates) {
      Vector(protocol.currents.col(source)).maxCoeff(&first);
    }
    for (int place = 0; place < count; ++place) {
      const auto measurement = static_cast<int>((first + place) % count);
      protocol.readings.push_back({source, measurement});
      recording.is_driven.push_back(shared(measurement, source) > 0 ||
                                    protocol.currents.col(source).nonZeros() > 2);
    }
  }
}

void drop_driven_readings(Recording& recording) {
  std::vector<Protocol::Pair> kept;
  for (std::size_t i = 0; i < recording.is_driven.size(); ++i) {
    if (!recording.is_driven[i]) {
      kept.push_back(recording.protocol.readings[i]);
    }
  }
  recording.is_driven.assign(kept.size(), false);
  recording.protocol.readings = std::move(kept);
  recording.notes.emplace_back("By their number, the voltages leave out the driven electrodes.");
}

/// Readings x frames, from columns or else rows that are each one of `n_parts` of a frame; empty if
/// the shape differs.
Matrix as_frames(const Matrix& values, Index count, Index n_parts) {
  if (count > 0 && values.rows() * n_parts == count && values.cols() % n_parts == 0) {
    return values.reshaped(count, values.size() / count);
  }
  if (count > 0 && values.cols() * n_parts == count && values.rows() % n_parts == 0) {
    return Matrix(values.transpose()).reshaped(count, values.size() / count);
  }
  return {};
}

void arrange_frames(const NumberArray& array, Recording& recording) {
  const Index count = std::ssize(recording.protocol.readings);
  const Index n_undriven = std::ranges::count(recording.is_driven, false);
  const Index n_sources = recording.protocol.currents.cols();
  const Matrix& values = array.values;
  if (values.cols() == 1 && values.rows() == count + 1 && values(0, 0) > 0) {
    recording.frames = values.bottomRows(count);
    if (values(0, 0) == count) {
      return;
    }
    recording.amplitudes *= values(0, 0);
    recording.notes.push_back(std::format(
        "The first value, {:g}, is taken as the amplitude of the currents.", values(0, 0)));
    return;
  }
  for (const Index n_parts : {array.has_pages ? n_sources : 1, n_sources}) {
    for (const Index size : {count, n_undriven}) {
      if (recording.frames = as_frames(values, size, n_parts); recording.frames.size() > 0) {
        if (size < count) {
          drop_driven_readings(recording);
        }
        return;
      }
    }
  }
  array.fail(std::format(
      "does not fit {} patterns with {} measurements each: a frame has {} values{}", n_sources,
      count / n_sources, count,
      n_undriven > 0 ? std::format(", or {} without the driven electrodes", n_undriven) : ""));
}

void add_frames(Recording& recording, const NumberArray& voltages, double unit) {
  arrange_frames(voltages, recording);
  if (voltages.was_complex) {
    recording.notes.emplace_back("The voltages are complex; their real part is used.");
  }
  for (Index i = 0; i < recording.frames.rows(); ++i) {
    recording.frames.row(i) *= unit / recording.amplitudes[recording.protocol.readings[i].source];
  }
}

}  // namespace

Recording load_recording(const std::string& file, const RecordingOptions& options) {
  if (options.n_electrodes > 0 &&
      (options.n_electrodes % options.n_rings != 0 || options.n_electrodes < 3 * options.n_rings ||
       options.n_electrodes > max_tank_electrodes)) {
    throw InputError(std::format(
        "a tank takes equal rings of at least 3 electrodes, and {} in all; {} do not make {} such",
        max_tank_electrodes, options.n_electrodes, options.n_rings));
  }
  Recording recording{file, is_mat_file(file) ? "mat" : "matrix"};
  const Matrix currents =
      patterns_of(options.currents, currents_role, file, options.n_electrodes, options.n_rings);
  const Vector peaks = currents.cwiseAbs().colwise().maxCoeff();
  recording.amplitudes = options.current_unit * peaks;
  recording.protocol.currents = less_mean(currents * peaks.cwiseInverse().asDiagonal());
  const Matrix measurements = patterns_of(options.measurements, measurements_role, file,
                                          static_cast<int>(currents.rows()), options.n_rings);
  recording.protocol.measurements = less_mean(measurements);
  recording.sums = measurements.colwise().sum();
  list_readings(recording, options.rotates);
  if (!file.empty()) {
    add_frames(recording, array_in(file, options.voltages, voltages_role, true),
               options.voltage_unit);
  }
  return recording;
}

Recording recording_of(const Matrix& voltages, const RecordingOptions& options) {
  Recording recording = load_recording("", options);
  add_frames(recording, {"", "the array of voltages", voltages}, options.voltage_unit);
  return recording;
}

}  // namespace ohmlens
