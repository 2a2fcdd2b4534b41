#include "backends/html/explorer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/UniqueVector.h>

#include <map>

#include "backends/graphviz.h"
#include "backends/html/explorer_values.h"
#include "backends/html/page.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/route.h"
#include "compiler/pictures/clauses.h"
#include "compiler/pictures/explorer_tables.h"
#include "compiler/pictures/outline_diagram.h"
#include "compiler/pictures/outline_explorer.h"
#include "compiler/support/render.h"
#include "compiler/support/text.h"

namespace gtc::html {
namespace {

using llvm::json::OStream;

/// The UTF-16 offset, as JavaScript counts, of each byte of `text` and of its end.
std::vector<std::uint32_t> utf16_offsets(std::string_view text) {
  std::vector<std::uint32_t> offsets{0};
  for (const char c : text) {
    const std::uint32_t units = static_cast<unsigned char>(c) >= 0xF0U ? 2 : 1;
    offsets.push_back(offsets.back() + (is_continuation(c) ? 0 : units));
  }
  return offsets;
}

/// The protocol whose description, roles and timers the page shows.
const Protocol& protocol_shown(const driver::Spec& spec, const Vocabulary* vocabulary) {
  static const Protocol none;
  if (vocabulary != nullptr) return vocabulary->protocol();
  const auto* type = spec.as<driver::GlobalType>();
  return type != nullptr ? *type->protocol : none;
}

/// Names the settings. Of two settings for one name, only the later counts.
std::string settings_caption(const std::vector<std::string>& settings) {
  std::map<llvm::StringRef, std::string> by_name;
  for (const llvm::StringRef setting : settings)
    by_name[setting.split('=').first] = "-D " + shortened(valid_utf8(setting), 200);
  return concat("drawn with ", llvm::join(llvm::make_second_range(by_name), " "),
                ", which the source below does not show");
}

/// Writes the page's JSON, which is `ExplorerData` in pages/types.d.ts.
class ExplorerWriter {
 public:
  /// `vocabulary` is that of the nodes' labels. It is null only if there are no nodes.
  ExplorerWriter(const driver::Spec& spec, const driver::CheckResult& result,
                 const Vocabulary* vocabulary, const Sources& sources, const ExplorerTables& tables,
                 OStream& json)
      : spec_(spec),
        result_(result),
        vocabulary_(vocabulary),
        protocol_(protocol_shown(spec, vocabulary)),
        sources_(sources.without_folders()),
        tables_(tables),
        json_(json) {}

  PageNumbers& numbers() { return numbers_; }

  void write_tables(const std::vector<Diagnostic>& found, const Diagnostics& diagnostics,
                    const std::vector<std::string>& settings) {
    json_.attribute("title", spec_.name());
    json_.attribute("captions", captions(settings));
    write_each("roles", protocol_.roles, [&](const Role& role) { json_.value(role.name); });
    write_each("states", tables_.nodes,
               [&](const ExplorerTables::Node& node) { write_node(node); });
    write_each("locks", tables_.locks, [&](const ExplorerTables::Lock& lock) {
      json_.value(llvm::json::Object{
          {"name", lock.name}, {"reason", lock.reason}, {"place", number_in(places_, lock.place)}});
    });
    write_each("faults", llvm::zip(found, tables_.traces), [&](const auto& each) {
      json_.object([&] {
        write_fault(std::get<0>(each), diagnostics.is_error(std::get<0>(each)), std::get<1>(each));
      });
    });
  }

  void write_arrows(const std::vector<Diagram::Arrow>& arrows) {
    write_each("arrows", arrows, [&](const Diagram::Arrow& arrow) {
      llvm::json::Array events;
      for (const LabelId label : arrow.labels) {
        if (events_.idFor(label) != 0) events.emplace_back(number_in(events_, label));
      }
      json_.value(llvm::json::Array{arrow.from, arrow.to, std::move(events)});
    });
  }

  /// Events and places are numbered as they are written, so their own lists come last.
  void write_numbered() {
    write_each("events", events_,
               [&](LabelId label) { json_.object([&] { write_event(label); }); });
    write_places();
  }

