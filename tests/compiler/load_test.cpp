// Loading specs: through a file system, in each notation, and with their comments.
#include <llvm/Support/VirtualFileSystem.h>

#include <future>
#include <utility>

#include "tests/support/catch.h"
#include "tests/support/compilation.h"

namespace gtc::test {
namespace {

/// Files that exist only in memory, and a call that loads specs from them.
struct MemoryFiles {
  MemoryFiles(std::initializer_list<std::pair<const char*, const char*>> texts) {
    for (const auto& [path, text] : texts)
      files->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(text));
  }

  std::shared_ptr<const driver::Spec> load(const std::string& path) {
    const std::optional<FileId> file = read_source(path, sources, diagnostics, *inputs.files);
    return file ? driver::load(sources, *file, inputs, diagnostics) : nullptr;
  }

  llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> files{new llvm::vfs::InMemoryFileSystem};
  Inputs inputs{.files = files.get()};
  Sources sources;
  Diagnostics diagnostics;
};

TEST_CASE("loading resolves imports through the file system that it is given") {
  MemoryFiles memory{{"/memory/app/main.gt", R"(import "near.gt"; import "far.gt"; main = a . b;)"},
                     {"/memory/app/near.gt", R"(import "far.gt"; message a;)"},
                     {"/memory/lib/far.gt", "message b;"}};
  REQUIRE(memory.load("/memory/app/main.gt") == nullptr);
  REQUIRE(memory.diagnostics.sorted().front().message ==
          "there is no file named `far.gt` to import");

  memory.diagnostics.clear();
  memory.inputs.import_folders = {"/memory/lib"};
  const auto spec = memory.load("/memory/app/main.gt");
  REQUIRE(spec != nullptr);
  REQUIRE(spec->imports() == std::vector<std::string>{"/memory/app/near.gt", "/memory/lib/far.gt"});
  REQUIRE(check(*spec, {}, memory.diagnostics).dfa->automaton().state_count() == 3);
  REQUIRE(memory.load("/memory/app/absent.gt") == nullptr);
  REQUIRE(memory.diagnostics.sorted().front().code == Code::unreadable);
}

TEST_CASE("loading prefers an overlay's text to that of the file below") {
  MemoryFiles saved{{"/memory/main.gt", R"(import "part.gt"; main = Part;)"},
                    {"/memory/part.gt", "message a; Part = a;"}};
  const MemoryFiles unsaved{{"/memory/part.gt", "message a; Part = a . a . a;"}};
  llvm::vfs::OverlayFileSystem overlay(saved.files);
  overlay.pushOverlay(unsaved.files);
  saved.inputs.files = &overlay;
  const auto spec = saved.load("/memory/main.gt");
  REQUIRE(spec != nullptr);
  REQUIRE(check(*spec, {}, saved.diagnostics).dfa->automaton().state_count() == 4);
}

TEST_CASE("loading invents no type for an information protocol, and its Dfa outlives it") {
  MemoryFiles memory{{"/memory/p.bspl", "P { roles A, B parameters out k key A -> B: m[out k] }"}};
  std::shared_ptr<const Dfa> dfa;
  {
    const auto spec = memory.load("/memory/p.bspl");
    REQUIRE(spec->as<bspl::InformationProtocol>() != nullptr);
    driver::CheckResult result = check(*spec, {}, memory.diagnostics);
    add_dfa(result, "B", {}, memory.diagnostics);
    dfa = result.dfa;
  }
  REQUIRE(!dfa->has_type());
  const LabelId label = dfa->automaton().edges(Automaton::initial).front().label;
  REQUIRE(dfa->names_of({label}) == std::vector<std::string>{"m"});
  REQUIRE(dfa->direction(symbol_of(label)) == "?");
}

TEST_CASE("loading gives a spec that several threads can check, and that they leave as it is") {
  const Loaded run(R"(var x: int = 0; invariant x <= 3;
                      message up where x < 3 do x = x + 1; message stop where x >= 1;
                      main = up* . stop;)");
  // A new expression gets the next id, which tells the size of the pool.
  const auto next_id = [&] {
    return Expressions(run.spec->as<driver::GlobalType>()->protocol->expressions).literal(0.5);
  };
  const ExprId before = next_id();
  const auto count_states = [&] {
    Diagnostics diagnostics;
    const driver::CheckResult result = check(*run.spec, {}, diagnostics);
    return result.dfa && !diagnostics.stopped() ? result.dfa->automaton().state_count() : 0;
  };
  auto other = std::async(std::launch::async, count_states);
  REQUIRE(count_states() == 2);
  REQUIRE(other.get() == 2);
  REQUIRE(next_id() == before);
}

TEST_CASE("loading takes descriptions only from line comments") {
  const Loaded run("/* é\n/// not one */\nmessage a;\n/// one\nmessage /* x */ b;\nmain = a . b;");
  const Protocol& protocol = *run.spec->as<driver::GlobalType>()->protocol;
  REQUIRE(protocol.messages[MessageId{0}].description.empty());
  REQUIRE(protocol.messages[MessageId{1}].description == "one");
}

}  // namespace
}  // namespace gtc::test
