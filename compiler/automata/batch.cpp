#include "compiler/automata/batch.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace gtc {
namespace {

/// The successors whose slots are prefetched before the first of them is looked up.
constexpr std::size_t prefetched_successors = 256;

bool repeats_label(std::span<const Edge> edges) {
  return std::ranges::adjacent_find(edges, {}, &Edge::label) != edges.end();
}

}  // namespace

template <std::size_t extent>
void Batch::expand_next() {
  const std::size_t first = successors_.entries().size();
  const GuardId finality = expand_(result_.states[next_++], successors_);
  const std::span<Successors::Entry> own = successors_.entries().subspan(first);
  bool is_plain = true;
  for (std::uint32_t least = 0; Successors::Entry & entry : own) {
    is_plain &= index(entry.label) >= std::exchange(least, index(entry.label) + 1);
    entry.hash = WordTable::hash(successors_.target<extent>(entry));
    result_.states.prefetch(entry.hash);
  }
  if (!is_plain) {
    std::ranges::sort(own, {},
                      [](const auto& entry) { return std::pair(entry.label, entry.first_word); });
  }
  states_.push_back({static_cast<std::uint32_t>(own.size()), finality, is_plain});
}

template <std::size_t extent, bool is_ahead>
void Batch::expand_with() {
  states_.clear();
  edges_.clear();
  unnumbered_.clear();
  unnumbered_words_.clear();
  WordTable& table = result_.states;
  for (std::size_t words = 0; has_more() && words < most_words_;
       words += successors_.word_count()) {
    successors_.clear();
    while (has_more() && successors_.entries().size() < prefetched_successors)
      expand_next<extent>();
    auto number = static_cast<std::uint32_t>(edges_.size());
    edges_.resize_for_overwrite(number + successors_.entries().size());
    for (const Successors::Entry& entry : successors_.entries()) {
      const std::span<const Word, extent> target = successors_.target<extent>(entry);
      const std::optional<std::uint32_t> found =
          is_ahead ? table.find(target, entry.hash) : table.intern(target, entry.hash);
      if (!found) {
        unnumbered_.push_back({number, entry.hash});
        for (const Word word : target) unnumbered_words_.push_back(word);
      }
      edges_[number++] = {entry.label, id_at<StateId>(found.value_or(0))};
    }
  }
}

void Batch::expand() {
  if (result_.states.width() == 1) {
    expand_with<1, false>();
  } else {
    expand_with<std::dynamic_extent, false>();
  }
}

void Batch::expand_ahead() {
  if (result_.states.width() == 1) {
    expand_with<1, true>();
  } else {
    expand_with<std::dynamic_extent, true>();
  }
}

bool Batch::has_final_state() const {
  return std::ranges::any_of(states_,
                             [](const Expanded& each) { return each.finality != GuardId::never; });
}

template <std::size_t extent>
void Batch::number_rest() {
  constexpr std::size_t lead = 32;
  WordTable& table = result_.states;
  const std::size_t width = table.width();
  for (std::size_t i = 0; i < std::min(lead, unnumbered_.size()); ++i)
    table.prefetch(unnumbered_[i].hash);
  for (std::size_t i = 0; i < unnumbered_.size(); ++i) {
    if (i + lead < unnumbered_.size()) table.prefetch(unnumbered_[i + lead].hash);
    const std::span<const Word, extent> target(&unnumbered_words_[i * width], width);
    edges_[unnumbered_[i].edge].target = id_at<StateId>(table.intern(target, unnumbered_[i].hash));
  }
}

/// Also notes the states in which one label has several targets.
void Batch::drop_duplicate_edges() {
  std::span<Edge> rest = edges_;
  Edge* kept = rest.data();
  for (std::size_t state = result_.graph.state_count(); Expanded & each : states_) {
    std::span<Edge> own = rest.first(each.successor_count);
    rest = rest.subspan(own.size());
    if (!each.is_plain && repeats_label(own)) {
      std::ranges::sort(own);
      own = {own.begin(), std::ranges::unique(own).begin()};
      if (repeats_label(own)) result_.candidate_conflicts.push_back(id_at<StateId>(state));
    }
    if (kept != own.data()) std::ranges::copy(own, kept);
    kept += own.size();
    each.successor_count = static_cast<std::uint32_t>(own.size());
    ++state;
  }
  edges_.truncate(static_cast<std::size_t>(kept - edges_.data()));
}

void Batch::add_to_graph() {
  assert(result_.graph.state_count() + states_.size() == next_ && "batches are added in order");
  if (result_.states.width() == 1) {
    number_rest<1>();
  } else {
    number_rest<std::dynamic_extent>();
  }
  if (!std::ranges::all_of(states_, &Expanded::is_plain)) drop_duplicate_edges();
  result_.graph.add_edges(edges_);
  for (const Expanded& each : states_)
    result_.graph.close_state(each.finality, each.successor_count);
}

}  // namespace gtc
