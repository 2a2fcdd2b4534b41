// gtc draw: draw the automaton, or what is wrong with the spec.
#include "backends/graphviz.h"
#include "compiler/support/text.h"
#include "tools/gtc/job.h"

namespace gtc::tool {

Outcome run_draw(const SharedOptions& shared, const Paths& paths, const DiagramOptions& options) {
  Job job(shared, paths.spec);
  const std::string extension = extension_of(paths.output);
  PictureFormat format = PictureFormat::dot;
  if (extension == ".svg") {
    format = PictureFormat::svg;
  } else if (extension == ".png") {
    format = PictureFormat::png;
  } else if (!extension.empty() && extension != ".dot" && extension != ".gv") {
    job.fail(Code::unsupported, concat("cannot draw a ", extension, " file"),
             "name a .dot, .svg or .png file");
  }

  job.run([&](const Compiled& compiled) {
    const std::optional<Diagram> diagram = make_diagram(compiled, options, job.budget());
    if (!diagram) return;
    if (const std::optional<std::string> bytes = render_diagram(*diagram, format)) {
      job.write(paths.output, *bytes);
    } else {
      job.fail(Code::unsupported, concat("this system's Graphviz cannot draw ", paths.output),
               "install Graphviz with its plugins, or write a .dot file");
    }
  });
  return job.report(paths.output);
}

}  // namespace gtc::tool
