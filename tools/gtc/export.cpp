// gtc export: write a protocol in another notation, or its automaton for other tools.
#include "backends/export.h"
#include "compiler/driver/as_type.h"
#include "compiler/printer/source_text.h"
#include "compiler/support/text.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

Outcome export_promela(Job& job, const SharedOptions& shared, const DeploymentOptions& options) {
  job.check_output_name(FileFormat::promela);
  if (!shared.role.empty())
    job.fail(Code::unsupported, "a Promela model has all the roles", "leave out `--role`");
  const Question question{Order::strict, options.channels(),
                          options.bound == 0 ? Deepening::on : Deepening::off};
  const auto write = [&](const Deployment& deployment, WorkBudget& work) {
    Channels channels = options.channels();
    if (options.bound == 0) channels.bound = promela_channel_bound(deployment, channels, work);
    job.write(shared.output, to_promela(deployment, channels));
  };
  return job.run_deployed(options, question, usual_promela_transitions, write, shared.output);
}

void export_automaton(Job& job, const SharedOptions& shared, FileFormat format) {
  const bool is_json = format == FileFormat::json;
  job.run_checked(/*needs_dfa=*/true, [&](const driver::CheckResult& result) {
    if (!job.is_accepted()) return;
    if (is_outlined(result)) {
      const Outline outline = make_outline(job.loaded(), result, {}, job.budget());
      job.write(shared.output, is_json ? to_json(outline, *result.dfa) : to_aut(outline));
    } else {
      job.write(shared.output, is_json ? to_json(*result.dfa) : to_aut(*result.dfa));
    }
  });
}

/// A global type is written as it stands, even if it would be rejected. Any other spec is written
/// from its automaton.
void export_type(Job& job, const SharedOptions& shared, FileFormat format) {
  if (!shared.role.empty())
    job.fail(Code::unsupported, concat("`--to ", name(format), "` writes the whole protocol"),
             "leave out `--role`, or use `gtc draw --role`");
  const auto write = [&](const Dfa* dfa) {
    const bool is_gt = format == FileFormat::gt;
    const WrittenSpec spec =
        as_written(job.loaded(), dfa, job.diagnostics(), {.main = is_gt ? "main" : "Main"});
    const bool is_mermaid = format == FileFormat::mermaid;
    const std::string text =
        is_gt ? laid_out(spec).text() : (is_mermaid ? to_mermaid : to_plantuml)(spec);
    driver::check_readable(concat("spec.", name(format)), text, job.loaded().span());
    job.write(shared.output, text, is_gt);
  };
  if (job.is_bspl() || notation_of(shared.spec) == Notation::pnml) {
    job.run_to_dfa([&](const Dfa& dfa) { write(&dfa); });
  } else {
    job.run([&](const driver::Spec&) {
      if (job.is_accepted()) write(nullptr);
    });
  }
}

}  // namespace

Outcome run_export(const SharedOptions& shared, const ExportOptions& options) {
  Job job(shared);
  const DeploymentOptions& deployment = options.deployment;
  const FileFormat format = format_named(options.format).value_or(FileFormat::foreign);
  if (format == FileFormat::promela) return export_promela(job, shared, deployment);

  if (format < FileFormat::json || format >= FileFormat::dot) {
    job.fail(Code::unsupported, concat("cannot export to ", ticked(options.format)),
             "`--to` takes json, aut, promela, bspl, gt, mermaid and plantuml");
  } else if (!deployment.agents.empty() || deployment.keeps_order || deployment.bound != 0) {
    job.fail(Code::usage, "`--with`, `--channels` and `--bound` are for `--to promela`",
             "leave them out");
  } else {
    job.check_output_name(format);
  }
  if (format == FileFormat::bspl) {
    if (!job.is_bspl() || !shared.role.empty())
      job.fail(Code::unsupported, "`--to bspl` takes a whole BSPL or Splee protocol",
               "use `--to json` for an automaton");
    job.run([&](const driver::Spec& spec) {
      if (job.is_accepted())
        job.write(shared.output, to_bspl(*spec.as<bspl::InformationProtocol>()));
    });
  } else if (format > FileFormat::bspl) {
    export_type(job, shared, format);
  } else {
    export_automaton(job, shared, format);
  }
  return job.report(shared.output);
}

}  // namespace gtc::tool
