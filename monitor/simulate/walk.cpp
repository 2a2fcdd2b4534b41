#include "monitor/simulate/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/support/text.h"
#include "monitor/report/describe.h"
#include "monitor/report/json_line.h"

namespace gtc::monitor {
namespace {

constexpr std::size_t most_listed = 40;
constexpr const char* help = "Type an event's number or name, or undo, reset, log, help or quit.";

}  // namespace

Walk::Walk(Checker& checker, const Examples& examples, llvm::raw_ostream& out)
    : checker_(checker),
      protocol_(checker.compiled().protocol),
      alphabet_(checker.compiled().alphabet),
      examples_(examples),
      out_(out),
      states_{checker.start()} {
  say(help);
  show();
}

void Walk::say(const std::string& line) { out_ << printable(line) << '\n'; }

void Walk::refuse(const std::string& why) {
  has_refused_ = true;
  say(why);
}

void Walk::show() {
  const State& state = states_.back();
  const std::vector<SymbolId> next = checker_.expected(state);
  std::vector<std::string> names;
  for (const SymbolId symbol : llvm::ArrayRef(trace_).take_back(8))
    names.push_back(alphabet_.symbols[symbol].name);
  if (names.size() < trace_.size()) names.insert(names.begin(), "...");
  const char* ending = next.empty() ? "it is stuck" : "";
  if (state->can_end) ending = next.empty() ? "it has ended" : "it can end";
  say(concat(trace_.empty() ? "at the start" : "after ", abridged(names, names.size()),
             *ending != 0 ? ", " : "", ending, ":"));
  for (const std::string& line : describe_states_in_lines(checker_, state)) say("  " + line);

  for (std::size_t i = 0; i < std::min(next.size(), most_listed); ++i) {
    const Symbol& symbol = alphabet_.symbols[next[i]];
    const auto own = std::ranges::find(symbol.messages, symbol.name,
                                       [&](MessageId id) { return protocol_.messages[id].name; });
    say(concat("  ", i + 1, ") ",
               own == symbol.messages.end() ? symbol.name : describe_message(protocol_, *own)));
  }
  if (next.size() > most_listed) say(concat("  ... and ", next.size() - most_listed, " more"));
  for (const Mark& lock : locks(checker_, state, std::nullopt)) say("  locked: " + lock.label);
}

std::optional<SymbolId> Walk::find_symbol(llvm::StringRef word) const {
  const std::vector<SymbolId> next = checker_.expected(states_.back());
  if (std::size_t number = 0; !word.getAsInteger(10, number) && number - 1 < next.size())
    return next[number - 1];
  for (const SymbolId symbol : alphabet_.symbols.ids()) {
    if (alphabet_.symbols[symbol].name == word) return symbol;
  }
  for (const MessageId message : protocol_.messages.ids()) {
    if (protocol_.messages[message].name == word) return alphabet_.own_symbol[message];
  }
  return std::nullopt;
}

void Walk::take(SymbolId symbol) {
  const auto [reason, next] = checker_.peek(states_.back(), symbol);
  const std::string& name = alphabet_.symbols[symbol].name;
  if (reason == gt::Reason::locked) {
    refuse(locks(checker_, next, symbol).front().label);
  } else if (reason != gt::Reason::accepted) {
    refuse(name +
           (reason == gt::Reason::overflow ? " leads to too many states" : " cannot come now"));
  } else {
    trace_.push_back(symbol);
    states_.push_back(next);
    show();
  }
}

void Walk::go_back_to(std::size_t length) {
  trace_.resize(length);
  states_.resize(length + 1);
  show();
}

void Walk::refuse_word(llvm::StringRef word) {
  std::vector<std::string> known{"undo", "reset", "log", "help", "quit"};
  for (const Symbol& symbol : alphabet_.symbols) known.push_back(symbol.name);
  const std::optional<std::string> meant = closest(word, known);
  refuse(concat(ticked(word), " is no event or command",
                meant ? concat(": did you mean ", ticked(*meant), "?") : ""));
}

bool Walk::obey(llvm::StringRef line) {
  llvm::StringRef word = line.trim();
  if (word.empty()) return true;
  const std::optional<SymbolId> symbol = word.consume_front(":") ? std::nullopt : find_symbol(word);
  if (symbol) {
    take(*symbol);
  } else if (word == "undo" && trace_.empty()) {
    refuse("there is nothing to undo");
  } else if (word == "undo" || word == "reset") {
    go_back_to(word == "undo" ? trace_.size() - 1 : 0);
  } else if (word == "log") {
    for (const SymbolId each : trace_) {
      if (!examples_.has(each)) continue;
      write_json_line(out_, [&](llvm::json::OStream& json) { examples_.write(each, json); });
    }
  } else if (word == "help") {
    say(help);
    say("`log` prints the events so far for `gtc monitor`. If a message has a command's name, put");
    say("a colon before the command, as in `:quit`.");
  } else if (word == "quit") {
    return false;
  } else {
    refuse_word(word);
  }
  return true;
}

}  // namespace gtc::monitor
