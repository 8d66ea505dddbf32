#include "ohmlens/output/files/files.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace ohmlens {

std::string valid_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string as_markup(const std::string& text) {
  std::string markup = valid_utf8(text);
  std::ranges::replace_if(markup, [](unsigned char byte) { return byte < ' '; }, ' ');
  for (const auto& [mark, entity] :
       {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&apos;"}}) {
    boost::replace_all(markup, mark, entity);
  }
  return markup;
}

std::string as_cell(const std::string& text) {
  const bool looks_like_a_formula = text.find_first_of("=+-@\t\r") == 0;
  return (looks_like_a_formula ? "\"'" : "\"") +
         boost::replace_all_copy(valid_utf8(text), "\"", "\"\"") + '"';
}

std::string in_base64(std::string_view bytes) {
  using namespace boost::archive::iterators;
  using Encoder = base64_from_binary<transform_width<const char*, 6, 8>>;
  return std::string(Encoder(bytes.begin()), Encoder(bytes.end())) +
         std::string((3 - bytes.size() % 3) % 3, '=');
}

}  // namespace ohmlens
