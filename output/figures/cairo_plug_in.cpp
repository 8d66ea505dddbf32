#include <cairo-ft.h>
#include <cairo-pdf.h>
#include <png.h>

#include <format>
#include <numbers>

#include "ohmlens/output/figures/figure.h"
#include "ohmlens/output/files/files.h"

namespace ohmlens {
namespace {

constexpr double points_per_pixel = 0.5;  // so that a wide figure fits a page

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"  // #embed is of C23 and C++26
#pragma GCC diagnostic ignored "-Wc++26-extensions"
// NOLINTBEGIN(modernize-avoid-c-arrays,clang-diagnostic-c23-extensions)
constexpr FT_Byte font_file[] = {
#embed OHMLENS_FONT
};
// NOLINTEND(modernize-avoid-c-arrays,clang-diagnostic-c23-extensions)
#pragma GCC diagnostic pop

/// It is part of the program, so a machine needs no fonts.
cairo_font_face_t* font() {
  static cairo_font_face_t* const face = [] {
    FT_Library library = nullptr;
    FT_Face glyphs = nullptr;
    if (FT_Init_FreeType(&library) != 0 ||
        FT_New_Memory_Face(library, font_file, sizeof(font_file), 0, &glyphs) != 0) {
      throw std::runtime_error("cannot read the font");
    }
    return cairo_ft_font_face_create_for_ft_face(glyphs, FT_LOAD_TARGET_LIGHT);
  }();
  return face;
}

void trace(cairo_t* context, std::span<const Pixel> points) {
  cairo_new_sub_path(context);
  for (const Pixel& point : points) {
    cairo_line_to(context, point.x(), point.y());
  }
}

void trace(cairo_t* context, const Area& area) {
  for (const std::vector<Pixel>& loop : area) {
    trace(context, loop);
  }
}

void set_colour(cairo_t* context, const Colour& colour) {
  cairo_set_source_rgb(context, colour[0], colour[1], colour[2]);
}

cairo_status_t append_bytes(void* target, const unsigned char* data, unsigned size) {
  static_cast<std::string*>(target)->append(data, data + size);
  return CAIRO_STATUS_SUCCESS;
}

/// Cairo's own writer tries every filter on every row, which takes longer than the drawing.
std::string png_of(cairo_surface_t* surface) {
  cairo_surface_flush(surface);
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(cairo_image_surface_get_width(surface)),
                  .height = static_cast<png_uint_32>(cairo_image_surface_get_height(surface)),
                  .format = PNG_FORMAT_RGB,
                  .flags = PNG_IMAGE_FLAG_FAST};
  const std::span pixels(reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(surface)),
                         std::size_t{image.width} * image.height);
  // Three bytes take the place of four, since fresh memory would cost as much as the drawing.
  png_byte* const channels = cairo_image_surface_get_data(surface);
  for (png_byte* next = channels; const std::uint32_t pixel : pixels) {
    *next++ = pixel >> 16;
    *next++ = pixel >> 8;
    *next++ = pixel;
  }
  std::string bytes;
  bytes.resize_and_overwrite(PNG_IMAGE_PNG_SIZE_MAX(image), [&](char* memory, std::size_t size) {
    return png_image_write_to_memory(&image, memory, &size, 0, channels, 0, nullptr) != 0 ? size
                                                                                          : 0;
  });
  if (bytes.empty()) {
    throw std::runtime_error(std::string("cannot encode a picture: ") + image.message);
  }
  return bytes;
}

