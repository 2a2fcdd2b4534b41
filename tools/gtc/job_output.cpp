// The part of Job that checks the names of outputs, writes them, and reports.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <utility>

#include "backends/chart.h"
#include "backends/reports/reports.h"
#include "compiler/support/render.h"
#include "compiler/support/text.h"
#include "tools/gtc/job.h"

namespace gtc::tool {

void Job::check_output_name(FileFormat format) {
  const std::optional<FileFormat> named = format_of_extension(extension_of(options_.output));
  if (!named || named == format) return;
  std::string help = "name another file";
  if (format == FileFormat::header) {
    help =
        "name a .hpp or .h file; for another language, `gtc export` writes the automaton as data";
  } else if (named != FileFormat::header && named != FileFormat::foreign) {
    help += concat(", or use `gtc ", is_picture(*named) ? "draw" : "export", " --to ", name(*named),
                   "`");
  }
  const std::string_view kind = format == FileFormat::header ? "a header" : name(format);
  fail(Code::usage,
       concat("the output is ", kind, ", and ", options_.output, " is the name of another format"),
       std::move(help));
}

void Job::check_chart_name() {
  if (!options_.chart.empty() && !chart_format(options_.chart))
    fail(Code::unsupported, concat("cannot tell the format of the chart ", ticked(options_.chart)),
         "name a .mmd file for Mermaid, or a .puml file for PlantUML");
}

void Job::check_not_a_spec(const std::string& path, bool may_be_gt) const {
  if (path.empty())
    throw Failure(Code::usage, "the output's name is empty",
                  "name a file, or `-` for standard output");
  const auto is_output = [&](const std::string& input) {
    return llvm::sys::fs::is_regular_file(path) && llvm::sys::fs::equivalent(path, input);
  };
  if (is_output(options_.config.path()))
    throw Failure(Code::usage, concat(path, " is the config file, not an output"),
                  "name another file");
  // A chart is a diagram too, so only the names of the other notations tell that a file is a spec.
  const Notation notation = notation_of(path);
  if ((extension_of(path) == ".gt" && !may_be_gt) ||
      (notation != Notation::gt && !is_diagram(notation)) ||
      llvm::any_of(input_paths_, is_output)) {
    throw Failure(Code::usage, concat(path, " is the name of a spec, not of an output"),
                  "name another file");
  }
}

bool Job::write(const std::string& path, std::string_view bytes, bool is_gt) {
  progress_.clear();
  try {
    check_not_a_spec(path, is_gt);
    check_written(path, write_output(path, bytes));
    return true;
  } catch (const Failure& failure) {
    diagnostics_.report(failure.diagnostic());
    return false;
  }
}

bool Job::write_chart(std::optional<Chart> chart) {
  const std::string& path = options_.chart;
  return chart && write(path, to_text(std::move(*chart), chart_format(path).value()));
}

std::vector<std::string> Job::diagnostic_texts() const {
  std::vector<std::string> texts = earlier_diagnostics_;
  for (const Diagnostic& each : diagnostics_.sorted())
    texts.push_back(to_text(each, diagnostics_.is_error(each), sources_.without_folders()));
  return texts;
}

void Job::print_diagnostics() {
  progress_.clear();
  render(diagnostics_, sources_, llvm::errs());
  for (const Diagnostic& each : diagnostics_.sorted()) {
    const std::string note = options_.config.note_for(each.message);
    if (!note.empty()) llvm::errs() << "  note: " << note << "\n";
  }
}

Outcome Job::report(std::string_view output, JsonMembers more) {
  progress_.clear();
  const auto line = [&] {
    return reports::check_json(file_name(), loaded_.get(), result_, diagnostics_, sources_, more);
  };
  if (!options_.is_json()) {
    print_diagnostics();
  } else if (output == standard_stream || !print(line())) {
    llvm::errs() << line();  // made anew, so that it includes the failure to print
  }
  return diagnostics_.outcome();
}

}  // namespace gtc::tool
