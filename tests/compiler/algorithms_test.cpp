// The parts of compiler/automata that random specs are too small to strain.
#include <algorithm>
#include <array>
#include <bitset>

#include "compiler/automata/bits.h"
#include "compiler/automata/hopcroft.h"
#include "compiler/automata/minimize.h"
#include "tests/reference/semantics.h"
#include "tests/support/compilation.h"
#include "tests/support/property.h"

namespace gtc::test {
namespace {

/// Mostly one long loop, which is what takes Moore's algorithm many rounds.
reference::Automaton automaton_from(const Tape& tape) {
  const std::size_t size = 1 + (tape[0] % 60U);
  reference::Automaton automaton(size);
  for (std::size_t state = 0; state < size; ++state) {
    automaton[state].is_final = tape[1 + (4 * state)] < 20;
    if (tape[2 + (4 * state)] < 250) automaton[state].next[0] = (state + 1) % size;
    if (tape[3 + (4 * state)] < tape.back())
      automaton[state].next[1] = tape[4 + (4 * state)] % size;
  }
  return automaton;
}

std::vector<reference::Index> plain(const Partition& partition) {
  std::vector<reference::Index> classes;
  for (const StateId each : partition.class_of) classes.push_back(index(each));
  return classes;
}

TEST_CASE("both ways to find equivalent states agree with the reference") {
  for_random_tapes("on automata with missing edges", [](const Tape& tape) {
    const reference::Automaton naive = automaton_from(tape);
    Automaton automaton;
    Partition by_finality;
    for (const reference::State& state : naive) {
      std::vector<Edge> edges;
      edges.reserve(state.next.size());
      for (const auto& [label, target] : state.next)
        edges.push_back({id_at<LabelId>(label), id_at<StateId>(target)});
      automaton.add_state(state.is_final ? GuardId::always : GuardId::never, edges);
      const std::size_t group = state.is_final == naive[0].is_final ? 0 : 1;
      by_finality.class_of.add(id_at<StateId>(group));
      by_finality.class_count = std::max(by_finality.class_count, group + 1);
    }
    RC_ASSERT(plain(equivalent_states(automaton)) == reference::classes_of(naive));
    RC_ASSERT(plain(refine_by_hopcroft(automaton, by_finality)) == reference::classes_of(naive));
  });
}

TEST_CASE("edges stay as they are while their labels and targets outgrow a word") {
  for_random_tapes("in any order of growth", [](const Tape& tape) {
    Automaton automaton;
    std::vector<std::vector<Edge>> added;
    for (std::size_t at = 0; at < 60; at += 3) {
      const std::uint32_t label = (1U << (tape[at] % (1 + (at / 2)))) - 1;
      const std::uint32_t target = (1U << (tape[at + 1] % (1 + (at / 2)))) - 1;
      std::vector<Edge>& edges = added.emplace_back();
      for (std::uint32_t i = 0; i < tape[at + 2] % 3U; ++i)
        edges.push_back({LabelId{label + i}, StateId{target}});
      automaton.add_state(GuardId::never, edges);
      for (const StateId state : automaton.states())
        RC_ASSERT(std::ranges::equal(automaton.edges(state), added[index(state)]));
    }
  });
}

TEST_CASE("a field of bits may lie anywhere, and writing it leaves the others") {
  constexpr Word value = 0x1ABCD;
  constexpr std::uint32_t value_bits = 17;
  for (std::uint32_t offset = 0; offset <= 128; ++offset) {
    for (const std::uint32_t count : {17U, 63U, 64U, 65U, 128U}) {
      std::array<Word, 4> words{~Word{0}, ~Word{0}, ~Word{0}, ~Word{0}};
      write_bits(std::span(words), offset, count, value);
      std::bitset<256> expected;
      std::bitset<256> actual;
      for (std::uint32_t bit = 0; bit < 256; ++bit) {
        expected[bit] =
            bit < offset || bit >= offset + count || std::bitset<256>(value)[bit - offset];
        actual[bit] = read_bits(std::span(words), bit, 1) != 0;
      }
      REQUIRE(actual == expected);
      REQUIRE(read_bits(std::span(words), offset, value_bits) == value);
    }
  }
}

TEST_CASE("the subset construction works on more states than a bitset holds") {
  const Compilation run(
      "allow nondeterministic; message a; message b; message c;"
      "main = c{300} . (a + b)* . a . (a + b){5};");
  REQUIRE(run.result.dfa->automaton().state_count() == 300 + 64);
}

TEST_CASE("a conflict is found even where the subsets are too many to compare", "[large]") {
  const Compilation run("message a; message b; main = (a + b)* . a . (a + b){40};");
  const Diagnostic error = run.diagnostics.sorted().front();
  REQUIRE(error.code == Code::nondeterministic);
  REQUIRE(error.trace == std::vector<std::string>{"a"});
}

}  // namespace
}  // namespace gtc::test
