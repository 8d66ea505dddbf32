#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "ohmlens/base/types.h"

namespace ohmlens {

using Colour = std::array<double, 3>;  // red, green and blue from 0 to 1
using Pixel = Eigen::Vector2d;         // from the top left corner

/// Closed lines. A point belongs to the area if an odd number of them go round it.
using Area = std::vector<std::vector<Pixel>>;

inline constexpr Colour ink{0.13, 0.13, 0.13};
inline constexpr Colour paper{1, 1, 1};
inline constexpr Colour accent{0, 0.45, 0.70};
inline constexpr double text_size = 15;  // pixels
inline constexpr double title_size = 19;
inline constexpr double capital_height = 0.73;  // of the size

class Figure {
 public:
  enum class Format { png, svg, pdf, fine_png };  // the last has twice the resolution

  virtual ~Figure() = default;

  /// So that neighbouring polygons leave no seams.
  virtual void fill(std::span<const Pixel> polygon, const Colour& colour) = 0;
  /// With smooth edges.
  virtual void paint(const Area& area, const Colour& colour, double opacity = 1) = 0;
  virtual void stroke(std::span<const Pixel> line, const Colour& colour = ink, double width = 1,
                      bool is_dashed = false) = 0;
  /// Confines what `draw` draws. Calls may be nested.
  virtual void within(const Area& area, const std::function<void()>& draw) = 0;
  /// The same for the rectangle between two corners.
  void clipped(const Pixel& corner, const Pixel& opposite, const std::function<void()>& draw);
  virtual void dot(const Pixel& centre, double radius) = 0;
  /// `anchor` is the point of the text's box that lies at `place`: (0, 0) is its top left corner
  /// and (1, 1) its bottom right. Upright text reads from the bottom.
  virtual void text(const std::string& text, const Pixel& place, const Pixel& anchor,
                    bool upright = false, double size = text_size) = 0;
  /// The file. Nothing can be drawn afterwards.
  virtual std::string bytes() = 0;
};

/// A white one. Its text stays text in SVG and PDF.
std::unique_ptr<Figure> blank_figure(int width, int height,
                                     Figure::Format format = Figure::Format::png);

struct CairoPlugIn {
  static constexpr auto name = "cairo";

  decltype(&ohmlens::blank_figure) blank_figure;
};

/// Maps an interval of values to one of pixels.
struct Axis {
  double low;
  double high;
  double first_pixel;
  double last_pixel;
  std::string label;
  bool logarithmic = false;
  std::vector<std::pair<double, std::string>> named_ticks;  // in place of round numbers
  bool is_lettered = true;  // or else a neighbour has its numbers and its label

  /// 0 at `low` and 1 at `high`.
  double fraction(double value) const;
  double pixel(double value) const {
    return first_pixel + fraction(value) * (last_pixel - first_pixel);
  }
  /// Round values, at least about `least_gap` pixels apart.
  std::vector<double> ticks(double least_gap) const;
};

/// A box with ticks and labels at its bottom and left.
void draw_axes(Figure& figure, const Axis& horizontal, const Axis& vertical);

/// Ticks and labels under the pixel row `row`.
void draw_bottom_axis(Figure& figure, const Axis& axis, double row);

/// The least of 1, 2 and 5 times a power of ten that reaches `least`.
double round_step(double least);

/// As in #21918c.
std::string css_of(const Colour& colour);

/// Closed.
std::array<Pixel, 5> rectangle(double left, double right, double top, double bottom);

}  // namespace ohmlens