 private:
  template <class Items, class Write>
  void write_each(llvm::StringRef key, const Items& items, Write write) {
    json_.attributeArray(key, [&] {
      for (const auto& item : items) write(item);
    });
  }

  std::vector<std::string> captions(const std::vector<std::string>& settings) const {
    std::vector<std::string> lines;
    if (!protocol_.description.empty() && !result_.information)
      lines.push_back(shortened(on_one_line(protocol_.description), 400));
    llvm::append_range(lines, scope_captions(result_));
    if (!settings.empty()) lines.push_back(settings_caption(settings));
    if (!follows_values(result_) && !protocol_.timers.empty()) {
      lines.emplace_back(
          "a timeout that is armed may fire at any moment here, and deadlines do not pass");
    } else if (llvm::any_of(protocol_.timers,
                            [](const Timer& timer) { return timer.timeout.has_value(); })) {
      lines.emplace_back("a timeout that is armed may also be taken before it is due");
    }
    const auto visited = static_cast<std::size_t>(llvm::count_if(
        tables_.nodes, [](const ExplorerTables::Node& each) { return each.is_visited; }));
    if (visited < tables_.nodes.size())
      lines.push_back(concat("the page goes on from only ", counted(visited, "state"),
                             ", nearest to the start"));
    return lines;
  }

  void write_node(const ExplorerTables::Node& node) {
    json_.array([&] {
      json_.value(index(node.state));
      json_.value((node.is_final ? 1 : 0) + (node.is_visited ? 0 : 2));
      json_.array([&] {
        for (const Edge edge : node.edges) {
          json_.value(number_in(events_, edge.label));
          json_.value(index(edge.target));
        }
      });
      json_.array([&] {
        for (const Span place : node.places) json_.value(number_in(places_, place));
      });
      json_.value(node.locks);
    });
  }

  void write_fault(const Diagnostic& diagnostic, bool is_error, const std::optional<Trace>& trace) {
    json_.attribute("severity", is_error ? "error" : "warning");
    json_.attribute("code", llvm::StringRef(name(diagnostic.code)));
    json_.attribute("message", valid_utf8(diagnostic.message));
    json_.attribute("text", to_text(diagnostic, is_error, sources_));
    if (trace) {
      write_each("trace", *trace, [&](LabelId label) { json_.value(number_in(events_, label)); });
    } else {
      json_.attribute("trace", nullptr);
    }
    write_each("marks", diagnostic.marks, [&](const Mark& mark) {
      json_.value(llvm::json::Object{{"place", number_in(places_, mark.span.as_written())},
                                     {"label", valid_utf8(mark.label)}});
    });
  }

  void write_event(LabelId id) {
    const Label label = vocabulary_->labels()[id];
    const Symbol& symbol = vocabulary_->alphabet().symbols[label.symbol];
    const std::string action = written_action(protocol_, label.action);
    std::string unique = concat(vocabulary_->direction(label.symbol), vocabulary_->name_of(label),
                                action.empty() ? "" : " ", action);
    while (!names_.insert(unique).second) unique += '\'';
    const Route route = route_of(protocol_, symbol);
    json_.attribute("name", unique);
    json_.attribute("label", short_name(*vocabulary_, id));
    json_.attribute("from", route.from ? llvm::json::Value(index(*route.from)) : nullptr);
    write_each("to", route.to, [&](RoleId role) { json_.value(index(role)); });
    json_.attribute("timeout", timer_of(protocol_, symbol).has_value());
    json_.attribute("detail", arrow_tooltip(*vocabulary_, {id}));
  }

  void write_places() {
    llvm::UniqueVector<FileId> files;
    files.insert(sources_.origin(spec_.span()).file);
    std::map<FileId, std::vector<std::uint32_t>> offsets;
    write_each("places", places_, [&](Span place) {
      place = sources_.origin(place);
      std::vector<std::uint32_t>& own = offsets[place.file];
      if (own.empty()) own = utf16_offsets(sources_[place.file].text());
      json_.value(
          llvm::json::Array{number_in(files, place.file), own[place.begin], own[place.end]});
    });
    write_each("files", files, [&](FileId file) {
      json_.value(llvm::json::Object{{"name", sources_[file].name()},
                                     {"text", llvm::StringRef(sources_[file].text())}});
    });
  }

