#include "ohmlens/output/files/tables.h"

#include <charconv>
#include <cmath>
#include <format>
#include <numeric>

#include "ohmlens/base/parallel.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/quality/findings.h"

namespace ohmlens {
namespace {

/// Ends each value with a comma.
void append(std::string& text, std::initializer_list<double> values, int digits = 9) {
  for (const double value : values) {
    std::array<char, 32> buffer{};  // several times faster than std::format
    text.append(buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(),
                                             std::isnan(value) ? missing : value,
                                             std::chars_format::general, digits)
                                   .ptr);
    text += ',';
  }
}

void append(std::string& text, const Quadrupole& electrodes) {
  const auto [a, b, m, n] = electrodes;
  std::format_to(std::back_inserter(text), "{},{},{},{},", a + 1, b + 1, m + 1, n + 1);
}

double prediction(const Observations& data, const Vector& predicted, Index i) {
  return data.flaws[i] == Flaw::not_measurable ? missing : predicted[i];
}

}  // namespace

std::string predicted_csv(const Prediction& rows) {
  const auto& [survey, data, predicted] = rows;
  constexpr Index rows_per_part = 4096;
  std::vector<std::string> parts(predicted.size() / rows_per_part + 1);
  parallel_ranges(predicted.size(), rows_per_part, [&](Index begin, Index end) {
    std::string text;
    for (Index i = begin; i < end; ++i) {
      append(text, survey->readings[i].electrodes);
      append(text, {data.values[i], prediction(data, predicted, i), data.errors[i]});
      text += data.used(i) ? "1\n" : "0\n";
    }
    parts[begin / rows_per_part] = std::move(text);
  });
  return std::accumulate(parts.begin(), parts.end(),
                         std::string("a,b,m,n,observed,predicted,error,used\n"));
}

std::string set_aside_csv(const Prediction& rows) {
  const auto& [survey, data, predicted] = rows;
  std::string text = "reading,file,line,a,b,m,n,reason\n";
  for (Index i = 0; i < data.values.size(); ++i) {
    if (const Reading& reading = survey->readings[i]; !data.used(i)) {
      text += std::format("{},{},{},", i + 1, reading.part + 1, reading.line);
      append(text, reading.electrodes);
      text += std::format("{}\n", name_of(data.flaws[i]));
    }
  }
  return text;
}

std::string apparent_csv(const Result& result) {
  const auto& [survey, data, predicted] = static_cast<const Prediction&>(result);
  const Vector& factors = result.geometric_factors;
  std::string text = "a,b,m,n,factor,observed,predicted\n";
  for (Index i = 0; i < predicted.size(); ++i) {
    append(text, survey->readings[i].electrodes);
    append(text, {factors[i], factors[i] * data.values[i], factors[i] * predicted[i]});
    text.back() = '\n';
  }
  return text;
}

std::string segmentation_csv(const Eigen::MatrixXi& classes) {
  std::string text;
  for (const auto& row : classes.rowwise()) {
    for (const int pixel : row) {
      text += {static_cast<char>('0' + pixel), ','};
    }
    text.back() = '\n';
  }
  return text;
}

std::string model_csv(const Model& model) {
  const auto fields = model.listed_fields();
  std::string text = "x,y,z,size,resistivity,coverage";
  for (const auto& [name, values] : fields) {
    text += "," + name;
  }
  text += '\n';
  for (int cell = 0; cell < model.mesh.n_cells(); ++cell) {
    const Position centre = model.centre(cell);
    append(text, {centre.x(), centre.y(), centre.z()}, 12);  // map coordinates need them
    append(text, {model.mesh.size(cell), 1 / model.conductivity[cell], model.coverage[cell]});
    for (const auto& [name, values] : fields) {
      append(text, {values[cell]});
    }
    text.back() = '\n';
  }
  return text;
}

std::string layers_csv(const FewLayers& few) {
  std::string text = "top,bottom,resistivity,lower,upper,bottom_lower,bottom_upper\n";
  const Index last = few.best.depths.size();
  for (Index layer = 0; layer <= last; ++layer) {
    const auto bottom_of = [&](const Layers& layers) {
      return layer < last ? layers.depths[layer] : missing;
    };
    append(text,
           {layer > 0 ? few.best.depths[layer - 1] : 0, bottom_of(few.best),
            1 / few.best.conductivities[layer], 1 / few.highest.conductivities[layer],
            1 / few.lowest.conductivities[layer], bottom_of(few.lowest), bottom_of(few.highest)});
    text.back() = '\n';
  }
  return text;
}

std::string weights_csv(const Training& training) {
  const Index k = training.n_outputs;
  std::string text =
      k == 1 ? "index,weight\n" : "index,weight_" + joined(training.classes, ",weight_") + "\n";
  for (Index j = 0; j < training.weights.size(); ++j) {
    text += j % k == 0 ? std::to_string(j / k + 1) + "," : "";
    text += number_text(training.weights[j] + 0.0);
    text += j % k == k - 1 ? '\n' : ',';
  }
  return text;
}

}  // namespace ohmlens