class CairoFigure : public Figure {
 public:
  CairoFigure(int width, int height, Format format)
      : is_pdf_(format == Format::pdf),
        scale_(is_pdf_                      ? points_per_pixel
               : format == Format::fine_png ? 2
                                            : 1),
        surface_(is_pdf_ ? cairo_pdf_surface_create_for_stream(append_bytes, &bytes_,
                                                               scale_ * width, scale_ * height)
                         : cairo_image_surface_create(CAIRO_FORMAT_RGB24,
                                                      static_cast<int>(scale_ * width),
                                                      static_cast<int>(scale_ * height))),
        context_(cairo_create(surface_)) {
    cairo_scale(context_, scale_, scale_);
    cairo_set_fill_rule(context_, CAIRO_FILL_RULE_EVEN_ODD);
    set_colour(context_, paper);
    cairo_paint(context_);
    cairo_set_font_face(context_, font());
    cairo_set_line_join(context_, CAIRO_LINE_JOIN_BEVEL);
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(context_, options);
    cairo_font_options_destroy(options);
  }
  CairoFigure(const CairoFigure&) = delete;
  CairoFigure& operator=(const CairoFigure&) = delete;
  ~CairoFigure() override {
    cairo_destroy(context_);
    cairo_surface_destroy(surface_);
  }

  void fill(std::span<const Pixel> polygon, const Colour& colour) override {
    trace(context_, polygon);
    set_colour(context_, colour);
    cairo_set_antialias(context_, CAIRO_ANTIALIAS_NONE);
    if (is_pdf_) {  // a viewer smooths the edges in any case, so they overlap
      cairo_set_line_width(context_, 0.6);
      cairo_set_dash(context_, nullptr, 0, 0);
      cairo_stroke_preserve(context_);
    }
    cairo_fill(context_);
    cairo_set_antialias(context_, CAIRO_ANTIALIAS_DEFAULT);
  }

  void paint(const Area& area, const Colour& colour, double opacity) override {
    trace(context_, area);
    cairo_set_source_rgba(context_, colour[0], colour[1], colour[2], opacity);
    cairo_fill(context_);
  }

  void within(const Area& area, const std::function<void()>& draw) override {
    cairo_save(context_);
    trace(context_, area);
    cairo_clip(context_);
    draw();
    cairo_restore(context_);
  }

  void stroke(std::span<const Pixel> line, const Colour& colour, double width,
              bool is_dashed) override {
    const double dash = 3 * width;
    trace(context_, line);
    set_colour(context_, colour);
    cairo_set_line_width(context_, width);
    cairo_set_dash(context_, &dash, is_dashed ? 1 : 0, 0);
    cairo_stroke(context_);
  }

  void dot(const Pixel& centre, double radius) override {
    cairo_new_path(context_);
    cairo_arc(context_, centre.x(), centre.y(), radius, 0, 2 * std::numbers::pi);
    set_colour(context_, ink);
    cairo_fill(context_);
  }

  void text(const std::string& text, const Pixel& place, const Pixel& anchor, bool upright,
            double size) override {
    cairo_set_font_size(context_, size);
    const std::string shown = valid_utf8(text);
    cairo_text_extents_t extents;
    cairo_text_extents(context_, shown.c_str(), &extents);
    cairo_save(context_);
    cairo_translate(context_, place.x(), place.y());
    cairo_rotate(context_, upright ? -std::numbers::pi / 2 : 0);
    cairo_move_to(context_, -anchor.x() * extents.x_advance,
                  (1 - anchor.y()) * capital_height * size);
    set_colour(context_, ink);
    cairo_show_text(context_, shown.c_str());
    cairo_new_path(context_);
    cairo_restore(context_);
  }

  std::string bytes() override {
    cairo_status_t status = cairo_status(context_);
    if (is_pdf_) {
      cairo_surface_finish(surface_);
    } else if (status == CAIRO_STATUS_SUCCESS) {
      bytes_ = png_of(surface_);
    }
    if (status != CAIRO_STATUS_SUCCESS) {
      throw std::runtime_error(
          std::format("cannot draw a picture: {}", cairo_status_to_string(status)));
    }
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
  bool is_pdf_;
  double scale_;
  cairo_surface_t* surface_;
  cairo_t* context_;
};

std::unique_ptr<Figure> blank_cairo_figure(int width, int height, Figure::Format format) {
  return std::make_unique<CairoFigure>(width, height, format);
}

}  // namespace

extern "C" const CairoPlugIn ohmlens_plug_in{blank_cairo_figure};

}  // namespace ohmlens
