// Stepping through a global type or a net by hand.
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/model/expression_text.h"
#include "compiler/model/matching.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "monitor/report/describe.h"
#include "monitor/simulate/given_values.h"
#include "monitor/simulate/key_menu.h"
#include "monitor/simulate/log_writer.h"
#include "monitor/simulate/sampler.h"
#include "monitor/simulate/simulator.h"
#include "monitor/simulate/walk.h"

namespace gtc::monitor {
namespace {

std::string help(const Protocol& protocol) {
  return concat("Type an event's number or name",
                protocol.expressions.part_count() > 0 ? ", with any FIELD=VALUE" : "", ", or ",
                protocol.timers.empty() ? "" : "wait DURATION, ",
                "undo, reset, log, help or quit.");
}

class GlobalTypeWalk final : public Walk {
 public:
  GlobalTypeWalk(Sampler& sampler, llvm::raw_ostream& out)
      : Walk(out),
        dfa_(sampler.dfa()),
        simulator_(dfa_),
        protocol_(sampler.protocol()),
        alphabet_(dfa_.program().alphabet()),
        sampler_(sampler),
        examples_(sampler.examples()),
        start_(sampler.start()),
        snapshots_{{simulator_.start(start_), 0}} {
    print(help(protocol_));
    if (!dfa_.program().inputs().empty())
      print(concat("The inputs are ", describe_inputs(protocol_, to_values(start_)),
                   "; `-D NAME=VALUE` sets them."));
    show();
  }

  void write_log(llvm::raw_ostream& out) const override {
    LogWriter writer(protocol_, start_, "", out);
    for (const auto& [event, name, time, keys] : trace_) {
      if (!examples_.has(event.symbol)) continue;
      writer.write(examples_.event(event.symbol, event.parts),
                   simulator_.clock().is_needed() ? std::optional(time) : std::nullopt);
    }
    writer.finish();
  }

 private:
  /// What an event or a wait has led to. `undo` goes back by one of these.
  struct Snapshot {
    TimedState timed;
    /// The length of the trace by then.
    std::size_t length;
  };

  /// An event or a timeout.
  struct Step {
    Sample event;
    NameId name;
    Duration time;
    /// The keys for which a timeout fires.
    KeyValues keys = {};
  };

  std::size_t step_count() const override { return snapshots_.size() - 1; }
  const State& state() const { return snapshots_.back().timed.state; }

  void print_help() override {
    print(help(protocol_));
    print(
        "`log` prints the events so far for `gtc monitor`. If a message has a command's name, put");
    print("a colon before the command, as in `:quit`.");
  }

  std::vector<NamedSymbol> choices() const {
    return dfa_.program().named_symbols(dfa_.unlocked(state()));
  }

  void show() {
    const std::vector<NamedSymbol> next = choices();
    std::vector<std::string> names;
    for (const Step& step : llvm::ArrayRef(trace_).take_back(8))
      names.push_back(examples_.describe(step.event, dfa_.program().name(step.name)) +
                      (step.keys.empty() ? "" : " for " + to_text(step.keys)));
    if (names.size() < trace_.size()) names.insert(names.begin(), "...");
    const char* ending = next.empty() ? "it is stuck" : "";
    if (dfa_.can_end(state())) ending = next.empty() ? "it has ended" : "it can end";
    print(concat(trace_.empty() ? "at the start" : "after ", abridged(names, names.size()),
                 *ending != 0 ? ", " : "", ending, ":"));
    for (const std::string& line : describe_states_in_lines(dfa_.program(), state()))
      print("  " + line);

    KeyMenu menu(dfa_.program(), state());
    print_choices(next.size(), [&](std::size_t i) {
      const Symbol& symbol = alphabet_.symbols[next[i].symbol];
      const auto own = std::ranges::find(symbol.messages, dfa_.program().name(next[i].name),
                                         [&](MessageId id) { return protocol_.messages[id].name; });
      return concat(own == symbol.messages.end() ? symbol.name : describe_message(protocol_, *own),
                    menu.describe_keys(next[i].symbol));
    });
    for (const Mark& lock : locks(dfa_, state(), std::nullopt)) print("  locked: " + lock.label);
    for (const std::string& lock : menu.locks()) print("  locked: " + lock);
    if (simulator_.clock().is_needed()) show_next_timer();
  }

