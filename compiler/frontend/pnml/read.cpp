#include "compiler/frontend/pnml/read.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <pugixml.hpp>

#include <algorithm>
#include <utility>

#include "compiler/frontend/pnml/extensions.h"
#include "compiler/frontend/pnml/labels.h"
#include "compiler/frontend/syntax.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::pnml {
namespace {

using llvm::StringRef;
using pugi::xml_node;

std::string name_of(xml_node node) {
  StringRef name = text_of(node.child("name"));
  if (name.empty()) name = node.attribute("name").value();  // as TAPAAL writes it
  return valid_utf8(name.empty() ? node.attribute("id").value() : name);
}

std::vector<xml_node> nets_of(const pugi::xml_document& document) {
  const auto nets = document.child("pnml").children("net");
  return {nets.begin(), nets.end()};
}

/// A name for each net. Nets that share a name are called by their ids instead.
std::vector<std::string> names_of(const std::vector<xml_node>& nets) {
  llvm::StringMap<std::size_t> uses;
  for (const xml_node net : nets) ++uses[name_of(net)];
  std::vector<std::string> names;
  for (const xml_node net : nets) {
    names.push_back(uses[name_of(net)] > 1 ? valid_utf8(net.attribute("id").value())
                                           : name_of(net));
    if (names.back().empty()) names.back() = concat("net", names.size());
  }
  return names;
}

/// The children of a net and of all its pages, in the order of the file.
std::vector<xml_node> parts_of(xml_node net) {
  std::vector<xml_node> parts;
  for (std::vector<xml_node> pending{net}; !pending.empty();) {
    const xml_node node = pending.back();
    pending.pop_back();
    if (node != net && StringRef(node.name()) != "page") {
      parts.push_back(node);
      continue;
    }
    for (xml_node child = node.last_child(); !child.empty(); child = child.previous_sibling())
      pending.push_back(child);
  }
  return parts;
}

/// Whether the transition is marked as invisible, in one of the ways that ProM and PM4Py use.
bool is_silent(xml_node transition) {
  const auto says_so = [](xml_node tool) {
    return StringRef(tool.attribute("activity").value()).contains("$invisible$") ||
           tool.attribute("invisible").as_bool() ||
           tool.find_child_by_attribute("property", "key", "invisible").text().as_bool();
  };
  return transition.attribute("invisible").as_bool() ||
         std::ranges::any_of(transition.children("toolspecific"), says_so);
}

class NetReader {
 public:
  NetReader(const Sources& sources, FileId file, Diagnostics& diagnostics)
      : locator_(sources, file), diagnostics_(diagnostics) {}

  std::optional<Net> read(xml_node root, std::string name) && {
    net_ = {std::move(name), span_of(root)};
    const std::vector<xml_node> parts = parts_of(root);
    is_high_level_ = is_high_level(root, parts);
    if (const std::optional<Extension> extension = find_extension(root, parts, is_high_level_))
      refuse(*extension);
    std::vector<xml_node> arcs;
    std::vector<xml_node> finals;
    for (const xml_node node : parts) {
      const StringRef kind = node.name();
      if (kind == "place") add_place(node);
      if (kind == "transition") add_transition(node);
      if (kind == "referencePlace" || kind == "referenceTransition")
        declare(node, {.referred = node});
      if (kind == "finalmarkings") llvm::append_range(finals, node.children("marking"));
      if (kind == "arc") arcs.push_back(node);
    }
    for (const xml_node arc : arcs) add_arc(arc);
    if (!own_final_.empty()) elements_.finals.push_back(own_final_);
    for (const xml_node marking : finals) add_final(marking);
    if (has_error_) return std::nullopt;
    if (is_high_level_) return read_symmetric_net(locator_, parts, elements_, net_);
    net_.initial = plain_marking(elements_.initial);
    for (const NetElements::Marking& each : elements_.finals)
      net_.finals.push_back(plain_marking(each));
    for (const auto& [transition, own] : llvm::zip(net_.transitions, elements_.transitions)) {
      transition.takes = plain_marking(own.takes);
      transition.gives = plain_marking(own.gives);
    }
    return std::move(net_);
  }

