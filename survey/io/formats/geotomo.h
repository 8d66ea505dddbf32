#pragma once

#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/io/read_options.h"

// What the files of Res2DInv and Res3DInv share.

namespace ohmlens {

inline constexpr int general_array = 11;

/// Moves to the next number of the header, which stands alone on its row, and returns it.
double header_number(TextTable& table, std::string_view what);
int header_flag(TextTable& table, int largest, std::string_view what);

/// The values that follow the positions in each row.
class ValueColumns {
 public:
  /// Reads the sub-type and the kind of value, which follow the code of a general array.
  void read_general_header(TextTable& table);
  /// Reads the optional blocks on IP and errors, and leaves the table on the first reading. The IP
  /// flag is 0, 1, or 11 for several windows.
  void read_blocks(TextTable& table, int ip_flag, Survey& survey);
  /// All of a reading but its electrodes, which take the first fields.
  Reading read(TextTable& table, std::size_t n_first);
  /// After the last reading. Programs differ on whether the error or the IP value comes first.
  /// `title` is the file's.
  void finish(Survey& survey, std::string_view title, const ReadOptions& options) const;

 private:
  enum class Errors { none, in_units_of_data, fractions };

  void read_windows(TextTable& table);
  void adopt_error(Reading& reading, double error) const;
  void put_errors_first(Survey& survey) const;
  bool are_errors_first(Survey& survey, std::string_view title, const ReadOptions& options) const;

  bool are_resistances_ = false;
  bool has_polarization_ = false;
  double polarization_scale_ = 1;
  double delay_ = 0;
  std::vector<double> widths_;  // of the windows, in s
  Errors errors_ = Errors::none;
  std::vector<double> third_values_;  // as they are in the file
};

/// Of the files that ohmlens writes. Up to 0.1.0 it lacked the order, and the IP value came first.
inline constexpr std::string_view own_title = "Converted by ohmlens";
inline constexpr std::string_view own_order = ", each value before its error";

/// The first row of the text.
std::string_view title_of(TextTable table);

/// A, B, M, N from 4 electrodes, A, M, N from 3 and A, M from 2. The second coordinate of each is
/// that of `second_axis`.
Quadrupole listed_electrodes(TextTable& table, std::size_t first_field, int count, int second_axis,
                             ElectrodeRegistry& registry);

/// The 2, 3 or 4 at the front of a general array's row.
int n_listed_electrodes(TextTable& table);

/// Reads the announced rows, and fails if more of them follow.
void read_announced_rows(TextTable& table, int count, int announcement,
                         const std::function<void()>& visit);

}  // namespace ohmlens
