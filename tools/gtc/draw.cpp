// gtc draw: draw the automaton, or what is wrong with the spec.
#include "backends/graphviz.h"
#include "backends/html/explorer.h"
#include "compiler/support/text.h"
#include "tools/gtc/output_name.h"

namespace gtc::tool {
namespace {

PictureFormat picture_format(Job& job, const std::string& extension) {
  if (extension == ".svg") return PictureFormat::svg;
  if (extension == ".png") return PictureFormat::png;
  if (!extension.empty() && extension != ".dot" && extension != ".gv") {
    job.fail(Code::unsupported, concat("cannot draw a ", extension, " file"),
             "name a .dot, .svg, .png or .html file");
  }
  return PictureFormat::dot;
}

const char* format_name(PictureFormat format) {
  if (format == PictureFormat::dot) return "dot";
  return format == PictureFormat::svg ? "svg" : "png";
}

void draw(Job& job, const driver::CheckResult& result, const DiagramOptions& options,
          PictureFormat format, const std::string& output) {
  const std::optional<Diagram> diagram = make_diagram(job.loaded(), result, options, job.budget());
  if (!diagram) return;
  if (const std::optional<std::string> bytes = render_diagram(*diagram, format)) {
    job.write(output, *bytes);
  } else {
    job.fail(Code::unsupported, concat("this system's Graphviz cannot draw ", output),
             "install Graphviz with its plugins, or write a .dot file");
  }
}

void check_diagram_options(Job& job, const SharedOptions& shared, const Paths& paths,
                           const DiagramOptions& options, bool is_page) {
  if (is_page && (options.raw || options.flow))
    job.fail(Code::unsupported, "the explorer page shows the minimal automaton",
             "leave out `--raw` and `--flow`, or name a .svg file");
  if (options.raw && notation_of(paths.spec) == Notation::pnml)
    job.fail(Code::unsupported, "a net has no (type, DCS) states", "leave out `--raw`");
  if (options.raw && !shared.role.empty())
    job.fail(Code::unsupported, "a role's view has no raw states", "leave out `--raw`");
  if (options.raw) job.refuse_information("`--raw`");
  if (options.flow && (!job.is_information() || options.depth || !shared.role.empty()))
    job.fail(Code::unsupported, "`--flow` draws a whole BSPL or Splee protocol",
             "leave it out, or `--role` and `--depth`");
}

}  // namespace

Outcome run_draw(const SharedOptions& shared, const Paths& paths, const DiagramOptions& options,
                 const std::string& format) {
  Job job(shared, paths.spec);
  const std::string extension = format.empty() ? extension_of(paths.output) : "." + format;
  const bool is_page = extension == ".html" || extension == ".htm";
  const PictureFormat picture = is_page ? PictureFormat::svg : picture_format(job, extension);
  if (!format.empty() && job.is_accepted())
    check_output_name(job, paths.output, is_page ? "html" : format_name(picture));
  check_diagram_options(job, shared, paths, options, is_page);
  job.run_checked(/*needs_dfa=*/!options.flow, [&](const driver::CheckResult& result) {
    if (is_page) {
      job.write(paths.output, html::explorer_page(job.loaded(), result, job.sources(),
                                                  job.diagnostics(), options.depth, job.budget()));
      return;
    }
    try {
      draw(job, result, options, picture, paths.output);
    } catch (const TooLarge&) {
      if (options.depth || !result.has_faulty_run()) throw;
      draw(job, result, {.raw = options.raw, .depth = 1}, picture,
           paths.output);  // the fault is what matters
    }
  });
  return job.report(paths.output);
}

}  // namespace gtc::tool
