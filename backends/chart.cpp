#include "backends/chart.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include "backends/diagram_syntax.h"
#include "compiler/support/files.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

class ChartWriter {
 public:
  ChartWriter(const Dialect& dialect, llvm::raw_ostream& out) : dialect_(dialect), out_(out) {}

  void write(const Chart& chart) {
    out_ << dialect_.opening << "  title " << text(chart.title) << '\n';
    std::vector<std::string> roles = chart.roles();
    if (roles.empty()) roles.emplace_back("events");
    for (const std::string& role : roles) {
      const std::string& id = ids_.try_emplace(role, concat("p", ids_.size())).first->second;
      out_ << "  participant " << id << dialect_.before_name << text(role, 60, /*is_name=*/true)
           << dialect_.after_name << '\n';
    }
    everyone_ = roles.size() == 1 ? "p0" : concat("p0,p", roles.size() - 1);
    if (chart.earlier > 0) note(everyone_, counted(chart.earlier, "earlier event"));
    for (const Chart::Event& event : chart.events) write(event);
    if (chart.later > 0) note(everyone_, counted(chart.later, "later event"));
    if (!chart.verdict.empty()) fault(chart.verdict);
    out_ << dialect_.closing;
  }

 private:
  /// Escapes text. Both languages give most punctuation a meaning somewhere, so it is written as
  /// character codes. A few signs are kept, except at the start or when doubled, and so is a quote
  /// outside a name.
  std::string text(std::string_view raw, std::size_t most = 100, bool is_name = false) const {
    const std::string line = shortened(printable(on_one_line(raw)), most);
    std::string escaped;
    for (std::size_t i = 0; i < line.size(); ++i) {
      const char c = line[i];
      const bool is_inner = i > 0 && line[i - 1] != c &&
                            (llvm::StringRef("-_.,()= ").contains(c) || (c == '"' && !is_name));
      if (llvm::isAlnum(c) || !llvm::isASCII(c) || is_inner) {
        escaped += c;
      } else {
        escaped += dialect_.escape(static_cast<unsigned char>(c));
      }
    }
    return escaped.empty() ? dialect_.escape(' ') : escaped;
  }

  void note(std::string_view over, std::string_view words) {
    out_ << "  note over " << over << ": " << text(words) << '\n';
  }

  void fault(llvm::StringRef words) {
    constexpr std::size_t width = 50;
    out_ << "  note over " << everyone_ << dialect_.fault_colour << ": ";
    const std::string whole = shortened(words, 8 * width);
    for (llvm::StringRef rest = whole; !rest.empty();) {
      const llvm::StringRef line = rest.take_front(rest.find(' ', width));
      rest = rest.substr(line.size() + 1);
      out_ << text(line, 8 * width) << (rest.empty() ? "" : dialect_.line_break);
    }
    out_ << '\n';
  }

  void write(const Chart::Event& event) {
    if (event.is_timeout) {
      note(everyone_, "timeout " + event.label);
    } else if (!event.from.empty() && !event.to.empty()) {
      for (const std::string& receiver : event.to)
        out_ << "  " << ids_[event.from]
             << (event.refusal ? dialect_.refused_arrow : dialect_.arrow) << ids_[receiver] << ": "
             << text(event.label) << '\n';
    } else if (!event.from.empty()) {
      note(ids_[event.from], "sends " + event.label);
    } else {
      for (const std::string& receiver : event.to) note(ids_[receiver], "receives " + event.label);
      if (event.to.empty()) note(everyone_, event.label);
    }
    if (const std::optional<Chart::Refusal>& refusal = event.refusal)
      fault(concat(refusal->reason, refusal->message.empty() ? "" : ": ", refusal->message));
  }

  const Dialect& dialect_;
  llvm::raw_ostream& out_;
  llvm::StringMap<std::string> ids_;
  /// The range of participants for a note that spans the whole chart.
  std::string everyone_;
};

}  // namespace

std::optional<ChartFormat> chart_format(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".mmd" || extension == ".mermaid") return ChartFormat::mermaid;
  if (extension == ".puml" || extension == ".plantuml") return ChartFormat::plantuml;
  return std::nullopt;
}

std::string to_text(Chart chart, ChartFormat format) {
  chart.keep_last(max_chart_events);
  std::string text;
  llvm::raw_string_ostream out(text);
  ChartWriter(format == ChartFormat::mermaid ? mermaid_dialect : plantuml_dialect, out)
      .write(chart);
  return text;
}

}  // namespace gtc
