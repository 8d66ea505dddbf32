#pragma once

#include <nlohmann/json.hpp>

#include "ohmlens/output/figures/pictures.h"
#include "ohmlens/output/files/files.h"

namespace ohmlens {

/// A page that can load nothing from elsewhere.
std::string page_html(const std::string& title, const std::string& body);

/// One page that needs nothing else: the verdict, the pictures among `files`, and the summary.
std::string report_html(const std::string& title, const nlohmann::ordered_json& summary,
                        const FitStopping& stopping, const std::vector<Picture>& pictures,
                        const Files& files, const std::string& explorer);

}  // namespace ohmlens