 private:
  /// What an XML id refers to: a place, or else a transition.
  struct Node {
    std::optional<PlaceId> place = {};
    std::size_t transition = 0;
    /// For a reference to a node on another page, its element. It is replaced once it has been
    /// followed.
    xml_node referred = {};
    bool is_broken = false;
  };

  Span span_of(xml_node node) const { return locator_.span_of(node); }

  void fail(Code code, std::string message, xml_node node, std::string help) {
    has_error_ = true;
    diagnostics_.report(code, std::move(message), {{span_of(node)}}, std::move(help));
  }

  [[noreturn]] void refuse(const Extension& extension) const {
    throw Failure(Code::unsupported, concat("gtc does not read ", extension.description),
                  {{span_of(extension.node)}},
                  is_high_level_ ? "export it as a standard symmetric net"
                                 : "export it as a plain place/transition net");
  }

  std::uint32_t count_of(xml_node annotation, std::uint32_t least) {
    if (annotation.empty()) return least;
    StringRef text = text_of(annotation);
    text.consume_front("Default,");  // PIPE names the tokens' one colour
    std::uint32_t count = 0;
    if (!text.getAsInteger(10, count) && count >= least && count <= max_place_tokens) return count;
    fail(Code::invalid,
         concat(ticked(valid_utf8(text)), " is no whole number from ", least, " to ",
                with_commas(max_place_tokens)),
         annotation, "write the number of tokens in `<text>`");
    return least;
  }

  void declare(xml_node node, Node meaning) {
    const StringRef id = node.attribute("id").value();
    if (id.empty()) {
      fail(Code::invalid, concat("this ", node.name(), " has no `id`"), node, "give it one");
    } else if (!nodes_.try_emplace(id, meaning).second) {
      fail(Code::duplicate, concat("the id ", ticked(valid_utf8(id)), " is used twice"), node,
           "give each place and transition its own");
    }
  }

  void add_place(xml_node node) {
    const PlaceId id = net_.places.add({name_of(node), span_of(node)});
    declare(node, {id});
    elements_.places.add(node);
    add_tokens(elements_.initial, {id, node, node.child("hlinitialMarking"),
                                   count_of(node.child("initialMarking"), 0)});
    add_final_tokens(own_final_, id, node.child("finalMarking"));
  }

  void add_transition(xml_node node) {
    declare(node, {.transition = net_.transitions.size()});
    net_.transitions.push_back({name_of(node), span_of(node), is_silent(node)});
    elements_.transitions.push_back({node});
  }

  /// The node that an attribute names, after following references. If there is none, reports an
  /// error and returns null. A reference is marked as broken while it is being followed, which
  /// stops a cycle.
  const Node* find(xml_node node, const char* attribute) {
    std::vector<Node*> passed;
    for (;;) {
      const StringRef id = node.attribute(attribute).value();
      const auto found = nodes_.find(id);
      if (found == nodes_.end() || found->second.is_broken) {
        fail(Code::undefined,
             concat("the `", attribute, "` of this ", node.name(), ", ", ticked(valid_utf8(id)),
                    ", is no place or transition"),
             node, "name the `id` of one");
        return nullptr;
      }
      Node& meaning = found->second;
      if (meaning.referred.empty()) {
        for (Node* each : passed) *each = meaning;
        return &meaning;
      }
      meaning.is_broken = true;
      passed.push_back(&meaning);
      node = meaning.referred;
      attribute = "ref";
    }
  }

  static void add_tokens(NetElements::Marking& marking, const NetElements::Tokens& tokens) {
    if (tokens.count > 0 || !tokens.label.empty()) marking.push_back(tokens);
  }

  /// In a high-level net, an entry of a final marking may have a term in place of a number.
  void add_final_tokens(NetElements::Marking& marking, PlaceId place, xml_node entry) {
    const bool has_term = is_high_level_ && !entry.child("structure").empty();
    add_tokens(marking,
               {place, entry, has_term ? entry : xml_node(), has_term ? 0 : count_of(entry, 0)});
  }

