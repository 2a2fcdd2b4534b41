#include "compiler/nets/net_system.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

// Note [Unbounded nets]
//
// A marking covers another if it has at least as many tokens in each place. A net is unbounded
// exactly if some reachable marking leads to a different one that covers it. Link each marking to
// the one from which it was first reached. In an unbounded net that tree has an infinite path, with
// infinitely many peaks: markings that have more tokens than any before them. By Dickson's lemma
// one of those covers an earlier one. So only peaks are compared, and a bounded net has few.

Word pack(PlaceId place, Word count) { return (Word{index(place)} << 32U) | count; }
PlaceId place_in(Word entry) { return id_at<PlaceId>(entry >> 32U); }
std::uint32_t count_in(Word entry) { return static_cast<std::uint32_t>(entry); }

std::uint32_t tokens_at(Words marking, PlaceId place) {
  const Words entries = marking.subspan(1);
  const auto found = std::ranges::lower_bound(entries, pack(place, 0));
  return found != entries.end() && place_in(*found) == place ? count_in(*found) : 0;
}

bool covers(Words larger, Words smaller) {
  return llvm::all_of(smaller.subspan(1), [&](Word entry) {
    return tokens_at(larger, place_in(entry)) >= count_in(entry);
  });
}

}  // namespace

std::vector<Word> words_of(const Marking& marking) {
  std::vector<Word> words{0};
  for (const auto& [place, count] : marking) {
    words.front() += count;
    words.push_back(pack(place, count));
  }
  return words;
}

Marking marking_of(Words state) {
  Marking marking;
  for (const Word entry : state.subspan(1)) marking[place_in(entry)] = count_in(entry);
  return marking;
}

NetSystem::NetSystem(const Net& net, TransitionLabels labels, const Budget& budget)
    : net_(net),
      labels_(std::move(labels)),
      consumers_(net.places.size() + 1),
      has_fired_(net.transitions.size()),
      origins_{{}},
      tokens_(net.places.size()),
      most_work_(budget.max_bytes()) {
  for (std::size_t i = 0; i < net.transitions.size(); ++i) {
    const Marking& takes = net.transitions[i].takes;
    consumers_[takes.empty() ? net.places.size() : index(takes.begin()->first)].push_back(i);
  }
  std::ranges::transform(net.finals, std::back_inserter(finals_), words_of);
  markings_.intern(words_of(net.initial));
}

void NetSystem::forget(std::size_t max_markings) {
  if (loaded_) {
    for (const Word entry : markings_[*loaded_].subspan(1)) tokens_[place_in(entry)] = 0;
  }
  loaded_.reset();
  markings_ = WordTable(WordTable::any_width);
  max_markings_ = max_markings;
  work_ = 0;
}

std::vector<PlaceId> NetSystem::marked_places(std::uint32_t marking) const {
  const auto places = llvm::map_range(markings_[marking].subspan(1), place_in);
  return {places.begin(), places.end()};
}

void NetSystem::load(std::uint32_t marking) {
  if (loaded_ == marking) return;
  for (const Word entry : markings_[loaded_.value_or(0)].subspan(1)) tokens_[place_in(entry)] = 0;
  for (const Word entry : markings_[marking].subspan(1)) tokens_[place_in(entry)] = count_in(entry);
  loaded_ = marking;
}

std::optional<PlaceId> NetSystem::lacking_input(std::size_t transition) const {
  for (const auto& [place, count] : net_.transitions[transition].takes) {
    if (tokens_[place] < count) return place;
  }
  return std::nullopt;
}

std::vector<std::size_t> NetSystem::enabled(std::uint32_t marking) {
  std::vector<std::size_t> found = consumers_.back();
  for (const Word entry : markings_[marking].subspan(1))
    llvm::append_range(found, consumers_[index(place_in(entry))]);
  work_ += found.size();
  std::erase_if(found, [&](std::size_t each) { return lacking_input(each).has_value(); });
  return found;
}