  void show_next_timer() {
    const TimedState& timed = snapshots_.back().timed;
    std::string line = "  time: " + to_text(timed.now());
    if (const std::optional<TimerId> id = simulator_.clock().next(timed.timers, timed.state)) {
      const Timer& timer = protocol_.timers[*id];
      const std::optional<Firing> armed =
          timer.keys.empty() ? std::nullopt
                             : simulator_.clock().armed(timed.timers, timed.state, *id);
      line += concat(", and ",
                     timer.timeout ? protocol_.messages[*timer.timeout].name
                                   : any_of_text(protocol_, timer.answers),
                     armed ? " for " + to_text(keys_of_firing(protocol_, *armed)) : "",
                     " is due at ", to_text(Duration(timed.timers.dues[index(*id)])));
    }
    print(line);
  }

  std::optional<NamedSymbol> find_symbol(llvm::StringRef word) const {
    const std::vector<NamedSymbol> next = choices();
    if (std::size_t number = 0; !word.getAsInteger(10, number) && number - 1 < next.size())
      return next[number - 1];
    for (const SymbolId symbol : alphabet_.symbols.ids()) {
      const Symbol& own = alphabet_.symbols[symbol];
      if (own.name == word && !is_divided_by_where(protocol_, own))
        return NamedSymbol{symbol, name_id(symbol)};
    }
    for (const MessageId message : protocol_.messages.ids()) {
      const std::optional<SymbolId> symbol = alphabet_.own_symbol[message];
      if (symbol && protocol_.messages[message].name == word)
        return NamedSymbol{*symbol, dfa_.program().name_id_of(*symbol, message)};
    }
    return std::nullopt;
  }

  /// The events of a symmetric net have names such as `lend(book = "atlas")`, which may be typed
  /// without their punctuation: `lend book=atlas`. Any other text is returned as it is.
  llvm::StringRef full_name(llvm::StringRef text) const {
    if (dfa_.program().net() == nullptr || !text.contains('=')) return text;
    const auto bare = [](std::string name) {
      std::erase_if(name, [](char c) { return llvm::StringRef(" \t(),\"").contains(c); });
      return name;
    };
    const std::string typed = bare(text.str());
    std::vector<llvm::StringRef> names;
    for (const Message& message : protocol_.messages) {
      if (bare(message.name) == typed) names.emplace_back(message.name);
    }
    return names.size() == 1 ? names.front() : text;
  }

  /// Reads `FIELD=VALUE ...` as a condition on the event. Returns nothing after printing an error.
  std::optional<ExprId> read_values(NamedSymbol chosen, llvm::StringRef text) {
    const std::optional<TimerId> timer = dfa_.program().timer_of(chosen.symbol);
    const std::string name = dfa_.program().name(chosen.name);
    if (timer && !protocol_.timers[*timer].keys.empty() && !text.empty()) {
      refuse(name + " takes no values: it fires for the keys that are due first");
      return std::nullopt;
    }
    try {
      const ExprId given = read_given_values(protocol_, alphabet_.symbols[chosen.symbol].messages,
                                             examples_.parts(chosen.symbol), name, text);
      // Without its `where`, another message of the symbol might take the event.
      const std::optional<MessageId> message = dfa_.program().message_of(chosen.name);
      return protocol_.expressions.all(
          {given, message ? where_of(protocol_, *message) : ExprId::yes});
    } catch (const Failure& failure) {
      refuse(failure.what());
      return std::nullopt;
    }
  }

