#include "monitor/learn/mining/mine.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "monitor/learn/mining/cuts.h"

namespace gtc::learn {
namespace {

/// A tree, and the bits that its log takes. See Note [Choosing a cut].
struct Scored {
  Tree tree;
  double bits = 0;
};

/// A cut must save this share of a flower's bits, or it only makes the draft harder to read.
constexpr double least_saving = 0.01;

Variants traces_where(const Variants& log, llvm::function_ref<bool(Activities)> test) {
  Variants kept;
  for (const auto& [trace, count] : log) {
    if (test(trace)) kept.add(trace, count);
  }
  return kept;
}

/// About `max_trial_events` events, from all over the log. A trace that is longer than that is cut
/// after an activity with which a trace can end.
Variants sample_of(const Variants& log, const ActivitySet& ends) {
  const std::size_t stride = 1 + (log.length() / max_trial_events);
  Variants sample;
  std::size_t number = 0;
  for (const auto& [trace, count] : log) {
    if (number++ % stride != 0 || sample.length() > 2 * max_trial_events) continue;
    Activities start = trace.take_front(max_trial_events);
    while (start.size() < trace.size() && start.size() > 1 && !ends[start.back()])
      start = start.drop_back();
    sample.add(start, count);
  }
  return sample;
}

/// In a flower, each event says which activity it is, and whether another follows.
double flower_bits(std::uint64_t events, const Variants& log) {
  return static_cast<double>(events) *
         (1 + std::log2(static_cast<double>(log.activities().count())));
}

/// What the traces that `log` has beyond so many cost if they are dropped. That is more than in any
/// tree, so that no cut wins by dropping traces.
double dropped_bits(const Variants& log, std::uint64_t kept_traces, std::uint64_t kept_events) {
  constexpr double bits_per_trace = 4;
  return flower_bits(log.event_count() - kept_events, log) +
         (bits_per_trace * static_cast<double>(log.trace_count() - kept_traces));
}

Scored flower_for(const Variants& log) {
  Tree flower = flower_of(log.activities());
  return {log.empty_count() > 0 ? option_of(std::move(flower)) : std::move(flower),
          flower_bits(log.event_count(), log)};
}

Tree joined_by(Cut::Kind kind, std::vector<Tree> parts) {
  if (kind == Cut::Kind::sequence) return sequence_of(std::move(parts));
  if (kind == Cut::Kind::fork) return fork_of(std::move(parts));
  if (kind == Cut::Kind::loop) return loop_of(std::move(parts[0]), std::move(parts[1]));
  if (kind != Cut::Kind::choice) return repeat_of(std::move(parts.front()));
  std::ranges::stable_sort(parts, std::greater(), &Tree::count);
  return choice_of(std::move(parts));
}

class Miner {
 public:
  /// A miner without a `trials` miner is greedy: it takes the first cut that applies.
  Miner(double noise, Miner* trials) : noise_(noise), trials_(trials) {}

  Scored mine(const Variants& log, std::size_t depth) {
    if (log.event_count() == 0) return {};
    const std::size_t width = members_of(log.activities()).back() + std::size_t{1};
    work_ += log.length() + log.size() + (width * log.activities().count());
    const bool gives_up = log.activities().count() > 1 && (depth > max_mining_depth || is_spent());
    is_cut_short_ |= gives_up;
    if (gives_up) return flower_for(log);
    if (log.empty_count() > 0) return mine_optional(log, depth);
    Scored found = log.activities().count() == 1 ? mine_single(log) : mine_several(log, depth);
    // Joining flowers can make a star of what no trace skips.
    if (found.tree.kind == Tree::Kind::option) found.tree = Tree(std::move(found.tree.parts[0]));
    found.tree.count = log.trace_count();
    return found;
  }

  bool is_cut_short() const { return is_cut_short_; }

 private:
  bool is_spent() const { return work_ > max_mining_work; }
  bool may_drop(std::uint64_t traces, const Variants& log) const {
    return is_rare(traces, log.trace_count(), noise_);
  }

  Scored mine_optional(const Variants& log, std::size_t depth) {
    const std::uint64_t empty = log.empty_count();
    const std::uint64_t filled = log.trace_count() - empty;
    if (filled < empty && may_drop(filled, log)) return {{}, dropped_bits(log, empty, 0)};
    Scored found = mine(traces_where(log, [](Activities trace) { return !trace.empty(); }), depth);
    if (may_drop(empty, log))
      return {std::move(found.tree), found.bits + dropped_bits(log, filled, log.event_count())};
    return {option_of(std::move(found.tree)), found.bits + static_cast<double>(log.trace_count())};
  }

  Scored mine_single(const Variants& log) const {
    const Variants once = traces_where(log, [](Activities trace) { return trace.size() == 1; });
    if (!may_drop(log.trace_count() - once.trace_count(), log)) return flower_for(log);
    return {leaf_of(members_of(log.activities()).front()),
            dropped_bits(log, once.trace_count(), once.event_count())};
  }

