#include "ohmlens/forward/sensitivity/split_response.h"

#include <algorithm>
#include <map>

namespace ohmlens {
namespace {

ProtocolPart part_of(const Protocol& whole, std::vector<int> readings) {
  std::array<std::map<int, int>, 2> columns;
  const auto column = [&](int side, int of_whole) {
    return columns[side]
        .try_emplace(of_whole, static_cast<int>(columns[side].size()))
        .first->second;
  };
  ProtocolPart part;
  for (const int i : readings) {
    part.protocol.readings.push_back(
        {column(0, whole.readings[i].source), column(1, whole.readings[i].measurement)});
  }
  const auto selected = [&](const SparseMatrix& patterns, int side) -> SparseMatrix {
    std::vector<int> kept(columns[side].size());
    for (const auto& [of_whole, of_part] : columns[side]) {
      kept[of_part] = of_whole;
    }
    return patterns * selection(patterns.cols(), kept);
  };
  part.protocol.currents = selected(whole.currents, 0);
  part.protocol.measurements = selected(whole.measurements, 1);
  part.readings = std::move(readings);
  return part;
}

class SplitResponse : public Response {
 public:
  SplitResponse(std::shared_ptr<const std::vector<ProtocolPart>> parts, ResponseMaker make,
                bool keeps_parts)
      : parts_(std::move(parts)), make_(std::move(make)) {
    for (const ProtocolPart& part : *parts_) {
      n_readings_ += std::ssize(part.readings);
      kept_.push_back(keeps_parts ? make_(part.protocol) : nullptr);
    }
    if (keeps_parts) {
      make_ = nullptr;  // and with it the factorizations that it may hold
    }
    readings_ = gathered([](Response& response) { return response.readings(); });
  }

  const Vector& readings() const override { return readings_; }
  Vector jacobian_times(const Vector& v) override {
    return gathered([&](Response& response) { return response.jacobian_times(v); });
  }
  Vector transpose_times(const Vector& w) override {
    return summed(
        [&](Response& response, const auto& rows) { return response.transpose_times(w(rows)); });
  }
  Matrix jacobian_times_columns(const Matrix& v) override {
    return gathered([&](Response& response) { return response.jacobian_times_columns(v); });
  }
  Matrix transpose_times_columns(const Matrix& w) override {
    return summed([&](Response& response, const auto& rows) {
      return response.transpose_times_columns(w(rows, Eigen::all));
    });
  }
  Vector normal_times(const Vector& weights, const Vector& v) override {
    return summed([&](Response& response, const auto& rows) {
      return response.normal_times(weights(rows), v);
    });
  }
  Vector hessian_times(const Vector& pulls, const Vector& weights, const Vector& v) override {
    return summed([&](Response& response, const auto& rows) {
      return response.hessian_times(pulls(rows), weights(rows), v);
    });
  }
  Vector normal_diagonal(const Vector& weights) override {
    return summed([&](Response& response, const auto& rows) {
      return response.normal_diagonal(weights(rows));
    });
  }

 private:
  template <class Visit>
  void for_each_part(const Visit& visit) {
    for (std::size_t i = 0; i < parts_->size(); ++i) {
      const ProtocolPart& part = (*parts_)[i];
      visit(kept_[i] ? *kept_[i] : *make_(part.protocol), part.readings);
    }
  }

  template <class Values>
  Matrix gathered(const Values& values_of) {
    Matrix values;
    for_each_part([&](Response& response, const auto& rows) {
      const Matrix own = values_of(response);
      values.resize(n_readings_, own.cols());
      values(rows, Eigen::all) = own;
    });
    return values;
  }

  template <class Term>
  Matrix summed(const Term& term_of) {
    Matrix sum;
    for_each_part([&](Response& response, const auto& rows) {
      Matrix term = term_of(response, rows);
      if (sum.size() > 0) {
        term += sum;
      }
      sum = std::move(term);
    });
    return sum;
  }

