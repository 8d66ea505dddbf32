#include "ohmlens/base/dates.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <regex>

#include "ohmlens/base/text.h"

namespace ohmlens {
namespace {

constexpr std::string_view month_names = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec";

/// A spelling, and the groups of its year, month and day.
struct DatePattern {
  std::regex pattern;
  std::array<int, 3> groups;
  bool may_swap = false;
  bool is_a_number = false;
};

std::vector<DatePattern> date_patterns() {
  // Hours, minutes, seconds and am or pm, in the groups 4 to 7.
  const std::string time =
      R"((?:[t_ ,-]{0,2}(\d\d|\d(?=:))[:_h-]?(\d\d)(?:[:_-]?(\d\d))?(?: ?([ap])m)?)?(?!\d))";
  const std::string year = R"(((?:19|20)\d\d))";
  const std::string number = R"((\d\d?))";
  const std::string name = std::format(R"(({})[a-z]{{0,6}})", month_names);
  const auto spelled = [&](const std::string& date) {
    return std::regex(R"((?:^|[^\d.]|\D\.))" + date + time);
  };
  return {{spelled(year + "[-_./]" + number + "[-_./]" + number), {1, 2, 3}},
          {spelled(number + R"(\.)" + number + R"(\.)" + year), {3, 2, 1}},
          {spelled(number + "[-_/]" + number + "[-_/]" + year), {3, 2, 1}, true},
          {spelled(number + "[-_. ]{0,2}" + name + "[-_. ]{0,2}" + year), {3, 2, 1}},
          {spelled(name + "[-_. ]{0,2}" + number + "[-_, ]{1,2}" + year), {3, 1, 2}},
          {spelled(year + R"((\d\d)(\d\d))"), {1, 2, 3}, false, true}};
}

std::optional<Date> date_in(const std::smatch& match, int year, int month, int day) {
  using namespace std::chrono;
  const auto number = [&](int group) -> unsigned {
    const std::size_t place = month_names.find(match.str(group));
    return !match[group].matched        ? 0
           : place != std::string::npos ? place / 4 + 1
                                        : std::stoul(match.str(group));
  };
  const year_month_day date{std::chrono::year(static_cast<int>(number(year))),
                            std::chrono::month(number(month)), std::chrono::day(number(day))};
  const unsigned hour = match[7].matched ? number(4) % 12 + (match[7] == "p" ? 12 : 0) : number(4);
  const bool has_time = hour < 24 && number(5) < 60 && number(6) < 60;
  const seconds time = hours(hour) + minutes(number(5)) + seconds(number(6));
  return date.ok() ? std::optional(sys_days(date) + (has_time ? time : 0s)) : std::nullopt;
}

}  // namespace

std::string date_text(Date date) {
  using namespace std::chrono;
  return date == floor<days>(date) ? std::format("{:%F}", date) : std::format("{:%F %R}", date);
}

SpelledDate find_date(const std::string& text, bool may_be_a_number) {
  static const std::vector<DatePattern> patterns = date_patterns();
  const std::string lower = lower_case(text);
  for (const auto& [pattern, groups, may_swap, is_a_number] : patterns) {
    const auto [year, month, day] = groups;
    for (std::sregex_iterator match(lower.begin(), lower.end(), pattern), end;
         match != end && (may_be_a_number || !is_a_number); ++match) {
      const std::optional<Date> date = date_in(*match, year, month, day);
      if (const SpelledDate found{date, may_swap ? date_in(*match, year, day, month) : date}) {
        return found;
      }
    }
  }
  return {};
}

std::vector<Date> settled_dates(const std::vector<SpelledDate>& dates) {
  std::vector<std::vector<Date>> readings;
  for (const auto order : {&SpelledDate::day_first, &SpelledDate::month_first}) {
    if (std::ranges::all_of(dates, [&](const auto& date) { return (date.*order).has_value(); })) {
      readings.emplace_back(std::from_range, dates | std::views::transform([&](const auto& date) {
                                               return (date.*order).value();
                                             }));
    }
  }
  if (readings.size() == 2 && readings[0] != readings[1]) {
    std::erase_if(readings, [](const auto& list) { return !std::ranges::is_sorted(list); });
  }
  return readings.empty() || readings.front() != readings.back() ? std::vector<Date>()
                                                                 : readings[0];
}

}  // namespace ohmlens
