#pragma once

#include "ohmlens/survey/io/formats/columns.h"

namespace ohmlens {

/// A table under a header that names its columns, with whatever delimiter the header has.
class NamedTable {
 public:
  using HeaderTest = std::function<bool(const Columns&)>;

  /// Seeks the first row that `is_header` accepts, above the first two rows of numbers. A row of
  /// units may follow it. `names` may rename its columns, or stand in for it.
  static std::optional<NamedTable> find(TextTable table, const HeaderTest& is_header,
                                        const ColumnNames& names = ColumnNames());

  /// Moves to the next row of data, past titles, sums and repeats of the header. Fails on a row
  /// whose cells do not line up with the header.
  bool next_row();
  /// How many rows of text, or repeats of the header, it has passed.
  int n_breaks() const { return n_skipped_ + n_repeats_; }
  /// Says which rows were passed over, if any.
  std::vector<std::string> notes() const;

  TextTable rows;
  Columns columns;
  bool ends_at_rule = false;  // a row of dashes, after which comes something else

 private:
  NamedTable(TextTable table, char delimiter, const std::vector<std::string>& headings);
  static NamedTable without_header(TextTable table, std::vector<std::string> headings);
  void join_words();
  void check_width();

  char delimiter_;
  std::string header_;
  std::size_t first_width_ = 0;
  HeaderTest is_header_;
  int n_repeats_ = 0;
  int n_skipped_ = 0;
  int first_skipped_ = 0;
};

}  // namespace ohmlens