  Marking plain_marking(const NetElements::Marking& given) const {
    Marking marking;
    for (const NetElements::Tokens& each : given) {
      marking[each.place] += each.count;
      if (marking[each.place] <= max_place_tokens) continue;
      throw TooLarge(concat("this makes more than ", counted(max_place_tokens, "token")),
                     "use fewer", {{span_of(each.owner)}});
    }
    return marking;
  }

  void add_arc(xml_node node) {
    const Node* source = find(node, "source");
    const Node* target = find(node, "target");
    const std::uint32_t weight = count_of(node.child("inscription"), 1);
    const xml_node label = node.child("hlinscription");
    if (source == nullptr || target == nullptr) return;
    if (source->place && !target->place) {
      add_tokens(elements_.transitions[target->transition].takes,
                 {*source->place, node, label, weight});
    } else if (target->place && !source->place) {
      add_tokens(elements_.transitions[source->transition].gives,
                 {*target->place, node, label, weight});
    } else {
      fail(Code::invalid, concat("this arc joins two ", source->place ? "places" : "transitions"),
           node, "an arc joins a place and a transition");
    }
  }

  /// Adds a final marking. An empty one is ignored, since tools write that when they know of none.
  void add_final(xml_node node) {
    NetElements::Marking marking;
    for (const xml_node entry : node.children("place")) {
      const Node* found = find(entry, "idref");
      if (found == nullptr) continue;
      if (found->place) {
        add_final_tokens(marking, *found->place, entry);
      } else {
        fail(Code::invalid, "a final marking has a transition", entry, "name a place");
      }
    }
    if (!marking.empty()) elements_.finals.push_back(std::move(marking));
  }

  Locator locator_;
  Diagnostics& diagnostics_;
  /// Until the end of `read`, this has only names and spans, and `elements_` has the rest.
  Net net_;
  NetElements elements_;
  llvm::StringMap<Node> nodes_;
  /// The final marking that the places' own `finalMarking` elements give.
  NetElements::Marking own_final_;
  bool is_high_level_ = false;
  bool has_error_ = false;
};

pugi::xml_parse_result load(pugi::xml_document& document, const SourceFile& file) {
  return document.load_buffer(file.text().data(), file.text().size());
}

/// Converts Latin-1, which ProM writes, to UTF-8. pugixml does the same internally, and its offsets
/// refer to the converted text.
std::string from_latin1(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80U) text += static_cast<char>(0xC0U | (byte >> 6U));
    text += static_cast<char>(byte >= 0x80U ? 0x80U | (byte & 0x3FU) : byte);
  }
  return text;
}

}  // namespace

std::optional<Net> read(Sources& sources, FileId file, const Inputs& inputs,
                        Diagnostics& diagnostics) {
  refuse_settings(inputs, "a Petri net");
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = load(document, sources[file]);
  if (parsed.encoding == pugi::encoding_latin1)
    file = sources.add(SourceFile(sources[file].name(), from_latin1(sources[file].text())));
  if (!check_is_text(sources, file, diagnostics)) return std::nullopt;
  const std::vector<xml_node> nets = nets_of(document);
  if (!parsed || nets.empty()) {
    const auto size = static_cast<std::ptrdiff_t>(sources[file].text().size());
    const auto offset = static_cast<std::uint32_t>(std::min(parsed.offset, size));
    throw Failure(parsed ? Code::undefined : Code::syntax,
                  parsed ? "the file has no net"
                         : "the XML is malformed: " + StringRef(parsed.description()).lower(),
                  {{{file, offset, offset}}},
                  "a file looks like `<pnml><net id=\"n\"> ... </net></pnml>`");
  }
  const std::vector<std::string> names = names_of(nets);
  const auto chosen = inputs.protocol.empty() && names.size() == 1
                          ? names.begin()
                          : llvm::find(names, inputs.protocol);
  if (chosen == names.end()) throw no_such_protocol(sources[file].name(), inputs.protocol, names);
  return NetReader(sources, file, diagnostics)
      .read(nets[static_cast<std::size_t>(chosen - names.begin())], *chosen);
}

std::vector<std::string> net_names(const Sources& sources, FileId file) {
  pugi::xml_document document;
  return load(document, sources[file]) ? names_of(nets_of(document)) : std::vector<std::string>();
}

}  // namespace gtc::pnml
