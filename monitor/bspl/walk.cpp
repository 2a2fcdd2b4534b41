// Stepping through an information protocol by hand.
#include <algorithm>

#include "compiler/support/text.h"
#include "monitor/bspl/emission_generator.h"

namespace gtc::bspl {
namespace {

class BsplWalk final : public monitor::Walk {
 public:
  BsplWalk(const InformationProtocol& information, llvm::raw_ostream& out)
      : Walk(out), information_(information) {
    print_help();
    go_back_to(0);
  }

  void write_log(llvm::raw_ostream& out) const override {
    for (const Draft& each : sent_) generator_->write(each, out);
  }

 private:
  std::size_t step_count() const override { return sent_.size(); }

  void print_help() override {
    print("Type a message's number or name, or undo, reset, log, help or quit.");
  }

  void take_other(llvm::StringRef text) override {
    refuse(concat(ticked(text), " is no message or command"));
  }

  void show() {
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

  bool take_event(llvm::StringRef text) override {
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
  void go_back_to(std::size_t steps) override {
    sent_.erase(sent_.begin() + static_cast<std::ptrdiff_t>(steps), sent_.end());
    generator_ = std::make_unique<EmissionGenerator>(information_, 1 + steps);
    generator_->begin();
    for (const Draft& each : sent_) generator_->send(each);
    show();
  }

  const InformationProtocol& information_;
  std::unique_ptr<EmissionGenerator> generator_;
  std::vector<Draft> sent_;
  std::vector<Draft> next_;
};

}  // namespace

std::unique_ptr<monitor::Walk> information_walk(const InformationProtocol& information,
                                                llvm::raw_ostream& out) {
  return std::make_unique<BsplWalk>(information, out);
}

}  // namespace gtc::bspl
