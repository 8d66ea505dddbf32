#include "ohmlens/output/figures/svg_figure.h"

#include <format>

#include "ohmlens/output/files/files.h"

namespace ohmlens {
namespace {

std::string path_of(std::span<const Pixel> line) {
  std::string path = "M";
  for (const Pixel& point : line) {
    std::format_to(std::back_inserter(path), "{:.1f},{:.1f} ", point.x(), point.y());
  }
  return line.empty() ? "" : path;
}

std::string path_of(const Area& area) {
  std::string path;
  for (const std::vector<Pixel>& loop : area) {
    path += path_of(loop) + "z";
  }
  return path;
}

class SvgFigure : public Figure {
 public:
  SvgFigure(int width, int height) {
    add(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(font-family="DejaVu Sans, Verdana, sans-serif" fill="{2}" fill-rule="evenodd" )"
        R"(stroke-linejoin="bevel"><rect width="{0}" height="{1}" fill="white"/>)",
        width, height, css_of(ink));
  }

  void fill(std::span<const Pixel> polygon, const Colour& colour) override {
    add(R"(<path d="{0}z" fill="{1}" stroke="{1}" stroke-width="0.6"/>)", path_of(polygon),
        css_of(colour));
  }

  void paint(const Area& area, const Colour& colour, double opacity) override {
    add(R"(<path d="{}" fill="{}" fill-opacity="{:g}"/>)", path_of(area), css_of(colour), opacity);
  }

  void stroke(std::span<const Pixel> line, const Colour& colour, double width,
              bool is_dashed) override {
    add(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{:g}"{}/>)", path_of(line),
        css_of(colour), width,
        is_dashed ? std::format(R"( stroke-dasharray="{:g}")", 3 * width) : "");
  }

  void within(const Area& area, const std::function<void()>& draw) override {
    add(R"svg(<clipPath id="c{0}"><path d="{1}" clip-rule="evenodd"/></clipPath><g clip-path="url(#c{0})">)svg",
        n_clips_++, path_of(area));
    draw();
    add("</g>");
  }

  void dot(const Pixel& centre, double radius) override {
    add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:g}"/>)", centre.x(), centre.y(), radius);
  }

  void text(const std::string& text, const Pixel& place, const Pixel& anchor, bool upright,
            double size) override {
    if (!text.empty()) {
      add(R"svg(<text transform="translate({:.1f} {:.1f}) rotate({})" y="{:.1f}" font-size="{:g}" text-anchor="{}">{}</text>)svg",
          place.x(), place.y(), upright ? -90 : 0, (1 - anchor.y()) * capital_height * size, size,
          anchor.x() < 0.25   ? "start"
          : anchor.x() > 0.75 ? "end"
                              : "middle",
          as_markup(text));
    }
  }

  std::string bytes() override { return std::move(markup_) + "</svg>\n"; }

 private:
  template <class... Values>
  void add(std::format_string<Values...> pattern, Values&&... values) {
    markup_ += std::format(pattern, std::forward<Values>(values)...) + '\n';
  }

  std::string markup_;
  int n_clips_ = 0;
};

}  // namespace

std::unique_ptr<Figure> blank_svg_figure(int width, int height) {
  return std::make_unique<SvgFigure>(width, height);
}

}  // namespace ohmlens
