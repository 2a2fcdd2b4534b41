// gtc::Monitor: one conversation, stepped with the caches that its Spec's monitors share.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>

#include <utility>

#include "api/enactments.h"
#include "api/explanation.h"
#include "api/shared_program.h"
#include "compiler/model/items.h"
#include "compiler/model/lowering.h"
#include "compiler/model/notation.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"
#include "monitor/conversations/saved.h"
#include "monitor/engine/cell_values.h"
#include "monitor/report/describe.h"

namespace gtc {
namespace {

// A saved monitor is a checkpoint (see Note [Checkpoints]) whose signature has the part "spec", and
// perhaps `collections_part`. Its contents are this version number, the state and the timers,
// or for BSPL and Splee the accepted records.
constexpr std::uint64_t saved_monitor_version = 1;

/// An entry for each variable, with the inputs' values. Throws Failure unless `inputs` has exactly
/// those.
Values values_of_inputs(const monitor::MonitorProgram& program,
                        const std::vector<gt::Field>& inputs) {
  const Protocol& protocol = program.protocol();
  for (const gt::Field& given : inputs) {
    const auto is_meant = [&](VariableId id) { return protocol.variables[id].name == given.name; };
    if (llvm::none_of(program.inputs(), is_meant)) {
      throw Failure(Code::usage, concat("the spec has no input named ", ticked(given.name)),
                    "an input is a `var` that has no value");
    }
  }
  Values values(protocol.variables.size());
  for (const VariableId id : program.inputs()) {
    const Variable& input = protocol.variables[id];
    values[index(id)] = gt::detail::field_value({.label = {}, .fields = inputs}, input.name);
    if (is_of_type(values[index(id)], input.type)) continue;
    throw Failure(Code::usage,
                  concat("the input ", input.name, " needs ", with_article(input.type)),
                  {{input.span}}, "pass it to the monitor's constructor");
  }
  return values;
}

/// Empty if the spec declares no such collection.
const GrowingRows& rows_named(const monitor::MonitorProgram& program,
                              const monitor::CompactState& state, std::string_view name) {
  const Expressions& expressions = program.protocol().expressions;
  for (const CollectionId id : expressions.collections()) {
    if (expressions[id].is_declared() && expressions[id].name == name)
      return state.first_collections()[index(id)];
  }
  return gt::detail::CollectionAccess()[0];
}

/// Calls `work(dfa, state)` with a borrowed cache and the expanded state, which then goes back into
/// `compact`, even if `work` throws.
template <class Work>
auto with_expanded(SharedProgram& shared, monitor::CompactState& compact, Work work) {
  const SharedProgram::Lease lease = shared.lease();
  monitor::State state = lease.dfa.expand(compact);
  const auto put_back =
      llvm::make_scope_exit([&] { lease.dfa.compact(std::move(state), compact); });
  return work(lease.dfa, state);
}

}  // namespace

/// The const functions of a Monitor expand a copy of `compact`, since threads may call them at
/// once.
struct Monitor::Run {
  struct Extras {
    Explanation refusal;
    /// For BSPL and Splee this is the whole state.
    std::optional<Enactments> enactments;
  };

  void refuse(Explanation why) {
    if (!extras) extras = std::make_unique<Extras>();
    extras->refusal = std::move(why);
  }

  Enactments* enactments() const {
    return extras && extras->enactments ? &*extras->enactments : nullptr;
  }

  gt::Verdict advance(monitor::LazyDfa& dfa, monitor::State& state, Duration until) {
    gt::Verdict verdict;
    if (extras && !extras->refusal.message.empty()) extras->refusal = {};
    monitor::Clock(dfa).advance(timers, state, until, 0, [&](const monitor::Firing& firing) {
      if (firing.reason == gt::Reason::accepted) return;
      Explanation why = explain_fired(dfa.program(), shared->sources(), firing);
      if (verdict) {
        refuse(std::move(why));
      } else {
        extras->refusal.notes.push_back("also " + why.message);
      }
      if (verdict.reason != gt::Reason::overflow) verdict = {firing.reason};
    });
    return verdict;
  }

  /// Without `explains`, the verdict tells only whether the event is accepted, and the event is not
  /// taken.
  gt::Verdict step(const gt::Event& event, bool explains) {
    return with_expanded(*shared, compact, [&](monitor::LazyDfa& dfa, monitor::State& state) {
      return step(dfa, state, event, explains);
    });
  }

