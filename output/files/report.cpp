#include "ohmlens/output/files/report.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <format>

#include "ohmlens/survey/quality/findings.h"

namespace ohmlens {
namespace {

using Document = nlohmann::ordered_json;

constexpr auto page_style =
    R"(body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 1130px; margin: 2em auto; padding: 0 1em }
h1 { overflow-wrap: anywhere } h2 { margin: 1.6em 0 0.3em } img { max-width: 100% }
table { border-collapse: collapse } th, td { text-align: left; padding: 0.2em 1.5em 0.2em 0; border-bottom: 1px solid #ddd }
.controls { display: flex; flex-wrap: wrap; gap: 0.5em 1.2em; align-items: center } .controls input[type=number] { width: 6em }
[hidden] { display: none } @media print { #explorer { display: none } }
.verdict { padding: 0.7em 1em; border-left: 6px solid #d55e00; background: #fbf0e8 }
.verdict.doubtful { border-color: #e69f00; background: #fdf6e3 } .verdict p { margin: 0.4em 0 0 }
.verdict.good { border-color: #009e73; background: #e8f6f1 })";

std::string cell_of(const Document& value) {
  if (value.is_number_float() && !(value.get<double>() < 1000)) {
    return std::isnan(value.get<double>()) ? "" : std::format("{:.0f}", value.get<double>());
  }
  return value.is_number_float()
             ? std::format("{:.3g}", value.get<double>())
             : as_markup(value.is_string() ? value.get<std::string>() : value.dump());
}

std::string verdict_box(const Document& summary, const FitStopping& stopping) {
  if (summary["command"] != "invert") {
    return R"(<p class="verdict good">These readings are simulated over the model below.</p>)";
  }
  const std::string grade = summary["verdict"];
  std::string html =
      std::format(R"(<div class="verdict {0}"><strong>Verdict: {0}.</strong> {1})", grade,
                  grade == "good"       ? "The model fits the readings."
                  : grade == "doubtful" ? "Check the following before you rely on the model."
                                        : "Do not rely on the model.");
  for (const Document& reason : summary["verdict_reasons"]) {
    html += "\n<p>" + cell_of(reason) + "</p>";
  }
  const auto figure = [&](const char* key) { return summary[key].get<double>(); };
  html += std::format(
      "\n<p>{} misfit is {:.3g}% in the median, and {:.3g}% as an RMS. χ² is {:.2f} for a target "
      "of {:g}, with {} of {} readings in use. The run ended because {}.",
      summary.contains("steps") ? "The last step&apos;s" : "The", figure("median_misfit_percent"),
      figure("rms_percent"), figure("chi2"), stopping.target_chi2, figure("readings_used"),
      figure("readings"), as_markup(summary["reason"]));
  if (!summary.contains("steps") && figure("chi2") < 0.5 * stopping.target_chi2) {
    html += " The stated errors seem too large, so smaller ones may show more.";
  }
  return html + " Other models may fit as well.</p></div>";
}

/// Of objects with the same keys.
std::string table_of_rows(const Document& rows) {
  std::string html = "<table><tr>";
  for (const auto& [key, value] : rows[0].items()) {
    html += "<th>" + as_markup(key) + "</th>";
  }
  for (const Document& row : rows) {
    html += "</tr>\n<tr>";
    for (const Document& value : row) {
      html += "<td>" + cell_of(value) + "</td>";
    }
  }
  return html + "</tr></table>\n";
}

std::string set_aside_in(const Document& summary) {
  Document rows;
  for (auto flaw = Flaw::none; flaw <= Flaw::outlier;
       flaw = static_cast<Flaw>(static_cast<int>(flaw) + 1)) {
    if (summary["set_aside"].contains(name_of(flaw))) {
      rows.push_back(
          {{"Readings", summary["set_aside"][name_of(flaw)]}, {"Reason", describe(flaw)}});
    }
  }
  return (summary.contains("steps")
              ? "<p>Of the last step; the notes give those of the others.</p>\n"
              : "") +
         (rows.empty() ? "<p>None.</p>\n"
                       : table_of_rows(rows) + "<p>set_aside.csv lists each of them.</p>\n");
}

}  // namespace

std::string page_html(const std::string& title, const std::string& body) {
  return std::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data: blob:; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'unsafe-eval'">
<title>{0}</title><style>{1}</style></head>
<body><h1>{0}</h1>
)",
                     as_markup(title), page_style) +
         body + "</body></html>\n";
}

std::string report_html(const std::string& title, const Document& summary,
                        const FitStopping& stopping, const std::vector<Picture>& pictures,
                        const Files& files, const std::string& explorer) {
  std::string html = verdict_box(summary, stopping) + '\n';
  for (const auto& [name, heading, caption, draw] : pictures) {
    html += std::format(
        "<h2>{0}</h2>\n<p>{1}</p>\n<img alt=\"{0}\" src=\"data:image/png;base64,{2}\">\n",
        as_markup(heading), as_markup(caption), in_base64(files.at(name + ".png")));
    if (name == "model") {
      html += explorer;
    }
  }
  for (const auto& [key, heading] :
       {std::pair("layers", "Layers, in Ω m and m, with the range of equivalent models"),
        {"sites", "Sites"},
        {"steps", "Time steps"},
        {"methods", "Methods"}}) {
    html += summary.contains(key)
                ? std::format("<h2>{}</h2>\n{}", heading, table_of_rows(summary[key]))
                : "";
  }
  html += "<h2>Readings set aside</h2>\n" + set_aside_in(summary) +
          "<h2>What was assumed and found</h2>\n<ul>\n";
  for (const Document& note : summary["notes"]) {
    html += "<li>" + cell_of(note) + "</li>\n";
  }
  Document figures;
  for (const char* key : {"readings", "readings_used", "parameters", "iterations", "pde_solves",
                          "model_error", "seed", "version"}) {
    if (summary.contains(key)) {
      figures[key] = summary[key];
    }
  }
  html += "</ul>\n<h2>The run</h2>\n" + table_of_rows(Document::array({figures}));
  return page_html(title, html);
}

}  // namespace ohmlens
