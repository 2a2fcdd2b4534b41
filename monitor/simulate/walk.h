// The interactive mode of `gtc simulate`, in which the user chooses each event.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <memory>
#include <string>

#include "compiler/support/text.h"

namespace gtc::monitor {

/// The commands of a walk. Each notation derives a class that knows its events.
class Walk {
 public:
  virtual ~Walk() = default;

  /// Takes an event's number or name with any values, or a command. Returns false for `quit`.
  bool obey(llvm::StringRef line) {
    llvm::StringRef word = line.trim();
    if (word.empty() || (!word.consume_front(":") && take_event(word))) return true;
    if (word == "undo" && step_count() == 0) {
      refuse("there is nothing to undo");
    } else if (word == "undo" || word == "reset") {
      go_back_to(word == "undo" ? step_count() - 1 : 0);
    } else if (word == "log") {
      write_log(out_);
    } else if (word == "help") {
      print_help();
    } else if (word != "quit") {
      take_other(word);
    }
    return word != "quit";
  }

  /// Writes the events so far as a log.
  virtual void write_log(llvm::raw_ostream& out) const = 0;
  /// Whether an event or a command has been refused, or a deadline missed.
  bool has_refused() const { return has_refused_; }

 protected:
  explicit Walk(llvm::raw_ostream& out) : out_(out) {}

  void print(const std::string& line) { out_ << printable(line) << '\n'; }
  void refuse(const std::string& why) {
    has_refused_ = true;
    print(why);
  }

  /// Prints the first few of `count` choices with their numbers.
  void print_choices(std::size_t count, llvm::function_ref<std::string(std::size_t)> describe) {
    constexpr std::size_t most_offered = 40;
    for (std::size_t i = 0; i < std::min(count, most_offered); ++i)
      print(concat("  ", i + 1, ") ", describe(i)));
    if (count > most_offered) print(concat("  ... and ", count - most_offered, " more"));
  }

 private:
  /// Takes or refuses the event that the text names. Returns false if it names none.
  virtual bool take_event(llvm::StringRef text) = 0;
  /// Obeys a command that only this notation has, or refuses the text.
  virtual void take_other(llvm::StringRef text) = 0;
  /// The number of steps that can be undone.
  virtual std::size_t step_count() const = 0;
  /// Keeps only so many steps, and prints the state after them.
  virtual void go_back_to(std::size_t steps) = 0;
  virtual void print_help() = 0;

  llvm::raw_ostream& out_;
  bool has_refused_ = false;
};

class Sampler;

/// Starts a walk through a global type or a net, which prints the help and the start state.
std::unique_ptr<Walk> global_type_walk(Sampler& sampler, llvm::raw_ostream& out);

}  // namespace gtc::monitor
