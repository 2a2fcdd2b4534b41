#include "compiler/driver/view.h"

#include <utility>

#include "compiler/model/structure.h"
#include "compiler/roles/projection.h"
#include "compiler/roles/view_type.h"
#include "compiler/roles/visibility.h"
#include "compiler/support/text.h"

namespace gtc::driver {
namespace {

ViewType warned_view_type(const Dfa& whole, RoleId role, const Budget& budget,
                          Diagnostics& diagnostics) {
  ViewType view = view_type(whole, role, budget);
  if (!view.is_exact) {
    diagnostics.report(
        Code::unchecked,
        concat("the view of ", whole.protocol().roles[role].name,
               " may accept more than the protocol allows, "
               "since it cannot follow all that happens between the others"),
        {{whole.protocol().roles[role].span}},
        "send the role the values that its conditions depend on, or write `allow unchecked;`");
  }
  return view;
}

/// The spec has passed its checks, and those of its view would only find what the role cannot see.
Diagnostics lenient_diagnostics() {
  Diagnostics diagnostics;
  for (const Code code : {Code::nondeterministic, Code::deadlock, Code::stuck, Code::undecided,
                          Code::dead, Code::bypass, Code::unused, Code::unchecked})
    diagnostics.allow(code);
  return diagnostics;
}

[[noreturn]] void refuse_view(const Dfa& whole, RoleId role, const Diagnostics& found) {
  const std::vector<Diagnostic> all = found.sorted();
  throw Failure(Code::unsupported,
                concat("without the messages that ", whole.protocol().roles[role].name,
                       " does not see, the protocol has no automaton",
                       all.empty() ? "" : ": " + all.front().message),
                {{whole.protocol().roles[role].span}},
                "let the role see the messages that decide those choices");
}

}  // namespace

bool is_plain(const Dfa& dfa) {
  return !monitor_reads_values(dfa.protocol()) && dfa.protocol().timers.empty();
}

void narrow_to_view(CheckResult& result, std::string_view role, const Budget& budget,
                    Diagnostics& diagnostics) {
  const std::shared_ptr<const Dfa> whole = result.dfa;
  const RoleId id = role_named(whole->protocol(), role);
  if (is_plain(*whole)) {
    IdVector<LabelId, bool> is_seen;
    for (const bool each : symbols_seen_by(*whole, id)) is_seen.add(each);
    WorkBudget work(budget);
    result.dfa = std::make_shared<const Dfa>(whole->seen_by(id),
                                             restricted_to(whole->automaton(), is_seen, work));
    return;
  }
  const ViewType view = warned_view_type(*whole, id, budget, diagnostics);
  if (view.protocol) {
    Diagnostics found = lenient_diagnostics();
    CheckResult own;
    check_global_type({view.protocol}, own, budget, found);
    if (!own.dfa) refuse_view(*whole, id, found);
    own.up_to = result.up_to;
    own.view = view.protocol;
    own.whole = whole;
    own.is_view_exact = view.is_exact;
    result = std::move(own);
  }
  result.dfa = std::make_shared<const Dfa>(result.dfa->seen_by(id), result.dfa->automaton(),
                                           result.dfa->invariants());
  result.vocabulary = result.vocabulary->seen_by(id);
}

std::unique_ptr<const LazyType> lazy_view(const GlobalType& type, const Dfa& whole,
                                          std::string_view role, const Budget& budget,
                                          Diagnostics& diagnostics, BranchHistory history) {
  const RoleId id = role_named(whole.protocol(), role);
  const ViewType view = warned_view_type(whole, id, budget, diagnostics);
  Diagnostics found = lenient_diagnostics();
  std::unique_ptr<const LazyType> made =
      build_lazy_type(view.protocol ? GlobalType{view.protocol} : type, budget, found, history, id);
  if (!made) refuse_view(whole, id, found);
  return made;
}

}  // namespace gtc::driver