  std::shared_ptr<const std::vector<ProtocolPart>> parts_;
  ResponseMaker make_;
  std::vector<std::unique_ptr<Response>> kept_;
  Index n_readings_ = 0;
  Vector readings_;
};

/// Cuts a list of readings into the longest runs for which `items_of` gives at most `limit` items.
template <class Items>
std::vector<ProtocolPart> split_runs(const Protocol& protocol, const std::vector<int>& order,
                                     Index n_items, Index limit, const Items& items_of) {
  std::vector<ProtocolPart> parts;
  std::vector<int> run;
  std::vector<bool> is_in(n_items);
  Index count = 0;
  for (const int reading : order) {
    const std::vector<int> items = items_of(reading);
    if (!run.empty() &&
        count + std::ranges::count_if(items, [&](int item) { return !is_in[item]; }) > limit) {
      parts.push_back(part_of(protocol, std::exchange(run, {})));
      is_in.assign(n_items, false);
      count = 0;
    }
    run.push_back(reading);
    for (const int item : items) {
      count += is_in[item] ? 0 : 1;
      is_in[item] = true;
    }
  }
  parts.push_back(part_of(protocol, run));
  return parts;
}

}  // namespace

std::vector<ProtocolPart> split_by_electrodes(const Protocol& protocol,
                                              const Discretization& discretization,
                                              Index max_fields) {
  const auto electrodes_of = [&](int reading) {
    std::vector<int> electrodes;
    const auto [source, measurement] = protocol.readings[reading];
    for (const auto& [patterns, column] :
         {std::pair(&protocol.currents, source), std::pair(&protocol.measurements, measurement)}) {
      for (SparseMatrix::InnerIterator entry(*patterns, column); entry; ++entry) {
        electrodes.push_back(entry.index());
      }
    }
    return electrodes;
  };
  const Interface& interface = discretization.interface;
  Vector unknown_of = Vector::Zero(discretization.electrodes.cols());
  for (Index electrode = 0; electrode < unknown_of.size(); ++electrode) {
    if (const SparseMatrix::InnerIterator load(discretization.electrodes, electrode); load) {
      unknown_of[electrode] = interface.number_of(load.index());
    }
  }
  unknown_of = interface.ranks.summed(std::move(unknown_of));
  // Two orders compete: that of the electrodes' numbers, which follows cables, and that of their
  // unknowns, which nested dissection has grouped in space.
  std::vector<ProtocolPart> best;
  for (const bool by_unknown : {false, true}) {
    std::vector<std::pair<int, int>> keys;  // the first and last electrode, in that order
    for (int reading = 0; reading < std::ssize(protocol.readings); ++reading) {
      std::vector<int> places = electrodes_of(reading);
      for (int& place : places) {
        place = by_unknown ? static_cast<int>(unknown_of[place]) : place;
      }
      std::ranges::sort(places);
      keys.emplace_back(places.empty() ? 0 : places.front(), places.empty() ? 0 : places.back());
    }
    std::vector<int> order = first_numbers(keys.size());
    std::ranges::stable_sort(order, {}, [&](int reading) { return keys[reading]; });
    auto parts = split_runs(protocol, order, protocol.currents.rows(), max_fields, electrodes_of);
    if (best.empty() || parts.size() < best.size()) {
      best = std::move(parts);
    }
  }
  return best;
}

std::vector<ProtocolPart> split_by_sources(const Protocol& protocol, Index max_sources) {
  std::vector<int> order = first_numbers(protocol.readings.size());
  const auto source_of = [&](int reading) { return protocol.readings[reading].source; };
  std::ranges::stable_sort(order, {}, source_of);
  return split_runs(protocol, order, protocol.currents.cols(), max_sources,
                    [&](int reading) { return std::vector{source_of(reading)}; });
}

std::unique_ptr<Response> split_response(std::shared_ptr<const std::vector<ProtocolPart>> parts,
                                         ResponseMaker make, bool keeps_parts) {
  return std::make_unique<SplitResponse>(std::move(parts), std::move(make), keeps_parts);
}

}  // namespace ohmlens
