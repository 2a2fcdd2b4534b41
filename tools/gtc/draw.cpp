// gtc draw: draw the automaton, or what is wrong with the spec.
#include "backends/graphviz.h"
#include "compiler/support/text.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

PictureFormat picture_format(Job& job, const std::string& extension) {
  if (extension == ".svg") return PictureFormat::svg;
  if (extension == ".png") return PictureFormat::png;
  if (!extension.empty() && extension != ".dot" && extension != ".gv") {
    job.fail(Code::unsupported, concat("cannot draw a ", extension, " file"),
             "name a .dot, .svg or .png file");
  }
  return PictureFormat::dot;
}

void draw(Job& job, const Compiled& compiled, const DiagramOptions& options, PictureFormat format,
          const std::string& output) {
  const std::optional<Diagram> diagram = make_diagram(compiled, options, job.budget());
  if (!diagram) return;
  if (const std::optional<std::string> bytes = render_diagram(*diagram, format)) {
    job.write(output, *bytes);
  } else {
    job.fail(Code::unsupported, concat("this system's Graphviz cannot draw ", output),
             "install Graphviz with its plugins, or write a .dot file");
  }
}

}  // namespace

Outcome run_draw(const SharedOptions& shared, const Paths& paths, const DiagramOptions& options,
                 const std::string& format) {
  Job job(shared, paths.spec);
  const PictureFormat picture =
      picture_format(job, format.empty() ? extension_of(paths.output) : "." + format);
  if (options.raw && !shared.role.empty())
    job.fail(Code::unsupported, "a role's view has no raw states", "leave out `--raw`");
  if (options.raw) job.refuse_information("`--raw`");
  if (options.flow && (!job.is_information() || options.depth || !shared.role.empty()))
    job.fail(Code::unsupported, "`--flow` draws a whole BSPL or Splee protocol",
             "leave it out, or `--role` and `--depth`");
  job.run(options.flow ? Goal::verdicts : Goal::automaton, [&](const Compiled& compiled) {
    try {
      draw(job, compiled, options, picture, paths.output);
    } catch (const TooLarge&) {
      if (options.depth || (!compiled.conflict && !compiled.deadlock && !compiled.fault)) throw;
      draw(job, compiled, {.raw = options.raw, .depth = 1}, picture,
           paths.output);  // the fault is what matters
    }
  });
  return job.report(paths.output);
}

}  // namespace gtc::tool
