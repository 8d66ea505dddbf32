#pragma once

#include <string>
#include <vector>

namespace ohmlens {

struct GifPlugIn {
  static constexpr auto name = "gif";

  /// An endless animation of PNG files of one size.
  std::string (*animation)(const std::vector<std::string>& frames, double seconds_each);
};

}  // namespace ohmlens
