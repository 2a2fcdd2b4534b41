// The whole pipeline against the reference, on random specs.
#include <algorithm>
#include <array>
#include <random>

#include "compiler/pictures/diagram.h"
#include "tests/reference/semantics.h"
#include "tests/support/compilation.h"
#include "tests/support/property.h"

namespace gtc::test {
namespace {

using reference::Index;

reference::Symbol plain(const Symbol& symbol) {
  reference::Symbol messages;
  for (const MessageId message : symbol.messages) messages.insert(index(message));
  return messages;
}

reference::Automaton plain(const Automaton& automaton) {
  reference::Automaton result;
  for (const StateId state : automaton.states()) {
    result.push_back({automaton.is_final(state)});
    for (const auto [label, target] : automaton.edges(state))
      result.back().next[index(label)] = index(target);
  }
  return result;
}

std::vector<Index> symbols_named(const Alphabet& alphabet, const std::vector<std::string>& names) {
  std::vector<Index> symbols;
  for (const std::string& name : names) {
    const auto symbol = std::ranges::find(alphabet.symbols, name, &Symbol::name);
    symbols.push_back(static_cast<Index>(symbol - alphabet.symbols.begin()));
  }
  return symbols;
}

/// The number of the message whose name is underlined.
Index marked_message(const Compilation& run, const Mark& mark) {
  const std::string name(run.sources[mark.span.file].text(mark.span));
  return std::stoul(name.substr(name.find_first_not_of("m[")));
}

/// A composed spec's types work their messages out, so a place there does not name one.
bool has_plain_places(const Compilation& run) {
  return run.spec->as<driver::GlobalType>()->protocol->families.empty();
}

std::set<Index> warned_of(const Compilation& run, Code code, std::size_t mark) {
  std::set<Index> messages;
  for (const Diagnostic& each : run.diagnostics.sorted()) {
    if (each.code == code) messages.insert(marked_message(run, each.marks.at(mark)));
  }
  return messages;
}

void check_witness(const Compilation& run, const reference::Verdict& expected) {
  const Diagnostic error = run.diagnostics.sorted().front();
  const std::vector<Index> trace =
      symbols_named(run.result.vocabulary->alphabet(), error.trace.value());
  RC_ASSERT(expected.witnesses.contains(trace));
  if (error.code != Code::nondeterministic || !has_plain_places(run)) return;
  RC_ASSERT(error.marks.size() == 2U);
  for (const Mark& mark : error.marks) {
    RC_ASSERT(expected.symbols[trace.back()].contains(marked_message(run, mark)));
  }
}

void check_against(const Compilation& run, const reference::Verdict& expected) {
  const bool is_rejected = run.diagnostics.stopped();
  RC_ASSERT((is_rejected ? std::string(name(run.diagnostics.sorted().front().code)) : "") ==
            expected.error);
  if (!run.result.system) return;

  std::vector<reference::Symbol> symbols;
  for (const Symbol& symbol : run.result.vocabulary->alphabet().symbols)
    symbols.push_back(plain(symbol));
  RC_ASSERT(symbols == expected.symbols);
  PackedSystem& system = *run.result.system;
  RC_ASSERT(system.least_states() <= static_cast<double>(explore(system, {}).states.size()));
  RC_ASSERT((run.result.dfa != nullptr) == !expected.minimal.empty());
  if (run.result.dfa) RC_ASSERT(plain(run.result.dfa->automaton()) == expected.minimal);
  if (is_rejected) {
    check_witness(run, expected);
  } else {
    RC_ASSERT(warned_of(run, Code::dead, 0) == expected.dead);
    if (has_plain_places(run)) RC_ASSERT(warned_of(run, Code::bypass, 1) == expected.bypassed);
  }
}

TEST_CASE("the compiler agrees with the reference") {
  for_random_tapes("on verdicts, symbols, automata, witnesses and warnings", [](const Tape& tape) {
    const reference::Spec spec = reference::spec_from(tape);
    RC_LOG() << to_text(spec);
    const std::optional<reference::Verdict> expected = reference::judge(spec);
    RC_PRE(expected.has_value());
    RC_TAG(expected.value().error.empty() ? "accepted" : expected.value().error);
    check_against(Compilation(to_text(spec)), expected.value());
  });
}

TEST_CASE("the classifier agrees with the reference") {
  const std::vector<reference::Event> events = reference::all_events();
  for_random_tapes("on the symbol of each event", [&](const Tape& tape) {
    reference::Spec spec = reference::spec_from(tape);
    spec.definitions = {{}};
    spec.composed.clear();
    RC_LOG() << to_text(spec);
    const Compilation run(to_text(spec));
    const Alphabet& alphabet = run.result.vocabulary->alphabet();
    for (std::size_t i = tape.back() % 7; i < events.size(); i += 7) {
      const std::uint32_t symbol = with_runtime_event(events[i], [&](const gt::Event& event) {
        return classify(alphabet.classifier(), event);
      });
      const bool is_known = symbol < alphabet.symbols.size();
      RC_ASSERT((is_known ? plain(alphabet.symbols[id_at<SymbolId>(symbol)])
                          : reference::Symbol()) == symbol_of(spec, events[i]));
    }
  });
}

TEST_CASE("a diagram shows the automaton, and marks a rejected spec's fault") {
  for_random_tapes("whole or in part, minimal or raw", [](const Tape& tape) {
    const reference::Spec spec = reference::spec_from(tape);
    RC_LOG() << to_text(spec);
    const std::optional<reference::Verdict> verdict = reference::judge(spec);
    RC_PRE(verdict.has_value());
    const reference::Verdict& expected = verdict.value();
    const Compilation run(to_text(spec));
    DiagramOptions options{.raw = tape.back() % 2 == 0};
    if (tape.back() % 3 == 0) options.depth = tape.back() % 5;
    const Diagram diagram = make_diagram(*run.spec, run.result, options, {}).value();

    RC_ASSERT(std::ranges::any_of(diagram.nodes, &Diagram::Node::is_faulty) ==
              !expected.error.empty());
    if (options.raw || options.depth || !expected.error.empty()) return;
    RC_ASSERT(diagram.nodes.size() == expected.minimal.size());
    std::set<std::pair<Index, Index>> joined;
    for (Index state = 0; state < expected.minimal.size(); ++state) {
      RC_ASSERT(diagram.nodes[state].is_final == expected.minimal[state].is_final);
      for (const auto& [symbol, target] : expected.minimal[state].next)
        joined.emplace(state, target);
    }
    RC_ASSERT(diagram.arrows.size() == joined.size());
    for (const Diagram::Arrow& arrow : diagram.arrows)
      RC_ASSERT(joined.contains({arrow.from, arrow.to}));
  });
}

TEST_CASE("a damaged spec gets an answer, and each diagnostic a place") {
  for_random_tapes("whatever is cut, doubled or inserted", [](const Tape& tape) {
    reference::Spec spec = reference::spec_from(tape);
    RC_PRE(reference::judge(spec).has_value());
    spec.padding = 0;
    std::string text = to_text(spec);
    constexpr std::array insertions{"(", ")", ";",    "\"", "/*",        "{",   "+",
                                    "|", "λ", "\xff", "=",  " message ", "-",   ",",
                                    "é", "[", "}",    "..", " catch ",   "///", "0"};
    std::seed_seq seed(tape.begin(), tape.end());
    std::mt19937 random(seed);
    for (auto count = 1 + (random() % 3); count > 0; --count) {
      const std::size_t at = random() % (text.size() + 1);
      text.replace(at, random() % 2 == 0 ? 0 : random() % 12,
                   random() % 2 == 0 ? "" : insertions.at(random() % insertions.size()));
    }
    RC_LOG() << text;
    const Compilation run(text);
    if (!run.diagnostics.stopped()) RC_ASSERT(static_cast<bool>(run.result.dfa));
    for (const Diagnostic& each : run.diagnostics.sorted()) {
      RC_ASSERT(!each.marks.empty());
      for (const Mark& mark : each.marks)
        RC_ASSERT(mark.span.begin <= mark.span.end && mark.span.end <= text.size());
    }
  });
}

}  // namespace
}  // namespace gtc::test
