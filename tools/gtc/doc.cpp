// gtc doc: list the parts of files, or of the built-in library.
#include "backends/reports/reports.h"
#include "compiler/frontend/gt/library.h"
#include "compiler/support/text.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

/// Reads the file at `path`, or the one with that name in the built-in library.
std::optional<gt_frontend::Outline> read_outline(Job& job, const std::string& path,
                                                 bool prefers_built_in) {
  if (notation_of(path) != Notation::gt) {
    job.fail(Code::unsupported,
             concat("cannot list the parts of ", path, ", which is no .gt file"));
    return std::nullopt;
  }
  std::optional<SourceFile> built_in = gt_frontend::built_in(path);
  const std::optional<FileId> file =
      built_in && prefers_built_in
          ? job.sources().add(std::move(*built_in))
          : gt_frontend::read_source_or_built_in(path, job.sources(), job.diagnostics());
  try {
    if (file) return gt_frontend::outline(job.sources(), *file, job.diagnostics());
  } catch (const TooLarge& limit) {
    job.diagnostics().report(limit.diagnostic());
  }
  return std::nullopt;
}

}  // namespace

Outcome run_doc(SharedOptions shared, const DocOptions& options) {
  std::vector<std::string> names = options.files;
  if (names.empty()) {
    for (const auto& [name, text] : embedded::library) names.emplace_back(name);
  }
  Outcome outcome = Outcome::accepted;
  for (const std::string& name : names) {
    shared.spec = name;
    Job job(shared);
    if (const auto outline = read_outline(job, name, /*prefers_built_in=*/options.files.empty())) {
      const char* gap = &name == names.data() ? "" : "\n";
      job.print(shared.is_json() ? reports::outline_json(job.file_name(), *outline)
                                 : gap + reports::outline_text(job.file_name(), *outline));
    }
    if (!job.is_accepted() || !shared.is_json()) outcome = worse(outcome, job.report());
  }
  return outcome;
}

}  // namespace gtc::tool
