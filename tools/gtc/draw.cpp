// gtc draw: draw the automaton, or what is wrong with the spec.
#include "backends/graphviz.h"
#include "backends/html/explorer.h"
#include "compiler/support/text.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

/// The format that `--to` names, or else the output's extension.
FileFormat choose_picture_format(Job& job, const std::string& to, const std::string& output) {
  const std::string extension = to.empty() ? extension_of(output) : "." + to;
  const std::optional<FileFormat> format = format_of_extension(extension);
  if (format && is_picture(*format)) {
    if (!to.empty()) job.check_output_name(*format);
    return *format;
  }
  if (!extension.empty())
    job.fail(Code::unsupported, concat("cannot draw a ", extension, " file"),
             "name a .dot, .svg, .png or .html file");
  return FileFormat::dot;
}

void check_diagram_options(Job& job, const SharedOptions& shared, const DiagramOptions& options,
                           FileFormat format) {
  if (format == FileFormat::html && (options.raw || options.flow))
    job.fail(Code::unsupported, "the explorer page shows the minimal automaton",
             "leave out `--raw` and `--flow`, or name a .svg file");
  if (options.raw && notation_of(shared.spec) == Notation::pnml)
    job.fail(Code::unsupported, "a net has no (type, DCS) states", "leave out `--raw`");
  if (options.raw && !shared.role.empty())
    job.fail(Code::unsupported, "a role's view has no raw states", "leave out `--raw`");
  if (options.raw) job.refuse_bspl("`--raw`");
  if (options.flow && (!job.is_bspl() || options.depth || !shared.role.empty()))
    job.fail(Code::unsupported, "`--flow` draws a whole BSPL or Splee protocol",
             "leave it out, or `--role` and `--depth`");
}

void write_diagram(Job& job, const driver::CheckResult& result, const DiagramOptions& options,
                   FileFormat format, const std::string& output) {
  const std::optional<Diagram> diagram = make_diagram(job.loaded(), result, options, job.budget());
  if (!diagram) return;
  if (const std::optional<std::string> bytes = render_diagram(*diagram, format)) {
    job.write(output, *bytes);
  } else {
    job.fail(Code::unsupported, concat("this system's Graphviz cannot draw ", output),
             "install Graphviz with its plugins, or write a .dot file");
  }
}

}  // namespace

Outcome run_draw(const SharedOptions& shared, const DrawOptions& options) {
  Job job(shared);
  const DiagramOptions& diagram = options.diagram;
  const FileFormat format = choose_picture_format(job, options.format, shared.output);
  check_diagram_options(job, shared, diagram, format);
  job.run_checked(/*needs_dfa=*/!diagram.flow, [&](const driver::CheckResult& result) {
    if (format == FileFormat::html) {
      job.write(shared.output,
                html::explorer_page(job.loaded(), result, job.sources(), job.diagnostics(),
                                    {diagram.depth, shared.inputs.settings}, job.budget()));
      return;
    }
    try {
      write_diagram(job, result, diagram, format, shared.output);
    } catch (const TooLarge&) {
      // The run to a fault is worth drawing even without most of the states around it.
      if (diagram.depth || !result.has_faulty_run()) throw;
      write_diagram(job, result, {.raw = diagram.raw, .depth = 1}, format, shared.output);
    }
  });
  return job.report(shared.output);
}

}  // namespace gtc::tool
