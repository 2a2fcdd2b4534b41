#include "compiler/frontend/pnml/extensions.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "compiler/support/text.h"

namespace gtc::pnml {
namespace {

using llvm::StringRef;
using pugi::xml_node;
using Found = std::optional<Extension>;

/// Whether `word` is in a list that `|` separates.
bool is_listed(StringRef word, StringRef list) {
  llvm::SmallVector<StringRef, 24> words;
  list.split(words, '|');
  return llvm::is_contained(words, word);
}

/// Whether an element or attribute is only for drawing or commentary, wherever it occurs.
bool is_decoration(StringRef name) {
  return is_listed(name,
                   "name|graphics|toolspecific|description|documentation|comment|labels|arcpath|"
                   "orientation|angle|x|y|width|height|positionX|positionY|displayName") ||
         name.contains("Offset") || name.starts_with("xml") || name.starts_with("xsi:");
}

/// The children and attributes of an element that are read, or that leave the traces as they are.
struct Vocabulary {
  std::string_view element;
  const char* children;
  const char* attributes;
  /// The further children that it may have in a high-level net.
  const char* labels = "";
};

constexpr std::array vocabularies{
    // TAPAAL keeps its queries and their settings beside the net.
    Vocabulary{"pnml", "net|query|k-bound|feature|constant", ""},
    // The last five declare PIPE's colours, rates and queries, and ProM's data. They are harmless
    // alone: a net that depends on one has other extensions too.
    Vocabulary{"net",
               "place|transition|arc|referencePlace|referenceTransition|finalmarkings|token|"
               "tokenclass|definition|stategroup|variables",
               "", "declaration"},
    Vocabulary{"place", "initialMarking|finalMarking", "id", "type|hlinitialMarking"},
    // Rates only make traces more or less likely, and variables matter only to guards.
    // `find_priorities` judges `priority` and `timed`.
    Vocabulary{"transition", "rate|infiniteServer|player|readVariable|writeVariable|priority|timed",
               "id|invisible|infiniteServer|player|priority|timed", "condition"},
    Vocabulary{"arc", "inscription", "id|source|target", "hlinscription"},
    Vocabulary{"referencePlace", "", "id|ref"},
    Vocabulary{"referenceTransition", "", "id|ref"},
    Vocabulary{"finalmarkings", "marking", "id"},
    Vocabulary{"marking", "place", "id"},
};

/// A child or an attribute that changes nothing as long as it has one of these values.
struct Setting {
  std::string_view name;
  const char* neutral_values;
  const char* meaning;
};

constexpr std::array settings{
    Setting{"capacity", "|0", "a place with a capacity"},
    Setting{"guard", "|true", "a data net"},
    Setting{"inhibitor", "false", "an inhibitor arc"},
    Setting{"reset", "false", "a reset arc"},
    Setting{"read", "false", "a read arc"},
    Setting{"invariant", "|< inf", "a timed net"},
    Setting{"urgent", "false", "a timed net"},
    Setting{"tagged", "false", "a tagged net"},
    Setting{"initialMarking", "0", "tokens in an attribute"},
    Setting{"weight", "1", "a weight outside `<inscription>`"},
    Setting{"inscription", "|1", "an inscription in an attribute"},
};

std::string excerpt(StringRef text) { return ticked(shortened(valid_utf8(text), 60)); }

/// Tools write `<a value="v"/>` as well as `<a><text>v</text></a>`.
StringRef value_of(xml_node node) {
  const pugi::xml_attribute value = node.attribute("value");
  return value.empty() ? text_of(node) : StringRef(value.value()).trim();
}

Found check_setting(const Setting& setting, StringRef value, xml_node node) {
  if (is_listed(value.lower(), setting.neutral_values)) return std::nullopt;
  return Extension{concat(setting.meaning, ", and this has ", ticked(setting.name)), node};
}

/// The texts and the values of attributes in an element, at any depth, apart from its graphics.
std::vector<StringRef> values_within(xml_node element) {
  std::vector<StringRef> values;
  for (std::vector pending{element}; !pending.empty();) {
    const xml_node node = pending.back();
    pending.pop_back();
    if (StringRef(node.name()) == "graphics") continue;
    values.push_back(StringRef(node.value()).trim());
    for (const pugi::xml_attribute each : node.attributes()) {
      const StringRef name = each.name();
      if (name == "name" || (!is_decoration(name) && !is_listed(name, "id|key")))
        values.push_back(StringRef(each.value()).trim());
    }
    llvm::append_range(pending, node.children());
  }
  return values;
}

/// Requires an arc's type to be "normal". Tools put the type in any attribute or child of its
/// element, so all of those are checked.
Found check_arc_type(StringRef type, xml_node node) {
  const StringRef name = node.attribute("key").as_string(node.name());
  std::vector types{type};
  if (is_listed(name.lower(), "type|arctype")) llvm::append_range(types, values_within(node));
  for (const StringRef each : types) {
    if (!each.empty() && !each.equals_insensitive("normal"))
      return Extension{"an arc of the type " + excerpt(each), node};
  }
  return std::nullopt;
}

bool is_arc_type(xml_node owner, StringRef name) {
  return StringRef(owner.name()) == "arc" && is_listed(name.lower(), "type|arctype");
}

/// Checks a child or an attribute of `owner` that is not in its Vocabulary. `node` is the child, or
/// for an attribute the owner.
Found check_unknown(xml_node owner, StringRef name, StringRef value, xml_node node) {
  if (is_decoration(name)) return std::nullopt;
  if (is_arc_type(owner, name)) return check_arc_type(value, node);
  const auto* setting = std::ranges::find(settings, std::string_view(name), &Setting::name);
  if (setting != settings.end()) return check_setting(*setting, value, node);
  if (name == "net") return Extension{"a subprocess, which is a net within a net", node};
  return Extension{concat(node == owner ? "the attribute " : "the element ", excerpt(name),
                          ", which may change what the net allows"),
                   node};
}

/// Checks one named value in the `toolspecific` data of `owner`.
Found check_tool_value(xml_node owner, StringRef name, StringRef value, xml_node node) {
  if (is_arc_type(owner, name)) return check_arc_type(value, node);
  const std::string key = name.lower();
  if (!is_listed(key, "capacity|guard|inhibitor|reset")) return std::nullopt;
  return check_setting(*std::ranges::find(settings, key, &Setting::name), value, node);
}

Found check_tool_data(xml_node owner, xml_node tool) {
  for (std::vector pending{tool}; !pending.empty();) {
    const xml_node node = pending.back();
    pending.pop_back();
    const char* name = node.attribute("key").as_string(node.name());
    if (Found found = check_tool_value(owner, name, value_of(node), node)) return found;
    for (const pugi::xml_attribute each : node.attributes()) {
      if (Found found = check_tool_value(owner, each.name(), each.value(), node)) return found;
    }
    if (!is_decoration(node.name()) || node == tool) llvm::append_range(pending, node.children());
  }
  return std::nullopt;
}

const Vocabulary* vocabulary_of(std::string_view element) {
  const auto* found = std::ranges::find(vocabularies, element, &Vocabulary::element);
  return found != vocabularies.end() ? found : nullptr;
}

/// An element may have each high-level label once, and not beside the plain label that it replaces.
Found check_label(xml_node owner, xml_node label) {
  const StringRef name = label.name();
  if (name == "declaration") return std::nullopt;
  if (label != owner.child(label.name())) return Extension{"a second " + excerpt(name), label};
  const xml_node plain =
      name.starts_with("hl") ? owner.child(name.drop_front(2).str().c_str()) : xml_node();
  if (plain.empty() || text_of(plain) == "0") return std::nullopt;
  return Extension{concat(excerpt(name), " together with ", excerpt(plain.name())), label};
}

Found check_child(xml_node owner, xml_node child, bool is_high_level) {
  const StringRef name = child.name();
  if (child.type() != pugi::node_element) return std::nullopt;
  if (is_high_level && is_listed(name, vocabulary_of(owner.name())->labels))
    return check_label(owner, child);
  if (!is_listed(name, vocabulary_of(owner.name())->children))
    return check_unknown(owner, name, value_of(child), child);
  if (!is_listed(name, "initialMarking|finalMarking|inscription")) return std::nullopt;
  if (child != owner.child(child.name())) return Extension{"a second " + excerpt(name), child};
  if (is_high_level && !child.child("structure").empty() && name == "finalMarking")
    return std::nullopt;
  // PIPE lists each colour with its count, and a plain net has the one colour `Default`.
  StringRef count = text_of(child);
  count.consume_front("Default,");
  if (count.contains(','))
    return Extension{"a coloured net, and this has " + excerpt(text_of(child)), child};
  return std::nullopt;
}

Found check_element(xml_node node, bool is_high_level) {
  const Vocabulary* vocabulary = vocabulary_of(node.name());
  if (vocabulary == nullptr) return std::nullopt;
  for (const pugi::xml_attribute each : node.attributes()) {
    if (is_listed(each.name(), vocabulary->attributes)) continue;
    if (Found found = check_unknown(node, each.name(), StringRef(each.value()).trim(), node))
      return found;
  }
  for (const xml_node child : node.children()) {
    const bool is_tool_data = StringRef(child.name()) == "toolspecific";
    if (Found found =
            is_tool_data ? check_tool_data(node, child) : check_child(node, child, is_high_level))
      return found;
  }
  return std::nullopt;
}

/// A transition's property, as a child, as an attribute, or in its `toolspecific` data.
std::string property_of(xml_node transition, const char* name) {
  std::vector holders{transition};
  llvm::append_range(holders, transition.children("toolspecific"));
  for (const xml_node holder : holders) {
    for (const StringRef value :
         {value_of(holder.child(name)), StringRef(holder.attribute(name).value()),
          text_of(holder.find_child_by_attribute("property", "key", name))}) {
      if (!value.empty()) return value.lower();
    }
  }
  return "";
}

/// Detects priorities. In a stochastic net, an immediate transition fires before those of a lower
/// priority, and before all timed ones. That changes nothing if all transitions have the same rank.
Found find_priorities(llvm::ArrayRef<xml_node> parts) {
  std::optional<std::string> common;
  for (const xml_node node : parts) {
    if (StringRef(node.name()) != "transition") continue;
    // Process-mining tools add the durations that they measured to a net that is otherwise plain.
    if (!is_listed(property_of(node, "distributionType"), "|immediate")) continue;
    const bool is_timed = property_of(node, "timed") == "true";
    const std::string rank =
        is_timed ? "timed" : StringRef(property_of(node, "priority")).ltrim('0').str();
    if (!common) common = rank;
    if (rank == *common) continue;
    return Extension{is_timed || *common == "timed"
                         ? "priorities, and this net has both immediate and timed transitions"
                         : "priorities, and this transition has another than the first",
                     node};
  }
  return std::nullopt;
}

}  // namespace

StringRef text_of(xml_node annotation) {
  const xml_node inner =
      annotation.child("text").empty() ? annotation.child("value") : annotation.child("text");
  return StringRef((inner.empty() ? annotation : inner).text().get()).trim();
}

std::optional<Extension> find_extension(xml_node net, llvm::ArrayRef<xml_node> parts,
                                        bool is_high_level) {
  for (const xml_node sibling : net.parent().children()) {
    if (Found found = check_child(net.parent(), sibling, is_high_level)) return found;
  }
  for (const xml_node part : parts) {
    if (Found found = check_child(net, part, is_high_level)) return found;
    if (Found found = check_element(part, is_high_level)) return found;
    for (const xml_node marking : part.children("marking")) {
      if (Found found = check_element(marking, is_high_level)) return found;
    }
  }
  return find_priorities(parts);
}

}  // namespace gtc::pnml
