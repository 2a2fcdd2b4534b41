// random_monitors FOLDER: writes monitors for random specs, a program that walks them all, and what
// the reference says that program must print.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "backends/cpp/header.h"
#include "tests/reference/walk.h"
#include "tests/support/compilation.h"

namespace {

/// Of each engine.
constexpr int monitor_count = 30;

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

/// Writes the monitors, and the calls that test them.
class Program {
 public:
  explicit Program(const std::filesystem::path& folder)
      : folder_(folder), source_(folder / "walk.cpp"), expected_(folder / "expected.txt") {}

  bool add_table(const reference::Spec& spec) {
    const std::optional<reference::Verdict> verdict = reference::judge(spec);
    if (!verdict || !verdict->error.empty() || verdict->minimal.size() < 3) return false;
    const gtc::test::Compilation run(to_text(spec));
    if (spec.timers.empty()) {
      calls_ << "  walk::print<" << name() << "::Monitor>();\n"
             << "  walk::check_runs<" << name() << "::Monitor>();\n";
      write_expected(expected_, spec, *verdict);
    } else {
      follow(spec, reference::random_walk(spec, count_).value(), /*knows_locks=*/false);
    }
    add(spec, gtc::cpp::table_header(*run.result.dfa, name()));
    return true;
  }

  bool add_lazy(const reference::Spec& spec) {
    const auto steps = reference::random_walk(spec, count_);
    if (!steps || (count_ % 2 == 0 && reference::Types(spec).is_bounded())) return false;
    follow(spec, *steps, /*knows_locks=*/true);
    gtc::test::LazyCompilation run(to_text(spec));
    add(spec, gtc::cpp::lazy_header(*run.type, run.check_for_lanes(), name()));
    return true;
  }

  void finish() {
    source_ << "#include \"tests/backends/walk.h\"\n\nint main() {\n" << calls_.str() << "}\n";
  }

 private:
  std::string name() const { return "spec" + std::to_string(count_); }

  void follow(const reference::Spec& spec, const std::vector<reference::Step>& steps,
              bool knows_locks) {
    calls_ << "  walk::follow<" << name() << "::Monitor, "
           << (spec.timers.empty() ? "false" : "true") << ">({";
    for (const reference::Step& step : steps) {
      calls_ << '{' << step.event << ", " << step.second << "}, ";
      bool has_missed = false;
      for (const reference::Index timer : step.fired) {
        if (const std::optional<reference::Index> timeout = spec.timers[timer].timeout) {
          expected_ << (spec.composed.empty() ? "m" : "m[") << *timeout
                    << (spec.composed.empty() ? " " : "] ");
        } else {
          has_missed = true;
        }
      }
      expected_ << (has_missed ? "missed " : "")
                << (step.reason == "locked" && !knows_locks ? "unexpected" : step.reason)
                << (step.can_end ? " final" : " open");
      for (const reference::Index symbol : step.expected) expected_ << ' ' << symbol;
      expected_ << '\n';
    }
    calls_ << "});\n";
  }

  void add(const reference::Spec& spec, const std::string& header) {
    std::ofstream(folder_ / (name() + ".gt")) << to_text(spec);
    std::ofstream(folder_ / (name() + ".hpp")) << header;
    source_ << "#include \"" << name() << ".hpp\"\n";
    ++count_;
  }

  std::filesystem::path folder_;
  std::ofstream source_;
  std::ofstream expected_;
  std::ostringstream calls_;
  std::uint32_t count_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  const auto random_spec = [&] {
    std::vector<std::uint8_t> tape(256);
    std::ranges::generate(tape, [&] { return static_cast<std::uint8_t>(random()); });
    return reference::spec_from(tape);
  };
  Program program(argv[1]);
  for (int count = 0; count < monitor_count;) count += program.add_table(random_spec()) ? 1 : 0;
  for (int count = 0; count < monitor_count;) count += program.add_lazy(random_spec()) ? 1 : 0;
  program.finish();
}
