// The lowering of keys: its verdicts in the corners of the language, and the rows that it keeps.
#include <llvm/ADT/StringExtras.h>

#include "compiler/model/items.h"
#include "compiler/model/lowering.h"
#include "compiler/support/text.h"
#include "tests/support/catch.h"
#include "tests/support/compilation.h"

namespace gtc::test {
namespace {

/// x, y and z mention no key; p, q and r mention a; u mentions b; s and t mention both.
constexpr std::string_view keyed_messages = R"(
  roles c; key a: int; key b: int; var g: int = 0;
  message x; message y; message z do g = 1 - g;
  message p(a); message q(a); message r(a); message u(b); message s(a, b); message t(a, b);
)";

/// Steps the events, each a label and the digits of its keys, as in "p1 s12". After a refused event
/// it adds `!` for `unexpected`, `#` for `locked` or `?` for `condition`. Then it adds whether the
/// run can end, and the rows of all collections in the first alternative.
std::string annotated_run(const driver::LazyType& type, llvm::StringRef events) {
  const Expressions& expressions = type.vocabulary.protocol().expressions;
  const LazySystem& system = type.system;
  const gt::detail::LazyTables tables = system.tables();
  const std::size_t variables = type.vocabulary.protocol().variables.size();

  auto states = initial(tables, Valuation(Values(variables)), system.program());
  std::string text;
  for (const llvm::StringRef word : llvm::split(events, ' ')) {
    const llvm::StringRef label = word.take_front();
    const llvm::StringRef keys = word.drop_front().rtrim("!#?");
    const std::int64_t first = keys.empty() ? 0 : keys.front() - '0';
    const std::int64_t last = keys.empty() ? 0 : keys.back() - '0';
    const std::array<gt::Field, 2> fields{{{"a", first}, {"b", last}}};
    const gt::Event event{.label = label, .from = "c", .fields = fields};
    const std::uint32_t symbol = classify(type.vocabulary.alphabet().classifier(), event);
    PackedParts packed;
    const auto parts = parts_of(expressions, event, symbol, packed);
    const gt::Reason reason = step(tables, states, symbol, system.program(parts)).reason;
    text += concat(label, keys, reason == gt::Reason::unexpected ? "!" : "",
                   reason == gt::Reason::locked ? "#" : "",
                   reason == gt::Reason::condition ? "?" : "", " ");
  }
  std::size_t rows = 0;
  const Valuation values = values_in(tables, states.front(), system.program());
  for (const CollectionId id : expressions.collections())
    rows += values.collections[index(id)].size();
  return concat(text, can_end(tables, states, system.program()) ? "ends" : "open", ", ", rows);
}

/// Each run is its events with their marks, and then its outcome.
void require_runs(std::string_view spec, std::initializer_list<llvm::StringRef> runs) {
  CAPTURE(spec);
  const LazyCompilation compiled(concat(keyed_messages, spec));
  for (const llvm::StringRef run : runs)
    CHECK(annotated_run(*compiled.type, run.rsplit(',').first.rsplit(' ').first) == run.str());
}

TEST_CASE("each: only a branch that has taken no event can always end") {
  require_runs("main = each a { (p : q)* };", {"p1 p2 p1! q2 q3! open, 1", "p1 q1 p1 q1 ends, 0"});
  require_runs("main = each a { p : q };", {"p1 q1 p1! ends, 1"});
  require_runs("L = p : q : L; main = each a { L } . x;", {"x ends, 0", "p1 q1 x! open, 1"});
  require_runs("main = each a { p? } . x;", {"p1 p1! x p2! ends, 0"});
  require_runs("main = each a { p* } . x;", {"p1 p1 p2 open, 0"});
}

TEST_CASE("each: a guard at the end of a branch is evaluated as late as possible") {
  require_runs("main = (each a { p . [g == 1] } | z*) . x;",
               {"x ends, 0", "p1 x? z z x? z x ends, 0"});
  require_runs(
      "main = each a { let n: int = 0 in (((i(a) from c do n = n + 1) + "
      "(d(a) from c do n = n - 1))* . [n == 0]) } . x;",
      {"i1 d2 x? d1 x? i2 open, 0", "i1 i1 d1 d1 x ends, 0"});
  require_runs("main = (each a { let n: int = g in (p . [n != g]) } | z*) . x;",
               {"p1 z p2 x? z x? open, 2", "p1 p2 z x ends, 0"});
}

TEST_CASE("each: a let is the branch's own, and takes no row once it is dead") {
  require_runs("D = let n: int = g in (p : [n == g] : q); main = D . (each a { D* } | z*);",
               {"p1 q2 p1 z p2 q1? q2 z q1 ends, 0"});
  require_runs(
      "main = each a { let n: int = 2 in (((d(a) from c where n > 0 do n = n - 1) + "
      "(i(a) from c do n = n + 1) + p)*) };",
      {"d1 d1 d1? p2 ends, 1", "d1 i1 i2 d2 ends, 0", "d1 i1 d1 d1 d1? ends, 1"});
}

TEST_CASE("each: a catch ends one branch, or all of them") {
  require_runs("main = each a { ((p : q) catch r)* };", {"p1 p2 r1 q1! q2 ends, 0"});
  require_runs("main = (x : (each a { p : q } catch y))*;",
               {"x p1 p2 q2 y ends, 0", "x p1 y x q1! p1 open, 1"});
}

TEST_CASE("each: it starts afresh when it is entered again") {
  require_runs("main = (each a { p : q } . x)*;", {"p1 q1 p1! x p1 q1 x ends, 0"});
  require_runs("main = each a { p : q }{2};", {"p1 q1 p1 q1 p1! ends, 1"});
  require_runs("main = each a { p : q }*;", {"p1 p1! q1 p1 open, 1"});
  require_runs("main = (x | each a { p })* . y;", {"p1 p1! x p1 x y ends, 0"});
  require_runs("E = each a { p : q }; main = x : E . (y : main . E)? . z;",
               {"x p1 q1 y x p1 q1 z p1 q1 z ends, 0"});
  require_runs("main = each a { p } | each a { q : r };", {"q1 p1 p1! r1 ends, 2"});
}

TEST_CASE("each: nested branches") {
  require_runs("main = each a, b { (s : t)* };", {"s11 s12 t21! t11 open, 1"});
  require_runs("main = each a { each b { (s : t)* } | p* };", {"s11 p1 s21 t11 t21 ends, 0"});
  require_runs("main = each a { (p : each b { s : t } . q)* };",
               {"p1 p2 s11 s21 q1! t11 s11! q1 p1 s11 t11 q1 open, 2"});
  require_runs("main = (each a { each b { s . [g == 1] } | p* } | z*) . x;",
               {"s11 x? z x ends, 0"});
  require_runs("main = (x : (each a { p : each b { s : t } } catch y))*;", {"x p1 s11 y ends, 0"});
}

TEST_CASE("each: a constraint has a memory for each value") {
  require_runs("constraint q after p; main = each a { q* } | p*;", {"p1 q2# q1 q1# ends, 0"});
  require_runs("constraint q after x since y; main = each a { q* } | x* | y*;",
               {"q1# x q1 q1# q2 x q1 y q3# ends, 0"});
  require_runs(
      "constraint s after p since x initially unlocked; main = each a, b { s* } | p* | x*;",
      {"s11 s11# s12 p1 s11 x s22# p2 s22 s21 s11# x ends, 0"});
  require_runs("constraint s after p since u; main = each a, b { s* } | p* | u*;",
               {"p1 p2 u1 s11# s12 s12# p1 s11 s21# s22 ends, 5"});
  require_runs("constraint q after p; main = each a { p + q } . x : q;", {"p1 x q2# q1 ends, 0"});
}

TEST_CASE("each: states are numbered by what a branch allows, not by how it is written") {
  const auto targets = [](std::string_view body) {
    const LazyCompilation compiled(concat(keyed_messages, "main = each a { ", body, " };"));
    std::string text;
    for (const BranchState& state :
         compiled.type->vocabulary.protocol().lowering->eaches[{}].states) {
      for (const BranchState::Transition& step : state.transitions)
        text += concat(step.target, " ");
      text += "; ";
    }
    return text;
  };
  CHECK(targets("p : r : r + q : r") == "1 2 ; 2 ; 3 ; ; ");
  CHECK(targets("(q + p : r) : r + q : r") == "1 2 ; 2 ; 3 ; ; ");
}

}  // namespace
}  // namespace gtc::test
