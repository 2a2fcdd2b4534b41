// The interface of everything that the explorer can explore: a graph that is given by its start
// state and a successor function.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "compiler/automata/automaton.h"
#include "compiler/support/word_table.h"

namespace gtc {

/// A reusable buffer of successors, each a label and a target state.
class Successors {
 public:
  struct Entry {
    LabelId label;
    std::uint32_t first_word;
    std::uint32_t word_count;
    /// The hash of the target, which the explorer fills in.
    WordTable::Hash hash;
  };

  /// Appends a successor. Returns the copy of `target`, which the caller may edit until the next
  /// call.
  template <class W, std::size_t extent>
  std::span<Word, extent> add(LabelId label, std::span<W, extent> target) {
    const std::uint32_t first = word_count_;
    const auto size = static_cast<std::uint32_t>(target.size());
    if (first + size > capacity_) grow(first + size);
    word_count_ += size;
    entries_[entry_count_++] = {label, first, size, 0};
    std::ranges::copy(target, &words_[first]);
    return std::span<Word, extent>(&words_[first], size);
  }

  std::span<Entry> entries() { return {entries_.data(), entry_count_}; }

  /// With an `extent`, every target must have that many words.
  template <std::size_t extent = std::dynamic_extent>
  std::span<const Word, extent> target(const Entry& entry) const {
    return std::span<const Word, extent>(&words_[entry.first_word], entry.word_count);
  }

  std::size_t word_count() const { return word_count_; }
  void clear() { entry_count_ = word_count_ = 0; }

 private:
  /// A state has at least one word, so one check of the room serves both arrays.
  void grow(std::uint32_t needed) {
    capacity_ = 2 * needed;
    entries_.resize_for_overwrite(capacity_);
    words_.resize_for_overwrite(capacity_);
  }

  LargeVector<Entry> entries_;
  LargeVector<Word> words_;
  std::uint32_t entry_count_ = 0;
  std::uint32_t word_count_ = 0;
  std::uint32_t capacity_ = 0;
};

using Expander = std::function<GuardId(Words, Successors&)>;

/// A state is an array of words, and equal states are equal arrays.
class TransitionSystem {
 public:
  TransitionSystem() = default;
  TransitionSystem(const TransitionSystem&) = delete;
  TransitionSystem& operator=(const TransitionSystem&) = delete;
  virtual ~TransitionSystem() = default;

  /// The number of words in every state, or WordTable::any_width.
  virtual std::size_t width() const = 0;
  virtual std::vector<Word> initial() const = 0;

  /// Appends the successors of `state`, in any order, and returns its finality. Not const, so that
  /// a system may keep its scratch space.
  virtual GuardId expand(Words state, Successors& out) = 0;

  /// A function that does what `expand` does, and that can run on another thread beside it. It is
  /// null if the system has none, as when expanding numbers new labels. The width must be fixed.
  virtual Expander expander() const { return nullptr; }

  /// A lower bound on the number of reachable states, which lets the explorer give up early.
  virtual double least_states() const { return 1; }

  /// The system's name in the error for a passed limit. Nothing means "the protocol".
  virtual std::optional<std::string> name() const { return std::nullopt; }

  /// The help in that error: why the system has so many states, and what to do about it.
  virtual std::string remedy() const = 0;

  /// The work that `expand` has done so far, for a system in which that can far exceed the number
  /// of successors. The explorer counts it against the budget.
  virtual std::size_t hidden_work() const { return 0; }
};

/// A system whose `expand` is a given function. It saves a search from defining a class of its own.
class FunctionSystem final : public TransitionSystem {
 public:
  /// The results of the other functions of TransitionSystem.
  struct Properties {
    std::size_t width;
    std::vector<Word> initial;
    std::string remedy;
    std::optional<std::string> name = {};
    double least_states = 1;
  };

  FunctionSystem(Properties properties, Expander step)
      : properties_(std::move(properties)), step_(std::move(step)) {}

  std::size_t width() const override { return properties_.width; }
  std::vector<Word> initial() const override { return properties_.initial; }
  GuardId expand(Words state, Successors& out) override { return step_(state, out); }
  double least_states() const override { return properties_.least_states; }
  std::optional<std::string> name() const override { return properties_.name; }
  std::string remedy() const override { return properties_.remedy; }

 private:
  Properties properties_;
  Expander step_;
};

}  // namespace gtc