  const driver::Spec& spec_;
  const driver::CheckResult& result_;
  const Vocabulary* vocabulary_;
  const Protocol& protocol_;
  Sources sources_;
  const ExplorerTables& tables_;
  OStream& json_;
  PageNumbers numbers_;
  llvm::UniqueVector<LabelId>& events_ = numbers_.events;
  llvm::UniqueVector<Span>& places_ = numbers_.places;
  llvm::StringSet<> names_;
};

/// The diagram of the whole automaton. There is none if it would be too large to read.
std::optional<Diagram> whole_diagram(const driver::CheckResult& result,
                                     const Vocabulary* vocabulary,
                                     const ExplorerTables& tables) try {
  Automaton own;
  if (!result.dfa) {
    if (tables.nodes.empty() || tables.nodes.size() > max_page_diagram_states ||
        llvm::any_of(tables.nodes,
                     [](const ExplorerTables::Node& each) { return !each.is_visited; }))
      return std::nullopt;
    for (const ExplorerTables::Node& node : tables.nodes)
      own.add_state(node.is_final ? GuardId::always : GuardId::never, node.edges);
  }
  const Automaton& graph = result.dfa ? result.dfa->automaton() : own;
  if (graph.state_count() > max_page_diagram_states ||
      graph.edge_count() > 4 * max_page_diagram_states)
    return std::nullopt;
  return bare_diagram(result, *vocabulary, graph);
} catch (const TooLarge&) {
  return std::nullopt;
}

/// The same for a spec with keys or collections. It also fills in the `places`, which do not need
/// the diagram, unless the outline itself is too large.
std::optional<Diagram> outline_diagram_for(const driver::Spec& spec,
                                           const driver::CheckResult& result,
                                           const Vocabulary& vocabulary,
                                           const ExplorerTables& tables, const Budget& budget,
                                           OutlinePlaces& places) try {
  const Outline outline = make_outline(spec, result, {}, budget);
  places = places_in_outline(tables, vocabulary, outline, budget);
  Diagram diagram = bare_diagram(outline, result);
  if (diagram.nodes.size() > max_page_diagram_states ||
      diagram.arrows.size() > 4 * max_page_diagram_states)
    return std::nullopt;
  relabel_arrows(diagram, vocabulary, outline);
  return diagram;
} catch (const TooLarge&) {
  return std::nullopt;
}

}  // namespace

std::string explorer_page(const driver::Spec& spec, const driver::CheckResult& result,
                          const Sources& sources, const Diagnostics& diagnostics,
                          const ExplorerOptions& options, const Budget& budget) {
  const std::vector<Diagnostic> found = diagnostics.sorted();
  const ExplorerTables tables = make_explorer_tables(result, found, options.depth, budget);

  std::optional<Vocabulary> explored;
  const Vocabulary* vocabulary = result.dfa.get();
  if (result.system && (!result.dfa || follows_values(result))) {
    const Vocabulary& known = result.dfa ? *result.dfa : *result.vocabulary;
    vocabulary = &explored.emplace(known.with_labels_of(*result.system));
  }
  OutlinePlaces places;
  const std::optional<Diagram> diagram =
      is_outlined(result) && vocabulary != nullptr
          ? outline_diagram_for(spec, result, *vocabulary, tables, budget, places)
          : whole_diagram(result, vocabulary, tables);
  const std::optional<std::string> picture =
      diagram ? render_diagram(*diagram, FileFormat::svg) : std::nullopt;

  return page("explorer.html", [&](OStream& json) {
    json.attribute("svg", picture ? llvm::json::Value(valid_utf8(*picture)) : nullptr);
    ExplorerWriter writer(spec, result, vocabulary, sources, tables, json);
    writer.write_tables(found, diagnostics, options.settings);
    writer.write_arrows(picture ? diagram->arrows : std::vector<Diagram::Arrow>());
    if (follows_values(result)) {
      json.attributeObject("values", [&] {
        write_values(json, {result, *vocabulary, tables, places, found, budget}, writer.numbers());
      });
    }
    writer.write_numbered();
  });
}

}  // namespace gtc::html
