#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace ohmlens {

/// As the file gives it, without a time zone.
using Date = std::chrono::sys_seconds;

/// 2008-05-09, and any time as in 2008-05-09 14:30.
std::string date_text(Date date);

inline double in_days(Date date) {
  return std::chrono::duration<double, std::chrono::days::period>(date.time_since_epoch()).count();
}

/// The two readings of a date such as 3/4/2017. Most spellings give the same for both.
struct SpelledDate {
  std::optional<Date> day_first;
  std::optional<Date> month_first;

  explicit operator bool() const { return day_first || month_first; }
};

/// The first in the text, with a year of four digits. 20080509 counts only if `may_be_a_number`.
SpelledDate find_date(const std::string& text, bool may_be_a_number = true);

/// All in one order of day and month: the only one that is valid or, failing that, that makes them
/// rise. Empty if a date is missing, or the order is in doubt.
std::vector<Date> settled_dates(const std::vector<SpelledDate>& dates);

}  // namespace ohmlens
