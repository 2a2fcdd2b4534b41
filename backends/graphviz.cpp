#include "backends/graphviz.h"

#include <graphviz/cgraph.h>
#include <graphviz/gvc.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <utility>
#include <vector>

#include "backends/child_process.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

constexpr const char* font = "Helvetica";
constexpr const char* text_colour = "#24292f";
constexpr const char* line_colour = "#57606a";
constexpr const char* fill_colour = "#f0f5fb";
constexpr const char* box_colour = "#8250df";
constexpr const char* fault_colour = "#cf222e";
constexpr const char* fault_fill_colour = "#ffebe9";

/// A name and a value. They are mutable strings because older versions of cgraph take `char*`.
using Attribute = std::pair<std::string, std::string>;

void set_defaults(Agraph_t* graph, int kind, std::initializer_list<Attribute> attributes) {
  for (Attribute each : attributes) agattr(graph, kind, each.first.data(), each.second.data());
}

void set(void* object, std::initializer_list<Attribute> attributes) {
  std::string none;
  for (Attribute each : attributes)
    agsafeset(object, each.first.data(), each.second.data(), none.data());
}

/// Joins lines into a label. Graphviz interprets backslashes and HTML entities in a label, so those
/// are escaped. cgraph escapes the quotes itself.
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

Agnode_t* add_node(Agraph_t* graph, std::string name) { return agnode(graph, name.data(), 1); }

Agnode_t* add_state(Agraph_t* graph, std::size_t number, const Diagram::Node& node, bool has_ids) {
  Agnode_t* added = add_node(graph, std::to_string(number));
  set(added, {{"label", label(node.lines)}});
  if (has_ids) set(added, {{"id", concat("state-", number)}});
  if (node.is_final) set(added, {{"peripheries", "2"}});
  if (!node.ending.empty()) set(added, {{"xlabel", label({node.ending})}});
  if (node.is_cut) set(added, {{"style", "filled,rounded,dashed"}});
  if (node.is_faulty)
    set(added, {{"color", fault_colour}, {"fillcolor", fault_fill_colour}, {"penwidth", "2"}});
  return added;
}

/// An arrow is the thicker the more digits its count has, and dotted if that is 0.
void show_uses(Agedge_t* edge, std::uint64_t uses) {
  const std::size_t tenths = 5 + (5 * std::min<std::size_t>(std::to_string(uses).size(), 7));
  set(edge, {{"penwidth", concat(tenths / 10, ".", tenths % 10)}});
  if (uses == 0) set(edge, {{"style", "dotted"}, {"fontcolor", line_colour}});
}

Agnode_t* add_start(Agraph_t* graph, std::string name) {
  Agnode_t* start = add_node(graph, std::move(name));
  set(start, {{"shape", "point"}, {"width", "0.1"}, {"height", "0.1"}, {"fillcolor", line_colour}});
  return start;
}

/// Puts the nodes of each box into a cluster, and points at it from the nodes in which it runs.
void add_boxes(Agraph_t* graph, const Diagram& diagram, const std::vector<Agnode_t*>& nodes) {
  if (!diagram.boxes.empty()) set(graph, {{"compound", "true"}});
  std::vector<Agraph_t*> clusters;
  for (const Diagram::Box& box : diagram.boxes) {
    const std::size_t number = clusters.size();
    std::string name = concat("cluster", number);
    Agraph_t* cluster =
        clusters.emplace_back(agsubg(box.outer ? clusters[*box.outer] : graph, name.data(), 1));
    set(cluster, {{"label", label({box.title})},
                  {"tooltip", label({box.tooltip})},
                  {"labeljust", "l"},
                  {"style", "rounded"},
                  {"margin", "14"},
                  {"color", box_colour},
                  {"fontcolor", box_colour},
                  {"fontsize", "12"}});
    Agnode_t* start = add_start(cluster, concat("start", number));
    const std::size_t end =
        &box == &diagram.boxes.back() ? nodes.size() : diagram.boxes[number + 1].first_node;
    for (std::size_t node = box.first_node; node < end; ++node) agsubnode(cluster, nodes[node], 1);
    agedge(cluster, start, nodes[box.first_node], nullptr, 1);
    for (const std::size_t node : box.runs_in) {
      set(agedge(graph, nodes[node], start, nullptr, 1), {{"lhead", name},
                                                          {"label", "\u00A0runs\u00A0"},
                                                          {"style", "dashed"},
                                                          {"arrowhead", "empty"},
                                                          {"minlen", "2"},
                                                          {"color", box_colour},
                                                          {"fontcolor", box_colour}});
    }
  }
}

