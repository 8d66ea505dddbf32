#include <gif_lib.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <ranges>
#include <stdexcept>
#include <unordered_map>

#include "ohmlens/base/input_error.h"
#include "ohmlens/output/figures/animation.h"

namespace ohmlens {
namespace {

constexpr int palette_size = 256;

struct Bitmap {
  int width;
  int height;
  std::vector<std::uint32_t> pixels;  // with red in the lowest byte
};

Bitmap bitmap_of(const std::string& png) {
  png_image image{.version = PNG_IMAGE_VERSION};
  png_image_begin_read_from_memory(&image, png.data(), png.size());
  image.format = PNG_FORMAT_RGBA;
  Bitmap bitmap{static_cast<int>(image.width), static_cast<int>(image.height),
                std::vector<std::uint32_t>(std::size_t{image.width} * image.height)};
  if (png_image_finish_read(&image, nullptr, bitmap.pixels.data(), 0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot read a frame: ") + image.message);
  }
  return bitmap;
}

GifColorType parts_of(std::uint32_t pixel) {
  return {static_cast<GifByteType>(pixel), static_cast<GifByteType>(pixel >> 8),
          static_cast<GifByteType>(pixel >> 16)};
}

/// Takes the commonest colours, so that the bands keep theirs exactly.
std::vector<GifPixelType> indexed(const Bitmap& bitmap, std::vector<GifColorType>& palette) {
  std::unordered_map<std::uint32_t, int> counts;
  std::ranges::for_each(bitmap.pixels, [&](std::uint32_t pixel) { ++counts[pixel]; });
  std::vector colours(std::from_range, counts | std::views::keys);
  std::ranges::sort(colours, {},
                    [&](std::uint32_t pixel) { return std::pair(-counts[pixel], pixel); });
  palette.assign_range(colours | std::views::transform(parts_of));
  palette.resize(palette_size);
  std::unordered_map<std::uint32_t, GifPixelType> nearest;
  for (const std::uint32_t pixel : colours) {
    const auto distance = [own = parts_of(pixel)](const GifColorType& other) {
      return std::abs(own.Red - other.Red) + std::abs(own.Green - other.Green) +
             std::abs(own.Blue - other.Blue);
    };
    nearest[pixel] = std::ranges::min_element(palette, {}, distance) - palette.begin();
  }
  return {std::from_range, bitmap.pixels | std::views::transform([&](std::uint32_t pixel) {
                             return nearest[pixel];
                           })};
}

int append_to_string(GifFileType* file, const GifByteType* data, int size) {
  static_cast<std::string*>(file->UserData)->append(data, data + size);
  return size;
}

void require_written(int status) {
  if (status != GIF_OK) {
    throw std::runtime_error("cannot encode the animation");
  }
}

void put_head(GifFileType* file, const Bitmap& first) {
  constexpr std::array<GifByteType, 3> endlessly{1, 0, 0};
  EGifSetGifVersion(file, true);
  require_written(EGifPutScreenDesc(file, first.width, first.height, 8, 0, nullptr));
  EGifPutExtensionLeader(file, APPLICATION_EXT_FUNC_CODE);
  EGifPutExtensionBlock(file, 11, "NETSCAPE2.0");
  EGifPutExtensionBlock(file, endlessly.size(), endlessly.data());
  require_written(EGifPutExtensionTrailer(file));
}

std::string gif_of(const std::vector<std::string>& frames, double seconds_each) {
  const GraphicsControlBlock control{DISPOSE_DO_NOT, false, static_cast<int>(100 * seconds_each),
                                     NO_TRANSPARENT_COLOR};
  std::array<GifByteType, 4> pause{};
  EGifGCBToExtension(&control, pause.data());
  std::string bytes;
  const auto close = [](GifFileType* file) { EGifCloseFile(file, nullptr); };
  std::unique_ptr<GifFileType, decltype(close)> file(EGifOpen(&bytes, append_to_string, nullptr));
  for (const std::string& frame : frames) {
    const Bitmap bitmap = bitmap_of(frame);
    if (bytes.empty()) {
      put_head(file.get(), bitmap);
    }
    std::vector<GifColorType> palette;
    std::vector<GifPixelType> pixels = indexed(bitmap, palette);
    const ColorMapObject colours{palette_size, 8, false, palette.data()};
    if (bitmap.width != file->SWidth || bitmap.height != file->SHeight) {
      throw InputError(
          "the frames of an animation must be of one size; give its results one depth");
    }
    require_written(
        EGifPutExtension(file.get(), GRAPHICS_EXT_FUNC_CODE, pause.size(), pause.data()));
    require_written(
        EGifPutImageDesc(file.get(), 0, 0, bitmap.width, bitmap.height, false, &colours));
    require_written(EGifPutLine(file.get(), pixels.data(), static_cast<int>(pixels.size())));
  }
  file.reset();
  return bytes;
}

}  // namespace

extern "C" const GifPlugIn ohmlens_plug_in{gif_of};

}  // namespace ohmlens
