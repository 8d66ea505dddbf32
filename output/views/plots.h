#pragma once

#include "ohmlens/output/views/opened_result.h"
#include "ohmlens/study/feature_check.h"

namespace ohmlens {

/// Throws an InputError unless the name ends in .png, .svg or .pdf.
Figure::Format figure_format(const std::filesystem::path& file);

/// The models with and without a feature.
std::string check_figure(const FeatureCheck& check, Figure::Format format);

/// The contents of a figure's file, whose extension is .png, .svg, .pdf, .gif or .html.
std::string plot(std::span<const OpenedResult> results, const ViewOptions& options,
                 const std::filesystem::path& file, Remarks& remarks);

}  // namespace ohmlens