Agraph_t* build(const Diagram& diagram) {
  std::string name = "protocol";
  Agraph_t* graph = agopen(name.data(), Agdirected, nullptr);
  std::vector<std::string> heading = diagram.caption;
  heading.insert(heading.begin(), diagram.title);
  // Wide labels need a layout from top to bottom: from left to right, dot leaves no room beside the
  // label of a loop.
  const bool is_upright = diagram.has_text_nodes || diagram.has_wide_arrows;
  set_defaults(graph, AGRAPH,
               {{"label", label(heading)},
                {"tooltip", label(diagram.tooltip)},
                {"labelloc", "t"},
                {"rankdir", is_upright ? "TB" : "LR"},
                {"fontname", font},
                {"fontcolor", text_colour},
                {"fontsize", "13"},
                {"pad", "0.2"},
                {"nodesep", "0.35"},
                {"ranksep", "0.3"}});
  set_defaults(graph, AGNODE,
               {{"shape", diagram.has_text_nodes ? "box" : "circle"},
                {"style", "filled,rounded"},
                {"color", line_colour},
                {"fillcolor", fill_colour},
                {"fontname", font},
                {"fontcolor", text_colour},
                {"fontsize", "11"},
                {"width", "0.4"},
                {"height", "0.4"},
                {"peripheries", "1"},
                {"penwidth", "1"},
                {"margin", diagram.has_text_nodes ? "0.12,0.06" : "0.02"}});
  set_defaults(graph, AGEDGE,
               {{"color", line_colour},
                {"fontname", font},
                {"fontcolor", text_colour},
                {"fontsize", "10"},
                {"arrowsize", "0.7"},
                {"penwidth", "1"}});

  Agnode_t* start = diagram.has_start ? add_start(graph, "start") : nullptr;
  std::vector<Agnode_t*> nodes;
  nodes.reserve(diagram.nodes.size());
  for (const Diagram::Node& node : diagram.nodes)
    nodes.push_back(add_state(graph, nodes.size(), node, diagram.has_ids));

  if (start != nullptr) agedge(graph, start, nodes.front(), nullptr, 1);
  for (const Diagram::Arrow& arrow : diagram.arrows) {
    Agedge_t* edge = agedge(graph, nodes[arrow.from], nodes[arrow.to], nullptr, 1);
    std::vector<std::string> padded;  // or the text would touch its line
    padded.reserve(arrow.lines.size());
    for (const std::string& each : arrow.lines) padded.push_back(concat("\u00A0", each, "\u00A0"));
    const std::string tooltip = label(arrow.tooltip);
    set(edge, {{"label", label(padded)}, {"tooltip", tooltip}, {"labeltooltip", tooltip}});
    if (diagram.has_ids)
      set(edge, {{"id", concat("arrow-", arrow.from, "-", arrow.to, "-",
                               &arrow - diagram.arrows.data())}});
    if (arrow.is_dashed)
      set(edge, {{"style", "dashed"}, {"arrowhead", "tee"}, {"constraint", "false"}});
    if (arrow.is_mutual) set(edge, {{"dir", "both"}, {"arrowtail", "tee"}});
    if (arrow.is_faulty)
      set(edge, {{"color", fault_colour}, {"fontcolor", fault_colour}, {"penwidth", "2"}});
    if (arrow.uses) show_uses(edge, *arrow.uses);
  }
  add_boxes(graph, diagram, nodes);
  return graph;
}

/// A release archive brings Graphviz's plug-ins and a font: see cmake/bundle_archive.cmake. This
/// changes the environment, so only the child process calls it.
void use_bundled_plug_ins() {
  llvm::SmallString<128> folder(llvm::sys::fs::getMainExecutable("gtc", nullptr));
  llvm::sys::path::remove_filename(folder);
  folder += "/../lib/gtc/graphviz";
  if (!llvm::sys::fs::is_directory(folder)) return;
  // NOLINTBEGIN(concurrency-mt-unsafe): the child has one thread
  ::setenv("GVBINDIR", folder.c_str(), /*overwrite=*/1);
  ::setenv("FONTCONFIG_FILE", concat(folder, "/fonts.conf").c_str(), /*overwrite=*/0);
  // NOLINTEND(concurrency-mt-unsafe)
}

bool write_diagram(const Diagram& diagram, FileFormat format, std::FILE* stream) {
  agseterr(AGMAX);  // keeps Graphviz off standard error
  if (format == FileFormat::dot) return agwrite(build(diagram), stream) == 0;
  use_bundled_plug_ins();
  GVC_t* context = gvContext();
  Agraph_t* graph = build(diagram);
  if (format == FileFormat::png) set(graph, {{"dpi", "144"}, {"size", "60,60"}});
  return gvLayout(context, graph, "dot") == 0 &&
         gvRender(context, graph, format == FileFormat::svg ? "svg" : "png", stream) == 0;
}

constexpr const char* smaller_help =
    "draw the part near the start with `--depth N`, or write a .dot file for another tool";

void check_layout_size(const Diagram& diagram) {
  // Estimate the cost of the layout. Each arrow beyond those of a spanning tree may cross every
  // rank, and dot makes a node for each crossing.
  const std::size_t nodes = diagram.nodes.size();
  const std::size_t cost = (std::max(diagram.arrows.size() + 2, nodes) - nodes) * nodes;
  if (nodes <= max_laid_out_states && cost <= max_layout_cost) return;
  throw TooLarge(concat(counted(diagram.nodes.size(), "state"), " and ",
                        counted(diagram.arrows.size(), "arrow"), " are too many to lay out"),
                 smaller_help);
}

}  // namespace

std::optional<std::string> render_diagram(const Diagram& diagram, FileFormat format) {
  if (format != FileFormat::dot) check_layout_size(diagram);
  // dot cannot be interrupted, and version 2.42 crashes on some long, thin graphs. A child process
  // contains both, and its end frees all that Graphviz allocated.
  ChildResult result = run_in_child(max_layout_seconds, [&](std::FILE* stream) {
    return write_diagram(diagram, format, stream);
  });
  if (result.end == ChildResult::End::killed)
    throw TooLarge("Graphviz could not lay this diagram out", smaller_help);
  if (result.end == ChildResult::End::failed) return std::nullopt;
  return std::move(result.output);
}

}  // namespace gtc
