#include "compiler/frontend/pnml/labels.h"

#include <llvm/ADT/STLExtras.h>

#include <set>
#include <string>
#include <utility>

#include "compiler/frontend/pnml/extensions.h"
#include "compiler/frontend/pnml/terms.h"
#include "compiler/frontend/pnml/unfold.h"

namespace gtc::pnml {
namespace {

using llvm::StringRef;
using pugi::xml_node;

class LabelReader {
 public:
  LabelReader(const Locator& locator, llvm::ArrayRef<xml_node> parts, Effort& effort)
      : locator_(locator),
        effort_(effort),
        sorts_(locator, parts, net_, effort),
        terms_(locator, sorts_, net_, effort) {}

  ColouredNet read(const NetElements& elements, const Net& outline) && {
    for (const auto& [node, place] : llvm::zip(elements.places, outline.places)) {
      effort_.work_on(place.span);
      const xml_node type = structure_of(node.child("type"), "dot");
      net_.places.add({place.name, place.span,
                       type.empty() ? Classes() : sorts_.finite_sort_in(type, "a place")});
    }
    net_.initial = marking(elements.initial);
    for (const NetElements::Marking& each : elements.finals) net_.finals.push_back(marking(each));
    for (const auto& [own, transition] : llvm::zip(elements.transitions, outline.transitions))
      add_transition(own, transition);
    return std::move(net_);
  }

 private:
  /// The `structure` of a label. It may have none only if its text is empty or `neutral`, since the
  /// standard leaves the meaning of the text to each tool.
  xml_node structure_of(xml_node label, StringRef neutral) const {
    const xml_node structure = label.child("structure");
    if (!elements_in(structure).empty()) return structure;
    const StringRef text = text_of(label);
    if (text.empty() || text.equals_insensitive(neutral)) return {};
    locator_.fail(
        Code::unsupported,
        concat("gtc does not read a high-level ", ticked_tag(label), " that has only text"), label,
        "export the net with a `<structure>` in each label");
  }

  /// A sum is added as its operands, so that the unfolding sees each token that an arc needs.
  void add_tokens(const NetElements::Tokens& tokens, ColouredNet::Marking& out) {
    const ColouredNet::Place& place = net_.places[tokens.place];
    const xml_node structure = structure_of(tokens.label, "");
    const Span span = locator_.span_of(structure.empty() ? tokens.owner : tokens.label);
    effort_.work_on(span);
    if (structure.empty()) {
      if (tokens.count == 0) return;
      if (!place.sort.empty())
        locator_.fail(
            Code::invalid,
            concat("this does not say which colours of ", ticked(place.name), " it means"),
            tokens.owner, concat("give it a term whose sort is ", sorts_.describe({place.sort})));
      out.push_back({tokens.place, terms_.dots(tokens.count), span});
      return;
    }
    const TermId bag = terms_.bag_in(structure, place.sort);
    const Term& term = net_.terms[bag];
    effort_.spend(8 * term.operands.size());
    for (const TermId each : term.kind == Term::Kind::sum ? term.operands : std::vector{bag})
      out.push_back({tokens.place, each, span});
  }

  ColouredNet::Marking marking(const NetElements::Marking& given) {
    ColouredNet::Marking made;
    for (const NetElements::Tokens& each : given) {
      add_tokens(each, made);
      const std::set<SlotId> slots = terms_.take_slots();
      if (slots.empty()) continue;
      locator_.fail(
          Code::invalid,
          concat("this marking reads the variable ", ticked(net_.slots[*slots.begin()].name)),
          each.label, "only arcs and guards can: write a constant, or `all`");
    }
    return made;
  }

  void add_transition(const NetElements::Transition& own, const Net::Transition& outline) {
    effort_.work_on(outline.span);
    ColouredNet::Transition made{outline.name,       outline.span, outline.is_silent,
                                 terms_.constant(1), outline.span, {}};
    const xml_node condition = own.node.child("condition");
    if (const xml_node structure = structure_of(condition, "true"); !structure.empty()) {
      made.guard_span = locator_.span_of(condition);
      effort_.work_on(made.guard_span);
      made.guard = terms_.guard_in(structure);
    }
    for (const NetElements::Tokens& arc : own.takes) add_tokens(arc, made.takes);
    for (const NetElements::Tokens& arc : own.gives) add_tokens(arc, made.gives);
    llvm::append_range(made.slots, terms_.take_slots());
    // Fields come in the order of the declarations, whatever the order of the arcs.
    std::ranges::stable_sort(made.slots, {}, [&](SlotId id) { return net_.slots[id].position; });
    net_.transitions.push_back(std::move(made));
  }

  const Locator& locator_;
  Effort& effort_;
  ColouredNet net_;
  SortReader sorts_;
  TermReader terms_;
};

}  // namespace

bool is_high_level(xml_node net, llvm::ArrayRef<xml_node> parts) {
  const std::string type = StringRef(net.attribute("type").value()).lower();
  for (const char* kind : {"symmetric", "highlevel", "hlpng"}) {
    if (StringRef(type).contains(kind)) return true;
  }
  return llvm::any_of(parts, [](xml_node part) {
    return StringRef(part.name()) == "declaration" || !part.child("hlinitialMarking").empty() ||
           !part.child("hlinscription").empty() || !part.child("condition").empty();
  });
}

Net read_symmetric_net(const Locator& locator, llvm::ArrayRef<xml_node> parts,
                       const NetElements& elements, const Net& outline) {
  Effort effort;
  effort.work_on(outline.span);
  Net net = unfold(LabelReader(locator, parts, effort).read(elements, outline), effort);
  net.name = outline.name;
  net.span = outline.span;
  return net;
}

}  // namespace gtc::pnml
