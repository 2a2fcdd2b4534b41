// random_monitors FOLDER: writes monitors for random specs, a program that walks them all, and what
// the reference says that program must print.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "backends/cpp/header.h"
#include "tests/reference/semantics.h"
#include "tests/support/compilation.h"

namespace {

constexpr int monitor_count = 40;

/// In the form of walk::print.
void write_expected(std::ostream& out, const reference::Spec& spec,
                    const reference::Verdict& verdict) {
  std::vector<reference::Index> symbols;
  for (const reference::Event& event : reference::all_events()) {
    const auto symbol = std::ranges::find(verdict.symbols, symbol_of(spec, event));
    symbols.push_back(static_cast<reference::Index>(symbol - verdict.symbols.begin()));
  }
  for (const reference::State& state : verdict.minimal) {
    out << (state.is_final ? "final" : "open");
    for (const auto& [symbol, target] : state.next) out << ' ' << symbol << '>' << target;
    for (const reference::Index symbol : symbols) {
      if (state.next.contains(symbol)) {
        out << ' ' << state.next.at(symbol);
      } else {
        out << (symbol == verdict.symbols.size() ? " ?" : " -");
      }
    }
    out << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::filesystem::path folder = argv[1];
  std::ofstream program(folder / "walk.cpp");
  std::ofstream expected(folder / "expected.txt");
  std::string calls;
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  for (int count = 0; count < monitor_count;) {
    std::vector<std::uint8_t> tape(256);
    std::ranges::generate(tape, [&] { return static_cast<std::uint8_t>(random()); });
    const reference::Spec spec = reference::spec_from(tape);
    const std::optional<reference::Verdict> verdict = reference::judge(spec);
    if (!verdict || !verdict->error.empty() || verdict->minimal.size() < 3) continue;

    const std::string name = "spec" + std::to_string(count++);
    const gtc::test::Compilation run(to_text(spec));
    std::ofstream(folder / (name + ".gt")) << to_text(spec);
    std::ofstream(folder / (name + ".hpp"))
        << gtc::cpp::table_header(*run.compiled, run.compiled->automaton.value(), name);
    program << "#include \"" << name << ".hpp\"\n";
    calls += "  walk::print<" + name + "::Monitor>();\n";
    write_expected(expected, spec, *verdict);
  }
  program << "#include \"tests/backends/walk.h\"\n\nint main() {\n" << calls << "}\n";
}
