#include "tools/gtc/chart.h"

#include <optional>
#include <utility>

#include "backends/chart.h"
#include "compiler/support/text.h"

namespace gtc::tool {
namespace {

std::optional<ChartFormat> chart_format(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".mmd" || extension == ".mermaid") return ChartFormat::mermaid;
  if (extension == ".puml" || extension == ".plantuml") return ChartFormat::plantuml;
  return std::nullopt;
}

}  // namespace

void check_chart_name(Job& job, const std::string& path) {
  if (!path.empty() && !chart_format(path))
    job.fail(Code::unsupported, concat("cannot tell the format of the chart ", ticked(path)),
             "name a .mmd file for Mermaid, or a .puml file for PlantUML");
}

bool write_chart(Job& job, const std::string& path, Chart chart) {
  return job.write(path, to_text(std::move(chart), chart_format(path).value()));
}

}  // namespace gtc::tool
