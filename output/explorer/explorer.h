#pragma once

#include "ohmlens/output/views/opened_result.h"

namespace ohmlens {

/// The interactive part of a page, with its data and its scripts. It shows the models, if there are
/// any, and a survey's readings. Empty for level layers.
std::string explorer_html(const Result& result, const std::vector<DatedModel>& steps);

}  // namespace ohmlens
