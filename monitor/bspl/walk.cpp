#include "monitor/bspl/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/support/text.h"

namespace gtc::bspl {

BsplWalk::BsplWalk(const InformationProtocol& information, llvm::raw_ostream& out)
    : Walk(out), information_(information) {
  print_help();
  go_back_to(0);
}

void BsplWalk::print_help() {
  print("Type a message's number or name, or undo, reset, log, help or quit.");
}

void BsplWalk::take_other(llvm::StringRef text) {
  refuse(concat(ticked(text), " is no message or command"));
}

void BsplWalk::show() {
  next_ = generator_->next();
  std::vector<std::string> names;
  names.reserve(sent_.size());
  for (const Draft& each : sent_) names.push_back(each.label);
  const std::vector<ParameterId> missing = generator_->missing();
  const char* ending = next_.empty() ? ", it is stuck" : "";
  if (missing.empty()) ending = ", it is complete";
  print(concat(sent_.empty() ? "at the start" : "after ", abridged(names, 8), ending, ":"));
  if (!missing.empty()) print("  unbound: " + names_of(information_.protocol, missing));
  print_choices(next_.size(),
                [&](std::size_t i) { return shortened(generator_->describe(next_[i]), 200); });
}

bool BsplWalk::take_event(llvm::StringRef text) {
  auto chosen = std::ranges::find(next_, text.str(), &Draft::label);
  if (std::size_t number = 0; !text.getAsInteger(10, number) && number - 1 < next_.size())
    chosen = next_.begin() + static_cast<std::ptrdiff_t>(number - 1);
  if (chosen != next_.end()) {
    generator_->send(sent_.emplace_back(*chosen));
    show();
    return true;
  }
  const std::vector<Draft> all = generator_->drafts();
  const auto named = std::ranges::find(all, text.str(), &Draft::label);
  if (named == all.end()) return false;
  const Verdict verdict = generator_->validate(*named);
  if (verdict.is_accepted()) {
    refuse(concat(text, verdict.is_resend ? " has been sent" : " would start another enactment"));
  } else {
    refuse(verdict.message);
  }
  return true;
}

/// A generator cannot take an emission back, so a new one is given those that remain.
void BsplWalk::go_back_to(std::size_t steps) {
  sent_.erase(sent_.begin() + static_cast<std::ptrdiff_t>(steps), sent_.end());
  generator_ = std::make_unique<EmissionGenerator>(information_, 1 + steps);
  generator_->begin();
  for (const Draft& each : sent_) generator_->send(each);
  show();
}

void BsplWalk::write_log(llvm::raw_ostream& out) const {
  for (const Draft& each : sent_) generator_->write(each, out);
}

}  // namespace gtc::bspl
