#include "backends/graphviz.h"

#include <graphviz/cgraph.h>
#include <graphviz/gvc.h>
#include <llvm/ADT/ScopeExit.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "compiler/support/text.h"

namespace gtc {
namespace {

constexpr const char* font = "Helvetica";
constexpr const char* ink = "#24292f";
constexpr const char* line = "#57606a";
constexpr const char* paper = "#f0f5fb";
constexpr const char* fault_ink = "#cf222e";
constexpr const char* fault_paper = "#ffebe9";

using Graph = std::unique_ptr<Agraph_t, decltype(&agclose)>;
/// Older versions of cgraph take `char*`, which is why these are strings of their own.
using Attribute = std::pair<std::string, std::string>;

void set_defaults(const Graph& graph, int kind, std::initializer_list<Attribute> attributes) {
  for (Attribute each : attributes)
    agattr(graph.get(), kind, each.first.data(), each.second.data());
}

void set(void* object, std::initializer_list<Attribute> attributes) {
  std::string none;
  for (Attribute each : attributes)
    agsafeset(object, each.first.data(), each.second.data(), none.data());
}

/// Graphviz reads backslash escapes and HTML entities in a label. cgraph sees to the quotes.
std::string label(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& each : lines) {
    if (&each != lines.data()) text += "\\n";
    for (const char c : printable(each)) {
      text += c;
      if (c == '\\') text += '\\';
      if (c == '&') text += "amp;";
    }
  }
  return text;
}

Agnode_t* add_node(const Graph& graph, std::string name) {
  return agnode(graph.get(), name.data(), 1);
}

Agnode_t* add_state(const Graph& graph, std::size_t number, const Diagram::Node& node) {
  Agnode_t* added = add_node(graph, std::to_string(number));
  set(added, {{"label", label(node.lines)}});
  if (node.is_final) set(added, {{"peripheries", "2"}});
  if (node.is_cut) set(added, {{"style", "filled,rounded,dashed"}});
  if (node.is_faulty)
    set(added, {{"color", fault_ink}, {"fillcolor", fault_paper}, {"penwidth", "2"}});
  return added;
}

Graph build(const Diagram& diagram) {
  std::string name = "protocol";
  Graph graph(agopen(name.data(), Agdirected, nullptr), agclose);
  std::vector<std::string> heading = diagram.caption;
  heading.insert(heading.begin(), diagram.title);
  set_defaults(graph, AGRAPH,
               {{"label", label(heading)},
                {"labelloc", "t"},
                {"fontname", font},
                {"fontcolor", ink},
                {"fontsize", "13"},
                {"pad", "0.2"},
                {"nodesep", "0.35"},
                {"ranksep", "0.3"}});
  set_defaults(graph, AGNODE,
               {{"shape", diagram.has_text_nodes ? "box" : "circle"},
                {"style", "filled,rounded"},
                {"color", line},
                {"fillcolor", paper},
                {"fontname", font},
                {"fontcolor", ink},
                {"fontsize", "11"},
                {"width", "0.4"},
                {"height", "0.4"},
                {"peripheries", "1"},
                {"penwidth", "1"},
                {"margin", diagram.has_text_nodes ? "0.12,0.06" : "0.02"}});
  set_defaults(graph, AGEDGE,
               {{"color", line},
                {"fontname", font},
                {"fontcolor", ink},
                {"fontsize", "10"},
                {"arrowsize", "0.7"},
                {"penwidth", "1"}});

  Agnode_t* start = add_node(graph, "start");
  set(start, {{"shape", "point"}, {"width", "0.1"}, {"height", "0.1"}, {"fillcolor", line}});
  std::vector<Agnode_t*> nodes;
  nodes.reserve(diagram.nodes.size());
  for (const Diagram::Node& node : diagram.nodes)
    nodes.push_back(add_state(graph, nodes.size(), node));

  agedge(graph.get(), start, nodes.front(), nullptr, 1);
  for (const Diagram::Arrow& arrow : diagram.arrows) {
    Agedge_t* edge = agedge(graph.get(), nodes[arrow.from], nodes[arrow.to], nullptr, 1);
    std::vector<std::string> padded;  // or the text would touch its line
    for (const std::string& each : arrow.lines) padded.push_back(concat(" ", each, " "));
    set(edge, {{"label", label(padded)}});
    if (arrow.is_faulty)
      set(edge, {{"color", fault_ink}, {"fontcolor", fault_ink}, {"penwidth", "2"}});
  }
  return graph;
}

/// What `write(stream)` writes, unless it returns an error.
template <class Write>
std::optional<std::string> captured(Write write) {
  char* bytes = nullptr;
  std::size_t size = 0;
  std::FILE* stream = open_memstream(&bytes, &size);
  if (stream == nullptr) throw std::bad_alloc();
  const int status = write(stream);
  const bool is_whole = std::fclose(stream) == 0;
  const std::unique_ptr<char, decltype(&std::free)> owner(bytes, std::free);
  if (status != 0 || !is_whole) return std::nullopt;
  return std::string(bytes, size);
}

void check_layout_size(const Diagram& diagram) {
  // Each arrow beyond a tree's may cross every rank, and dot makes a node of each crossing.
  const std::size_t tangle =
      (diagram.arrows.size() + 2 - diagram.nodes.size()) * diagram.nodes.size();
  if (diagram.nodes.size() <= max_laid_out_states && tangle <= max_laid_out_tangle) return;
  throw TooLarge(
      concat(counted(diagram.nodes.size(), "state"), " and ",
             counted(diagram.arrows.size(), "arrow"), " are too many to lay out"),
      "draw the part near the start with `--depth N`, or write a .dot file for another tool");
}

}  // namespace

std::optional<std::string> render_diagram(const Diagram& diagram, PictureFormat format) {
  agseterr(AGMAX);  // keeps Graphviz off standard error
  if (format == PictureFormat::dot) {
    return captured([&](std::FILE* stream) { return agwrite(build(diagram).get(), stream); });
  }
  check_layout_size(diagram);
  const std::unique_ptr<GVC_t, decltype(&gvFreeContext)> context(gvContext(), gvFreeContext);
  const Graph graph = build(diagram);
  set(graph.get(), {{"nslimit", "4"}});
  if (format == PictureFormat::png) set(graph.get(), {{"dpi", "144"}, {"size", "60,60"}});
  if (gvLayout(context.get(), graph.get(), "dot") != 0) return std::nullopt;
  const auto free_layout = llvm::make_scope_exit([&] { gvFreeLayout(context.get(), graph.get()); });
  return captured([&](std::FILE* stream) {
    return gvRender(context.get(), graph.get(), format == PictureFormat::svg ? "svg" : "png",
                    stream);
  });
}

}  // namespace gtc
