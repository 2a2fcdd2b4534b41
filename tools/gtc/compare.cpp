// gtc compare: do two protocols allow the same events, or one all that the other does?
#include "backends/reports/reports.h"
#include "compiler/model/structure.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

Compared side_of(const driver::CheckResult& result) {
  return {result.dfa, result.whole, result.is_view_exact};
}

/// Whether the file is Scribble whose payloads count as fields, as they do once it has a
/// refinement.
bool is_refined_scribble(const std::string& path, Inputs inputs) {
  Sources sources;
  Diagnostics ignored;
  const std::optional<FileId> file =
      is_scribble(notation_of(path)) ? read_source(path, sources, ignored) : std::nullopt;
  if (!file) return false;
  if (protocols_in(sources, *file).size() == 1) inputs.protocol.clear();
  const std::shared_ptr<const driver::Spec> spec = driver::load(sources, *file, inputs, ignored);
  return spec && has_data(*spec->as<driver::GlobalType>()->protocol);
}

}  // namespace

Outcome run_compare(SharedOptions shared, const CompareOptions& options) {
  const std::string protocol = shared.inputs.protocol;
  shared.inputs.reads_payloads = is_refined_scribble(shared.spec, shared.inputs) ||
                                 is_refined_scribble(options.other_spec, shared.inputs);
  if (notation_of(shared.spec) == Notation::gt) shared.inputs.protocol.clear();
  using Question = reports::Comparison::Question;
  Question question = options.asks_refinement ? Question::refinement : Question::equality;
  const bool has_other_question = options.asks_refinement || !shared.role.empty();
  if (!options.kept_role.empty()) {
    question = Question::keeping;
    shared.role = options.kept_role;
  }
  Job job(shared);
  job.expect_trials();
  job.expect_specs(2);
  if (question == Question::keeping && has_other_question)
    job.fail(Code::usage, "`--keeps` is a question of its own",
             "leave out `--refines` and `--role`");
  if (shared.spec == standard_stream && options.other_spec == standard_stream)
    job.fail(Code::usage, "only one spec can be standard input", "name a file");
  std::optional<reports::Comparison> found;
  job.run_checked(/*needs_dfa=*/true, [&](const driver::CheckResult& first) {
    const driver::CheckResult* second = job.load(options.other_spec, protocol);
    if (second == nullptr) return;
    found.emplace(
        std::array{job.file_name(), display_name(options.other_spec)}, *first.dfa, *second->dfa,
        question,
        compare(side_of(first), side_of(*second), question == Question::keeping, job.budget()));
  });
  if (!found) {
    const Outcome outcome =
        job.report("", [](llvm::json::OStream& json) { json.attribute("relation", nullptr); });
    return outcome == Outcome::rejected ? Outcome::bad_call : outcome;
  }

  job.print(shared.is_json() ? found->json() : found->text(job.sources()));
  job.print_diagnostics();
  if (!job.is_accepted()) return Outcome::bad_call;
  return found->outcome();
}

}  // namespace gtc::tool