  gt::Verdict step(monitor::LazyDfa& dfa, monitor::State& state, const gt::Event& event,
                   bool explains) {
    const monitor::MonitorProgram& program = dfa.program();
    // The last event may have made room for a timeout that is overdue.
    if (const gt::Verdict overdue = advance(dfa, state, {}); !overdue) return overdue;
    const auto symbol = id_at<SymbolId>(classify(program.alphabet().classifier(), event));
    if (index(symbol) == program.alphabet().symbols.size()) {
      if (explains) refuse(explain_unknown(dfa, state, event));
      return {gt::Reason::unknown};
    }
    PackedParts packed;
    Values parts = parts_of(program.protocol().expressions, event, index(symbol), packed);
    program.stamp(parts, Duration(timers.now), 0);
    if (!explains) return {dfa.verdict(state, symbol, parts)};
    gt::Reason reason = dfa.step(state, symbol, parts);
    if (reason == gt::Reason::accepted) {
      monitor::Clock(dfa).note(timers, state, dfa.accepted(0, symbol), parts);
    } else {
      refuse(explain_refused(dfa, shared->sources(), state, event, symbol, parts, reason));
    }
    return {reason};
  }

  llvm::IntrusiveRefCntPtr<SharedProgram> shared;
  monitor::CompactState compact;
  monitor::Timers timers;
  /// Null until the first refusal, which most monitors never have.
  std::unique_ptr<Extras> extras = {};
};

Monitor::Monitor(const Spec& spec, const std::vector<gt::Field>& inputs) {
  const Spec::Node& node = *spec.node_;
  std::call_once(node.is_compiled, [&] {
    try {
      node.program = llvm::makeIntrusiveRefCnt<SharedProgram>(node.texts);
    } catch (const Error& error) {
      node.compile_report = error.report();
    }
  });
  if (!node.program) throw Error(node.compile_report);
  SharedProgram& shared = *node.program;
  try {
    if (const bspl::Protocol* protocol = shared.information_protocol()) {
      if (!inputs.empty()) throw Failure(Code::usage, "a protocol in BSPL or Splee has no inputs");
      run_ =
          std::make_unique<Run>(Run{node.program, {nullptr}, {}, std::make_unique<Run::Extras>()});
      run_->extras->enactments.emplace(*protocol);
      return;
    }
    Values values = values_of_inputs(shared.program(), inputs);
    run_ = std::make_unique<Run>(Run{node.program, {nullptr}, shared.start_timers()});
    if (inputs.empty()) {
      run_->compact.set = shared.start();
    } else {
      const auto [lock, dfa] = shared.lease();
      dfa.compact(dfa.unshared_start_with(std::move(values)), run_->compact);
    }
  } catch (const Failure& failure) {
    throw shared.error(failure);
  }
}

Monitor::Monitor(const Monitor& other) {
  if (!other.run_) return;
  run_ = std::make_unique<Run>(Run{other.run_->shared, other.run_->compact, other.run_->timers});
  if (other.run_->extras) run_->extras = std::make_unique<Run::Extras>(*other.run_->extras);
}

Monitor& Monitor::operator=(const Monitor& other) { return *this = Monitor(other); }
Monitor::Monitor(Monitor&& other) noexcept = default;
Monitor& Monitor::operator=(Monitor&& other) noexcept = default;
Monitor::~Monitor() = default;

gt::Verdict Monitor::step(const gt::Event& event) {
  if (Enactments* enactments = run_->enactments())
    return enactments->step(event, run_->extras->refusal);
  return run_->step(event, /*explains=*/true);
}

bool Monitor::allows(const gt::Event& event) const {
  if (run_->enactments() != nullptr) return static_cast<bool>(Monitor(*this).step(event));
  Run copy{run_->shared, run_->compact, run_->timers};
  return static_cast<bool>(copy.step(event, /*explains=*/false));
}

const std::string& Monitor::refusal() const { return explanation().message; }

const Explanation& Monitor::explanation() const {
  static const Explanation none;
  return run_->extras ? run_->extras->refusal : none;
}

std::vector<std::string> Monitor::fields() const {
  if (const bspl::Protocol* protocol = run_->shared->information_protocol()) {
    std::vector<std::string> names = texts_of(protocol->parameters, &bspl::Parameter::name);
    names.emplace_back("conversation");
    return sorted_set(std::move(names));
  }
  const Protocol& protocol = run_->shared->program().protocol();
  std::vector<std::string> names;
  for (const Message& message : protocol.messages)
    llvm::append_range(names, texts_of(message.fields, &FieldPattern::name));
  return sorted_set(std::move(names));
}

bool Monitor::declares(std::string_view name) const {
  if (run_->enactments() != nullptr) return false;
  const Protocol& protocol = source_of(run_->shared->program().protocol());
  return std::ranges::count(protocol.variables, name, &Variable::name) != 0 ||
         protocol.expressions.collections().any([&](CollectionId id) {
           return protocol.expressions[id].is_declared() && protocol.expressions[id].name == name;
         });
}

bool Monitor::needs_time() const {
  return run_->enactments() == nullptr && run_->shared->program().needs_clock();
}

gt::Verdict Monitor::advance(std::chrono::nanoseconds now) {
  if (run_->enactments() != nullptr) return {};
  return with_expanded(*run_->shared, run_->compact, [&](auto& dfa, monitor::State& state) {
    return run_->advance(dfa, state, std::chrono::floor<Duration>(now));
  });
}

std::optional<std::chrono::nanoseconds> Monitor::next_due() const {
  if (run_->enactments() != nullptr) return std::nullopt;
  monitor::CompactState copy = run_->compact;
  const std::optional<Duration> due = with_expanded(
      *run_->shared, copy,
      [&](auto& dfa, auto& state) { return monitor::Clock(dfa).next_due(run_->timers, state); });
  if (!due) return std::nullopt;
  return std::min(*due, std::chrono::floor<Duration>(std::chrono::nanoseconds::max()));
}

std::vector<std::string> Monitor::expected() const {
  if (run_->enactments() != nullptr) return {};
  monitor::CompactState copy = run_->compact;
  return run_->shared->program().names(with_expanded(
      *run_->shared, copy, [](auto& dfa, auto& state) { return dfa.unlocked(state); }));
}

bool Monitor::can_end() const {
  if (const Enactments* enactments = run_->enactments()) return enactments->can_end();
  if (const std::optional<bool> known = run_->compact.known_can_end()) return *known;
  monitor::CompactState copy = run_->compact;
  return with_expanded(*run_->shared, copy,
                       [](auto& dfa, auto& state) { return dfa.can_end(state); });
}

gt::Value Monitor::value(std::string_view variable) const {
  if (run_->enactments() != nullptr) return {};
  const monitor::MonitorProgram& program = run_->shared->program();
  const auto& variables = program.protocol().variables;
  for (const VariableId id : variables.ids()) {
    if (variables[id].name == variable && !variables[id].is_local)
      return program.values_in(run_->compact)[index(id)];
  }
  return {};
}

std::size_t Monitor::size(std::string_view collection) const {
  if (run_->enactments() != nullptr) return 0;
  return rows_named(run_->shared->program(), run_->compact, collection).size();
}

std::vector<std::vector<gt::Value>> Monitor::elements(std::string_view collection) const {
  if (run_->enactments() != nullptr) return {};
  const GrowingRows& rows = rows_named(run_->shared->program(), run_->compact, collection);
  std::vector<std::vector<gt::Value>> all;
  for (const GrowingRows::Row row : rows.select([](GrowingRows::Row /*row*/) { return true; })) {
    std::vector<gt::Value>& element = all.emplace_back();
    for (std::uint32_t column = 0; column < rows.shape().width(); ++column)
      element.push_back(to_value(rows[row][column], type_with_letter(rows.shape().types[column])));
  }
  return all;
}

Monitor::Saved Monitor::save() const {
  if (const Enactments* enactments = run_->enactments()) {
    const std::string bytes =
        monitor::seal(run_->shared->signature_of_text(), [&](monitor::Encoder& out) {
          out.number(saved_monitor_version);
          out.text(enactments->journal());
        });
    return {bytes.begin(), bytes.end()};
  }
  const monitor::Numbering& numbering = run_->shared->numbering();
  monitor::CompactState copy = run_->compact;
  const monitor::State state = run_->shared->lease().dfa.expand(copy);
  const std::string bytes = monitor::seal(numbering.signature, [&](monitor::Encoder& out) {
    monitor::Saver saver(run_->shared->program(), numbering, out);
    out.number(saved_monitor_version);
    // The copy is a second owner, so the bytes do not depend on whether a cache holds the state.
    saver.state(monitor::State(state));
    saver.timers(run_->timers);
  });
  return {bytes.begin(), bytes.end()};
}

bool Monitor::restore(const Saved& saved) try {
  const std::string bytes(saved.begin(), saved.end());
  if (const bspl::Protocol* protocol = run_->shared->information_protocol()) {
    monitor::Decoder in = monitor::unseal(bytes, "", run_->shared->signature_of_text());
    auto restored = std::make_unique<Run::Extras>();
    in.require(in.number() == saved_monitor_version &&
               restored->enactments.emplace(*protocol).take_journal(in.text()) && in.is_done());
    run_->extras = std::move(restored);
    return true;
  }
  const monitor::Numbering& numbering = run_->shared->numbering();
  monitor::Decoder in = monitor::unseal(bytes, "", numbering.signature);
  in.require(in.number() == saved_monitor_version);
  const auto [lock, dfa] = run_->shared->lease();
  monitor::Loader loader(dfa, numbering, in);
  Run restored{run_->shared, {loader.state()}, loader.timers()};
  const monitor::Timers& timers = restored.timers;
  in.require(in.is_done() && !restored.compact.set->alternatives.empty() &&
             timers.dues.size() == run_->timers.dues.size() && timers.now >= 0 &&
             llvm::all_of(timers.dues, [](gt::detail::Tick due) { return due >= 0; }));
  *run_ = std::move(restored);
  return true;
} catch (const Failure&) {
  return false;
}

}  // namespace gtc
