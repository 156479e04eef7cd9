#include "absl/strings/str_replace.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/arena/built_in_files.h"
#include "mhics/tools/arena/report/results.h"

namespace mhics::arena {

absl::StatusOr<std::string> ReportPage(std::span<const Results> results) {
  ASSIGN_OR_RETURN(const nlohmann::ordered_json experiments, ReadExperiments(results));
  // Without a "<", no text in the results can end their script element.
  const std::string data =
      absl::StrReplaceAll(experiments.dump(-1, ' ', /*ensure_ascii=*/true), {{"<", "\\u003c"}});
  const auto file = [](const std::string& name) {
    const bool shared = name == "charts.js" || name == "page.css";
    return std::string(
        BuiltInFile((shared ? "server/inspector/page/" : "tools/arena/report/") + name));
  };
  return absl::StrReplaceAll(
      file("page.html"), {{"/*STYLE*/", file("page.css")},
                          {"/*RESULTS*/", data},
                          {"/*SCRIPT*/", file("charts.js") + file("replay.js") + file("page.js")}});
}

}  // namespace mhics::arena
