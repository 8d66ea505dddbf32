#pragma once

#include "ohmlens/output/figures/figure.h"

namespace ohmlens {

/// Cairo would turn its text into outlines.
std::unique_ptr<Figure> blank_svg_figure(int width, int height);

}  // namespace ohmlens
