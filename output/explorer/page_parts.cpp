#include "ohmlens/output/explorer/page_parts.h"

#include <span>

namespace ohmlens {
namespace {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"  // #embed is of C23 and C++26
#pragma GCC diagnostic ignored "-Wc++26-extensions"
// NOLINTBEGIN(modernize-avoid-c-arrays,clang-diagnostic-c23-extensions)
constexpr unsigned char markup_file[] = {
#embed "explorer.html"
};
constexpr unsigned char script_file[] = {
#embed "explorer.js"
};
constexpr unsigned char plotly_file[] = {
#embed OHMLENS_PLOTLY
};
// NOLINTEND(modernize-avoid-c-arrays,clang-diagnostic-c23-extensions)
#pragma GCC diagnostic pop

std::string_view characters_of(std::span<const unsigned char> file) {
  return {reinterpret_cast<const char*>(file.data()), file.size()};
}

}  // namespace

std::string_view explorer_markup() { return characters_of(markup_file); }
std::string_view explorer_script() { return characters_of(script_file); }
std::string_view plotly_script() { return characters_of(plotly_file); }

}  // namespace ohmlens
