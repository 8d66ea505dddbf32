#pragma once

#include "ohmlens/output/figures/model_figure.h"
#include "ohmlens/study/inversion.h"

namespace ohmlens {

/// The readings and their fit, beside the resistivity against depth. `few` may be null.
std::string sounding_figure(const Result& result, const FewLayers* few, const std::string& title,
                            Figure::Format format);

/// Any values of a layered model against depth.
std::string depth_figure(const Model& model, const Painting& painting, const std::string& title,
                         Figure::Format format);

}  // namespace ohmlens
