#include <cmath>
#include <format>
#include <map>

#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/io/formats/readers.h"

namespace ohmlens {
namespace {

constexpr int largest_id = 1'000'000'000;

class Urf {
 public:
  explicit Urf(TextTable table) : table_(std::move(table)) {
    survey_.format = "agi-urf";
    survey_.numbers_electrodes = true;
  }

  Survey read() {
    void (Urf::*read_row)() = nullptr;
    while (table_.next_fields()) {
      const std::string row = lower_case(trimmed(table_.text()));
      if (row.starts_with(':')) {
        read_row = row.starts_with(":geometry")       ? &Urf::read_electrode
                   : row.starts_with(":measurements") ? &Urf::read_reading
                                                      : nullptr;
      } else if (row.starts_with("unit")) {
        const std::string name =
            plain_unit(words_of(row.substr(row.find_first_of(":= ") + 1) + " m")[0]);
        unit_ = scale_of(Quantity::x, name);
        if (std::isnan(unit_)) {
          table_.fail(std::format("the unit {:?} is unknown", name));
        }
      } else if (read_row != nullptr && !row.starts_with(';')) {
        (this->*read_row)();
      }
    }
    drop_remote_poles();
    note_columns(survey_, 0, 4, "electrodes A, B, M, N");
    note_column(survey_, 4, Quantity::resistance, "ohm");
    note_column(survey_, 5, Quantity::current, "mA");
    note_column(survey_, 6, Quantity::scatter, "%");
    return std::move(survey_);
  }

 private:
  void read_electrode() {
    table_.expect_numbers(table_.n_numbers() == 3 ? 3 : 4, "an electrode");
    const int id = table_.whole_number(0, largest_id, "an electrode's number");
    if (!indices_.emplace(id, survey_.electrodes.size()).second ||
        survey_.electrodes.size() >= max_electrodes) {
      table_.fail(std::format("electrode {} is listed twice, or passes the limit of {}", id,
                              max_electrodes));
    }
    const bool has_y = table_.n_numbers() > 3;
    const Position& place = survey_.electrodes.emplace_back(
        table_.number(1), has_y ? table_.number(2) : 0, table_.number(has_y ? 3 : 2));
    if (place.hasNaN()) {
      table_.fail("the position of an electrode is missing or not a number");
    }
  }

  void read_reading() {
    const auto electrode = [&](std::size_t field) {
      const int id = table_.whole_number(field, largest_id, "an electrode's number");
      const auto found = indices_.find(id);
      if (found == indices_.end() && id != 0) {
        table_.fail(std::format("electrode {} is not listed under :Geometry", id));
      }
      return found == indices_.end() ? remote : found->second;
    };
    const auto value = [&](std::size_t field) {
      const double number = field < table_.n_numbers() ? table_.number(field) : 0;
      return number == 0 ? missing : number;
    };
    add_reading(survey_,
                {.electrodes = {electrode(0), electrode(1), electrode(2), electrode(3)},
                 .resistance = table_.number(4),
                 .current = 1e-3 * value(5),
                 .scatter = 0.01 * value(6)},
                table_);
  }

  /// They keep their numbers, and lie at the origin.
  void drop_remote_poles() {
    const std::vector<bool> are_placeholders = placeholder_poles(survey_.electrodes);
    std::vector new_index = first_numbers(survey_.electrodes.size());
    for (int& index : new_index) {
      Position& place = survey_.electrodes[index];
      const bool is_remote =
          are_placeholders[index] || place.cwiseAbs().maxCoeff() >= max_coordinate;
      place = is_remote ? Position(Position::Zero()) : Position(unit_ * place);
      index = is_remote ? remote : index;
    }
    survey_.renumber(new_index);
  }

  TextTable table_;
  Survey survey_;
  std::map<int, int> indices_;
  double unit_ = 1;
};

}  // namespace

Survey read_urf(TextTable table, const ReadOptions& /*options*/) {
  return Urf(std::move(table)).read();
}

}  // namespace ohmlens