  void take(NamedSymbol chosen, llvm::StringRef values) {
    const std::string name = dfa_.program().name(chosen.name);
    const std::optional<ExprId> given = read_values(chosen, values);
    if (!given) return;
    sampler_.take_has_given_up();
    const std::optional<Sample> event =
        sampler_.allowed(state(), chosen.symbol, snapshots_.back().timed.now(), *given);
    const bool has_given_up = sampler_.take_has_given_up();
    const std::size_t steps = step_count();
    if (event) {
      take(name, *event);
    } else if (!has_given_up) {
      refuse(concat("no event of ", name,
                    values.empty() ? " meets its `where` now" : " has those values"));
    }
    if (has_given_up && step_count() == steps)
      refuse(concat("gtc gave up its search for values with which ", name,
                    " can come; if there are some, give them as FIELD=VALUE"));
  }

  void take(const std::string& name, const Sample& event) {
    const SymbolId symbol = event.symbol;
    SimulatedStep result = simulator_.take(snapshots_.back().timed, event);
    if (result.reason == gt::Reason::unexpected && !result.fired.empty()) {
      refuse(name + " cannot come: another timeout fires first");
    } else if (result.reason != gt::Reason::accepted && result.reason != gt::Reason::deadline) {
      // The parts of a timeout are not those of any key.
      const Values parts = dfa_.program().timer_of(symbol) && protocol_.lowering
                               ? Values(event.parts.size())
                               : to_values(event.parts);
      refuse(explain_refusal(dfa_, nullptr, result.reason, name, state(), symbol, parts).message);
    } else {
      if (!dfa_.program().timer_of(symbol))
        trace_.push_back({event, result.name, result.after.now()});
      commit(std::move(result));
    }
  }

  void wait(llvm::StringRef time) {
    const Duration length = parse_duration(time).value_or(Duration());
    SimulatedStep result = simulator_.wait(snapshots_.back().timed, length);
    if (length <= Duration()) {
      refuse("`wait` takes a positive number and ms, s, min, h or d, as in `wait 30s`");
    } else if (result.reason == gt::Reason::overflow) {
      refuse("waiting that long would pass a limit");
    } else {
      commit(std::move(result));
    }
  }

  void commit(SimulatedStep result) {
    for (const Firing& firing : result.fired) {
      if (firing.reason == gt::Reason::deadline) {
        refuse("missed: " + describe_timer(protocol_, firing));
      } else {
        trace_.push_back({{firing.event.timeout_symbol()},
                          firing.event.name(),
                          result.after.now(),
                          keys_of_firing(protocol_, firing)});
      }
    }
    snapshots_.push_back({std::move(result.after), trace_.size()});
    show();
  }

  void go_back_to(std::size_t steps) override {
    snapshots_.resize(steps + 1);
    trace_.resize(snapshots_.back().length);
    show();
  }

  bool take_event(llvm::StringRef text) override {
    const llvm::StringRef head = text.take_until(llvm::isSpace);
    if (const auto symbol = find_symbol(full_name(text))) {
      take(*symbol, "");
      return true;
    }
    const auto valued = text.contains('=') ? find_symbol(head) : std::nullopt;
    if (valued) take(*valued, text.drop_front(head.size()));
    return valued.has_value();
  }

  void take_other(llvm::StringRef text) override {
    if (text.take_until(llvm::isSpace) == "wait") {
      wait(text.drop_until(llvm::isSpace).trim());
      return;
    }
    std::vector<std::string> known{"undo", "reset", "wait", "log", "help", "quit"};
    for (const Symbol& symbol : alphabet_.symbols) known.push_back(symbol.name);
    for (const Message& message : protocol_.messages) known.push_back(message.name);
    const std::optional<std::string> meant = closest(text, known);
    refuse(concat(ticked(text), " is no event or command",
                  meant ? concat(": did you mean ", ticked(*meant), "?") : ""));
  }

  LazyDfa& dfa_;
  Simulator simulator_;
  const Protocol& protocol_;
  const Alphabet& alphabet_;
  Sampler& sampler_;
  const Examples& examples_;
  Literals start_;
  std::vector<Step> trace_;
  /// The first is the start state, and the last the present one.
  std::vector<Snapshot> snapshots_;
};

}  // namespace

std::unique_ptr<Walk> global_type_walk(Sampler& sampler, llvm::raw_ostream& out) {
  return std::make_unique<GlobalTypeWalk>(sampler, out);
}

}  // namespace gtc::monitor
