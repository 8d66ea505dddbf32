#include "ohmlens/base/options.h"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/spelling.h"
#include "ohmlens/base/text.h"
#include "ohmlens/base/text_file.h"

namespace ohmlens {
namespace {

namespace fs = std::filesystem;

std::optional<double> number_within(const std::string& text, double least, double most) {
  const std::optional<double> value = parse_number(text);
  return value >= least && value <= most ? value : std::nullopt;
}

std::vector<double> numbers_in(const std::string& text) {
  std::vector<double> numbers;
  for (const std::string& word : words_of(text)) {
    numbers.push_back(parse_number(word).value_or(NAN));
  }
  return numbers;
}

std::vector<std::string> choices_in(const std::string& names) {
  return names | std::views::split('|') | std::ranges::to<std::vector<std::string>>();
}

std::string range_text(double least, double most) {
  return "number from " + number_text(least) + " to " + number_text(most);
}

// In a parameter file these would start a comment, separate files, join or end lines, or be lost.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> escapes{
    {{"#", "%23"},
     {",", "%2C"},
     {"\"", "%22"},
     {"\\", "%5C"},
     {"\t", "%09"},
     {"\n", "%0A"},
     {"\r", "%0D"},
     {"\u00A0", "%C2%A0"},
     {"%", "%25"}}};

std::string escaped(std::string path) {
  boost::replace_all(path, "%", "%25");
  for (const auto& [mark, code] : escapes | std::views::take(escapes.size() - 1)) {
    boost::replace_all(path, mark, code);
  }
  return path == trimmed(path) ? path : '"' + path + '"';
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::string resolved(const fs::path& folder, const std::string& text) {
  std::string path = trimmed(text);
  if (path.size() > 1 && path.front() == '"' && path.back() == '"') {
    path = path.substr(1, path.size() - 2);
  }
  if (!is_there(folder / path)) {
    for (const auto& [mark, code] : escapes) {
      boost::replace_all(path, code, mark);
    }
  }
  return path.empty() ? "" : (folder / path).string();
}

void assign_or_refuse(const Option& option, const std::string& value) {
  if (!option.assign(value)) {
    throw InputError(option.key + " cannot be \"" + value + "\"; allowed: " + option.allowed);
  }
}

}  // namespace

std::string name_among(const std::string& names, int index) { return choices_in(names).at(index); }

void OptionList::number(Text key, double& value, double least, double most, Text meaning) {
  options_.push_back({key, meaning, "a " + range_text(least, most),
                      [&value] { return number_text(value); },
                      [=, &value](Text text) {
                        const std::optional<double> number = number_within(text, least, most);
                        value = number.value_or(value);
                        return number.has_value();
                      }});
}

void OptionList::add_whole(Text key, const std::function<std::string()>& get,
                           const std::function<void(int)>& set, std::pair<int, int> range,
                           Text meaning) {
  const auto [least, most] = range;
  options_.push_back({key, meaning, "a whole " + range_text(least, most), get, [=](Text text) {
                        const std::optional<double> number = number_within(text, least, most);
                        const bool is_whole = number && *number == std::floor(*number);
                        if (is_whole) {
                          set(static_cast<int>(*number));
                        }
                        return is_whole;
                      }});
}

void OptionList::number(Text key, std::optional<double>& value, double least, double most,
                        Text word, Text meaning) {
  options_.push_back({key, meaning, word + ", or a " + range_text(least, most),
                      [word, &value] { return value ? number_text(*value) : word; },
                      [=, &value](Text text) {
                        const std::optional<double> number = number_within(text, least, most);
                        const bool is_allowed = number || text == word;
                        value = is_allowed ? number : value;
                        return is_allowed;
                      }});
}

void OptionList::numbers(Text key, NumberList& values, Text meaning) {
  const auto assign = [&values](Text text) {
    const std::vector<double> numbers = numbers_in(text);
    const bool are_finite = std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); });
    if (are_finite) {
      values.assign(numbers.begin(), numbers.end());
      values.spelling = text;
    }
    return are_finite;
  };
  options_.push_back({key, meaning, "numbers between commas",
                      [&values] {
                        return numbers_in(values.spelling) == values ? values.spelling
                                                                     : joined(values, ", ");
                      },
                      assign});
}

void OptionList::flag(Text key, bool& value, Text meaning) {
  add_choice(
      key, [&value] { return value ? 0 : 1; }, [&value](int index) { value = index == 0; },
      "true|false", meaning);
}

void OptionList::text(Text key, std::string& value, Text meaning) {
  options_.push_back({key, meaning, "", [&value] { return value; },
                      [&value](Text text) {
                        value = text;
                        return true;
                      }});
}

void OptionList::path(Text key, std::string& value, Text meaning) {
  options_.push_back({key, meaning, "", [&value] { return escaped(value); },
                      [folder = folder_, &value](Text text) {
                        value = resolved(folder, text);
                        return true;
                      },
                      [&value] { return std::span(&value, 1); }});
}

void OptionList::paths(Text key, std::vector<std::string>& values, Text meaning) {
  const auto assign = [folder = folder_, &values](Text text) {
    std::vector<std::string> names{text};
    if (!is_there(folder / boost::trim_copy_if(text, boost::is_any_of("\"")))) {
      boost::split(names, text, boost::is_any_of(","));
    }
    std::erase(names, "");
    values = names | std::views::transform(std::bind_front(resolved, folder)) |
             std::ranges::to<std::vector>();
    return true;
  };
  options_.push_back({key, meaning, "",
                      [&values] { return joined(values | std::views::transform(escaped), ", "); },
                      assign, [&values] { return std::span(values); }});
}

void OptionList::add_choice(Text key, const std::function<int()>& get,
                            const std::function<void(int)>& set, Text names, Text meaning) {
  const std::vector<std::string> choices = choices_in(names);
  options_.push_back({key, meaning, joined(choices, ", "), [=] { return choices.at(get()); },
                      [=](Text text) {
                        const auto found = std::ranges::find(choices, text);
                        if (found != choices.end()) {
                          set(static_cast<int>(found - choices.begin()));
                        }
                        return found != choices.end();
                      }});
}

bool OptionList::has(Text key) const { return std::ranges::contains(options_, key, &Option::key); }

void OptionList::set(Text key, Text value) const {
  const auto found = std::ranges::find(options_, key, &Option::key);
  if (found == options_.end()) {
    const auto keys =
        options_ | std::views::transform(&Option::key) | std::ranges::to<std::vector>();
    throw InputError("unknown parameter \"" + key + "\"; did you mean \"" +
                     nearest_name(key, keys) + "\"?");
  }
  assign_or_refuse(*found, value);
}

void OptionList::check() const {
  for (const Option& option : options_) {
    if (!option.allowed.empty()) {
      assign_or_refuse(option, option.text());
    }
  }
}

}  // namespace ohmlens
