#include "ohmlens/base/text.h"

#include <boost/algorithm/string.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <ranges>

namespace ohmlens {

std::string number_text(double value) {
  const double size = std::abs(value);
  const bool is_plain = size == 0 || (size >= 1e-4 && size < 1e16);
  std::array<char, 32> digits{};
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), value,
                        is_plain ? std::chars_format::fixed : std::chars_format::scientific)
              .ptr};
}

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::string trimmed(std::string_view text) {
  return boost::trim_copy(std::string(text), std::locale::classic());
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  boost::split(words, lower_case(text), boost::is_any_of(" \t,;\""));
  std::erase(words, "");
  return words;
}

std::optional<std::size_t> place_among(const std::vector<std::string>& names,
                                       std::string_view name) {
  for (const bool is_by_number : {false, true}) {
    for (std::size_t place = 0; place < names.size(); ++place) {
      if (lower_case(name) ==
          (is_by_number ? std::to_string(place + 1) : lower_case(names[place]))) {
        return place;
      }
    }
  }
  return std::nullopt;
}

std::vector<std::string> between_semicolons(std::string_view text) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(text, ';')) {
    parts.push_back(trimmed(std::string_view(part)));
  }
  std::erase(parts, "");
  return parts;
}

}  // namespace ohmlens
