#include "monitor/bspl/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

constexpr const char* walk_help =
    "Type a message's number or name, or undo, reset, log, help or quit.";

}  // namespace

Walk::Walk(const InformationProtocol& information, llvm::raw_ostream& out)
    : information_(information), out_(out) {
  say(walk_help);
  go_back_to(0);
}

void Walk::say(const std::string& line) { out_ << printable(line) << '\n'; }

void Walk::refuse(const std::string& why) {
  has_refused_ = true;
  say(why);
}

void Walk::show() {
  constexpr std::size_t most_listed = 40;
  next_ = generator_->next();
  std::vector<std::string> names;
  names.reserve(sent_.size());
  for (const Draft& each : sent_) names.push_back(each.label);
  const std::vector<ParameterId> missing = generator_->missing();
  const char* ending = next_.empty() ? ", it is stuck" : "";
  if (missing.empty()) ending = ", it is complete";
  say(concat(sent_.empty() ? "at the start" : "after ", abridged(names, 8), ending, ":"));
  if (!missing.empty()) say("  unbound: " + names_of(information_.protocol, missing));
  for (std::size_t i = 0; i < std::min(next_.size(), most_listed); ++i)
    say(concat("  ", i + 1, ") ", shortened(generator_->describe(next_[i]), 200)));
  if (next_.size() > most_listed) say(concat("  ... and ", next_.size() - most_listed, " more"));
}

/// Returns false if the word names no message.
bool Walk::take(llvm::StringRef word) {
  auto chosen = std::ranges::find(next_, word.str(), &Draft::label);
  if (std::size_t number = 0; !word.getAsInteger(10, number) && number - 1 < next_.size())
    chosen = next_.begin() + static_cast<std::ptrdiff_t>(number - 1);
  if (chosen != next_.end()) {
    generator_->send(sent_.emplace_back(*chosen));
    show();
    return true;
  }
  const std::vector<Draft> all = generator_->drafts();
  const auto named = std::ranges::find(all, word.str(), &Draft::label);
  if (named == all.end()) return false;
  const Verdict verdict = generator_->validate(*named);
  if (verdict.is_accepted()) {
    refuse(concat(word, verdict.is_resend ? " has been sent" : " would start another enactment"));
  } else {
    refuse(verdict.message);
  }
  return true;
}

/// A generator cannot take an emission back, so a new one is given those that remain.
void Walk::go_back_to(std::size_t length) {
  sent_.erase(sent_.begin() + static_cast<std::ptrdiff_t>(length), sent_.end());
  generator_ = std::make_unique<EmissionGenerator>(information_, 1 + length);
  generator_->begin();
  for (const Draft& each : sent_) generator_->send(each);
  show();
}

void Walk::write_log(llvm::raw_ostream& out) const {
  for (const Draft& each : sent_) generator_->write(each, out);
}

bool Walk::obey(llvm::StringRef line) {
  llvm::StringRef word = line.trim();
  if (word.empty() || (!word.consume_front(":") && take(word))) return true;
  if (word == "undo" && sent_.empty()) {
    refuse("there is nothing to undo");
  } else if (word == "undo" || word == "reset") {
    go_back_to(word == "undo" ? sent_.size() - 1 : 0);
  } else if (word == "log") {
    write_log(out_);
  } else if (word == "help") {
    say(walk_help);
  } else if (word != "quit") {
    refuse(concat(ticked(word), " is no message or command"));
  }
  return word != "quit";
}

}  // namespace gtc::bspl