  Scored mine_several(const Variants& log, std::size_t depth) {
    std::vector<Follows> graphs{follows_of(log, 0)};
    if (noise_ > 0) {
      Follows thinned = follows_of(log, noise_);
      if (std::optional<Scored> found = mine_without(unreached_in(thinned), log, depth))
        return std::move(*found);
      if (thinned != graphs.front()) graphs.push_back(std::move(thinned));
    }
    for (const Follows& graph : graphs) {
      std::optional<Cut> cut = choice_cut(graph);
      if (!cut) cut = sequence_cut(log, graph, noise_);
      if (std::optional<Scored> found = cut ? mine_by(*cut, log, depth) : std::nullopt)
        return std::move(*found);
    }
    for (const Cut& cut : ranked_cuts(log, graphs, depth)) {
      std::optional<Scored> found = mine_by(cut, log, depth);
      if (!found) continue;
      // A greedy choice can do worse than none, which would count against the cut that is on trial.
      if (found->bits > flower_bits(log.event_count(), log)) break;
      return std::move(*found);
    }
    return flower_for(log);
  }

  /// Drops the traces that have one of these activities, if there are some and they are rare.
  std::optional<Scored> mine_without(const ActivitySet& rare, const Variants& log,
                                     std::size_t depth) {
    if (rare.none()) return std::nullopt;
    const Variants kept = traces_where(log, [&](Activities trace) {
      return llvm::none_of(trace, [&](Activity each) { return rare[each]; });
    });
    if (!may_drop(log.trace_count() - kept.trace_count(), log)) return std::nullopt;
    Scored found = mine(kept, depth + 1);
    found.bits += dropped_bits(log, kept.trace_count(), kept.event_count());
    return found;
  }

  /// Returns nothing if the cut drops too much, or leaves the log as it is.
  std::optional<Scored> mine_by(const Cut& cut, const Variants& log, std::size_t depth) {
    work_ += log.length() + (log.size() * cut.parts.size());
    const auto [logs, misfits, own_bits] = split(log, cut);
    if (!may_drop(misfits.trace_count(), log)) return std::nullopt;
    if (cut.repeats() && logs.front().trace_count() == log.trace_count()) return std::nullopt;
    double bits = own_bits + dropped_bits(log, log.trace_count() - misfits.trace_count(),
                                          log.event_count() - misfits.event_count());
    std::vector<Tree> parts;
    parts.reserve(logs.size());
    for (const Variants& each : logs) {
      Scored part = mine(each, depth + 1);
      bits += part.bits;
      parts.push_back(std::move(part.tree));
    }
    // A fork that has to be widened leaves the tree somewhere between this one and a flower.
    if (cut.repeats() && exposes_reopening_fork(parts.front()))
      bits = std::max(bits, (bits + flower_bits(log.event_count(), log)) / 2);
    return Scored{joined_by(cut.kind, std::move(parts)), bits};
  }

  /// The further cuts that do better than a flower, the best first. See Note [Choosing a cut].
  std::vector<Cut> ranked_cuts(const Variants& log, const std::vector<Follows>& graphs,
                               std::size_t depth) {
    const bool compares = trials_ != nullptr && !trials_->is_spent();
    std::vector<Cut> cuts;
    for (const Follows& graph : llvm::reverse(graphs))
      llvm::append_range(cuts, further_cuts(log, graph));
    if (!compares) return cuts;
    llvm::append_range(cuts, speculative_cuts(graphs.back()));

    const Variants sample = sample_of(log, graphs.front().ends);
    const double most_bits = (1 - least_saving) * flower_bits(sample.event_count(), log);
    std::vector<std::pair<double, const Cut*>> scores;
    for (const Cut& cut : cuts) {
      if (&*llvm::find(cuts, cut) != &cut) continue;
      const std::optional<Scored> trial = trials_->mine_by(cut, sample, depth);
      // Rounding lets the order of the cuts decide between trees that allow the same.
      if (trial && trial->bits < most_bits) scores.emplace_back(std::round(trial->bits * 64), &cut);
    }
    if (trials_->is_spent()) return ranked_cuts(log, graphs, depth);
    std::ranges::sort(scores);
    std::vector<Cut> ranked;
    llvm::transform(scores, std::back_inserter(ranked),
                    [](const auto& each) { return *each.second; });
    return ranked;
  }

  double noise_;
  Miner* trials_;
  std::size_t work_ = 0;
  bool is_cut_short_ = false;
};

}  // namespace

MinedTree mine(const Variants& log, double noise) {
  Miner trials(noise, nullptr);
  Miner miner(noise, &trials);
  Tree tree = miner.mine(log, 0).tree;
  return {std::move(tree), miner.is_cut_short()};
}

}  // namespace gtc::learn
