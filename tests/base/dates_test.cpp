#include "ohmlens/base/dates.h"

#include <gmock/gmock.h>

#include <ranges>

namespace ohmlens {
namespace {

std::vector<std::string> dates_among(const std::vector<std::string>& texts) {
  const std::vector spelled(
      std::from_range,
      texts | std::views::transform([](const std::string& text) { return find_date(text); }));
  return {std::from_range, settled_dates(spelled) | std::views::transform(date_text)};
}

TEST(Dates, HaveManySpellings) {
  for (const char* text :
       {"MuldaA-2008-05-19.data", "line1_20080519.ohm", "19.5.2008", "19/05/2008", "5/19/2008",
        "2008_05_19", "19 May 2008", "19-MAY-2008", "May 19, 2008", "site.2008-05-19.csv"}) {
    EXPECT_THAT(dates_among({text}), testing::ElementsAre("2008-05-19")) << text;
  }
  for (const char* text :
       {"2008-05-19T14:30:00", "20080519_1430.dat", "5/19/2008 2:30:00 PM", "19.05.2008 14:30"}) {
    EXPECT_THAT(dates_among({text}), testing::ElementsAre("2008-05-19 14:30")) << text;
  }
}

TEST(Dates, AreNotMadeUp) {
  for (const char* text :
       {"line12.ohm", "17031501.csv", "2008-02-30", "0.20080519", "320080519", "may.ohm"}) {
    EXPECT_FALSE(find_date(text)) << text;
  }
}

TEST(Dates, OfASeriesSettleTheOrderOfDayAndMonth) {
  EXPECT_EQ(dates_among({"3/4/2017", "3/15/2017"})[0], "2017-03-04");
  EXPECT_EQ(dates_among({"9/4/2017", "2/5/2017"})[0], "2017-04-09");
  EXPECT_THAT(dates_among({"3/4/2017", "5/6/2017"}), testing::IsEmpty());
  EXPECT_THAT(dates_among({"2017-03-04", "later"}), testing::IsEmpty());
}

}  // namespace
}  // namespace ohmlens
