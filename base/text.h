#pragma once

#include <format>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ohmlens {

/// The shortest text that gives the number again, with an exponent only below 1e-4 and from 1e16
/// on. std::format alone would write a map coordinate as 5e+05.
std::string number_text(double value);

/// Of ASCII letters, whatever the locale.
std::string lower_case(std::string_view text);

std::string trimmed(std::string_view text);

/// Trimmed, and without the empty ones.
std::vector<std::string> between_semicolons(std::string_view text);

/// The lower-case words of a setting, between blanks, commas or semicolons.
std::vector<std::string> words_of(std::string_view text);

/// Of the name, in any case, or else of the number that counts the names from 1.
std::optional<std::size_t> place_among(const std::vector<std::string>& names,
                                       std::string_view name);

template <class Range>
std::string joined(Range&& items, std::string_view separator) {
  std::string text;
  for (std::string_view before; const auto& item : items) {
    text += std::exchange(before, separator);
    if constexpr (std::is_floating_point_v<std::remove_cvref_t<decltype(item)>>) {
      text += number_text(item);
    } else {
      text += std::format("{}", item);
    }
  }
  return text;
}

}  // namespace ohmlens
