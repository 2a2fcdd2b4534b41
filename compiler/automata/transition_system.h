// An implicit graph of states: all that the explorer needs to know of anything it explores.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/automata/automaton.h"
#include "compiler/support/word_table.h"

namespace gtc {

/// Labelled target states, in one buffer that is used again and again.
class Successors {
 public:
  struct Entry {
    LabelId label;
    std::uint32_t first_word;
    std::uint32_t word_count;
    /// For the explorer's use.
    WordTable::Hash hash;
  };

  /// Returns the copy of `target`, which the caller may edit until the next call.
  Word* add(LabelId label, Words target) {
    const std::size_t first = used_;
    used_ += target.size();
    if (used_ > words_.size()) words_.resize(2 * used_);
    Word* copy = words_.data() + first;
    // A call to memmove would take longer than the usual single word.
    if (target.size() == 1) {
      *copy = target.front();
    } else {
      std::ranges::copy(target, copy);
    }
    entries_.push_back(
        {label, static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(target.size()), 0});
    return copy;
  }

  std::span<Entry> entries() { return entries_; }
  Words target(const Entry& entry) const {
    return {words_.data() + entry.first_word, entry.word_count};
  }

  void clear() {
    entries_.clear();
    used_ = 0;
  }

 private:
  std::vector<Entry> entries_;
  std::vector<Word> words_;
  std::size_t used_ = 0;
};

/// A state is an array of words, and equal states are equal arrays.
class TransitionSystem {
 public:
  TransitionSystem() = default;
  TransitionSystem(const TransitionSystem&) = delete;
  TransitionSystem& operator=(const TransitionSystem&) = delete;
  virtual ~TransitionSystem() = default;

  /// The words in every state, or WordTable::any_width.
  virtual std::size_t width() const = 0;
  virtual std::vector<Word> initial() const = 0;

  /// Appends the successors of `state`, in any order, and returns its finality. Not const, so that
  /// a system may keep its scratch space.
  virtual GuardId expand(Words state, Successors& out) = 0;
};

}  // namespace gtc