GuardId NetSystem::expand(Words state, Successors& out) {
  const std::uint32_t own = number_of(state);
  load(own);
  const std::vector<std::size_t> open = enabled(own);
  for (const std::size_t each : open) add_successor(own, each, out);
  work_ += finals_.size();
  const auto is_as_wanted = [&](Word entry, Word wanted) {
    return place_in(entry) == place_in(wanted) &&
           net_.has_final_count(place_in(entry), count_in(entry), count_in(wanted));
  };
  const auto is_it = [&](Words each) {
    return std::ranges::equal(state.subspan(1), each.subspan(1), is_as_wanted);
  };
  const bool is_final = finals_.empty() ? open.empty() : llvm::any_of(finals_, is_it);
  return is_final ? GuardId::always : GuardId::never;
}

std::uint32_t NetSystem::fire(std::uint32_t marking, std::size_t transition) {
  const Words state = markings_[marking];
  const Net::Transition& fired = net_.transitions[transition];
  has_fired_[transition] = true;
  next_.assign(state.begin(), state.end());
  const auto change = [&](PlaceId place, Word difference) {
    auto entry = std::lower_bound(next_.begin() + 1, next_.end(), pack(place, 0));
    if (entry == next_.end() || place_in(*entry) != place)
      entry = next_.insert(entry, pack(place, 0));
    *entry += difference;
    next_.front() += difference;
    if (count_in(*entry) > 3 * max_place_tokens)
      throw TooLarge(
          concat("this place gets more than ", counted(std::size_t{3} * max_place_tokens, "token")),
          "use smaller weights", {{net_.places[place].span}});
    if (count_in(*entry) == 0) next_.erase(entry);
  };
  for (const auto& [place, count] : fired.takes) change(place, -Word{count});
  for (const auto& [place, count] : fired.gives) change(place, count);
  work_ += 8 * next_.size();
  // The explorer checks the work only between states, and one state may fire any number of times.
  if (work_ > most_work_ || (max_markings_ && markings_.size() > *max_markings_))
    throw TooLarge("the net takes too many steps", remedy() + ", or raise `--max-states`");
  const std::uint32_t own = markings_.intern(next_);
  if (!max_markings_ && own == origins_.size()) check_for_growth(own, marking, transition);
  return own;
}

/// Records how the new marking `own`, which is `next_`, was reached. See Note [Unbounded nets].
void NetSystem::check_for_growth(std::uint32_t own, std::uint32_t parent, std::size_t transition) {
  std::uint32_t peak = origins_[parent].peak;
  const bool is_peak = next_.front() > markings_[peak].front();
  origins_.push_back({parent, static_cast<std::uint32_t>(transition), is_peak ? own : peak});
  for (bool is_last = !is_peak; !is_last; peak = origins_[origins_[peak].parent].peak) {
    work_ += 4;
    if (covers(next_, markings_[peak])) throw_unbounded(peak, own);
    is_last = peak == 0;
  }
}

/// `larger` covers its ancestor `smaller`. The path may have gone round the cycle earlier, between
/// markings that are not peaks, so this reports the first such pair that it can find.
void NetSystem::throw_unbounded(std::uint32_t smaller, std::uint32_t larger) const {
  constexpr std::size_t most_compared = 1000;
  std::vector<std::uint32_t> way{larger};
  while (way.back() != 0) way.push_back(origins_[way.back()].parent);
  std::ranges::reverse(way);
  for (std::size_t end = std::min(way.size(), most_compared); end-- > 1;) {
    for (const std::uint32_t each : llvm::ArrayRef(way).take_front(end)) {
      if (covers(markings_[way[end]], markings_[each]))
        std::tie(smaller, larger) = std::pair(each, way[end]);
    }
  }
  UnboundedRun run;
  run.place = place_in(*llvm::find_if(markings_[larger].subspan(1), [&](Word entry) {
    return count_in(entry) > tokens_at(markings_[smaller], place_in(entry));
  }));
  for (const std::uint32_t at : llvm::drop_begin(way)) {
    if (at <= larger) (at > smaller ? run.cycle : run.lead_in).push_back(origins_[at].transition);
  }
  throw UnboundedRun(std::move(run));
}

}  // namespace gtc
