#include "compiler/automata/explore.h"

#include <algorithm>
#include <cassert>
#include <functional>
#include <limits>
#include <utility>

#include "compiler/support/text.h"

namespace gtc {
namespace {

// Note [Batches]
//
// Looking a successor up is a cache miss, and the misses of one state are too few to overlap. So
// the explorer prefetches each successor's slot and goes on expanding. Only when it has a batch
// does it look them up. It does so in the order of expansion, so batches do not affect numbering.
constexpr std::size_t batch_size = 256;

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
constexpr std::size_t successors_per_report = 1U << 18U;

class Explorer {
 public:
  Explorer(TransitionSystem& system, const Budget& budget, bool stops_at_final = false)
      : system_(system),
        budget_(budget),
        stops_at_final_(stops_at_final),
        result_{{}, WordTable(system.width()), {}} {}

  Exploration run(std::size_t depth) && {
    return system_.width() == 1 ? run_with<1>(depth) : run_with<std::dynamic_extent>(depth);
  }

 private:
  /// `extent` is the width of the states, if that is to be known at compile time.
  template <std::size_t extent>
  Exploration run_with(std::size_t depth) {
    if (depth == unlimited && system_.least_states() > static_cast<double>(budget_.max_states))
      give_up_on_states();
    result_.states.intern(system_.initial());
    for (std::size_t level = 0; level <= depth && done() < result_.states.size(); ++level) {
      for (const std::size_t level_end = result_.states.size(); done() < level_end;) {
        expand_batch<extent>(level_end);
        record_batch(look_up_batch<extent>());
        if (stops_at_final_ && std::ranges::any_of(batch_, &Expanded::is_final))
          return std::move(result_);
        check_budget();
      }
    }
    assert((depth != unlimited || done() == result_.states.size()) &&
           "every state that was found has been expanded");
    result_.states.freeze();
    return std::move(result_);
  }

  struct Expanded {
    GuardId finality;
    std::size_t successor_count;
    /// Whether the successors came sorted by label, with no label twice.
    bool is_plain;

    bool is_final() const { return finality != GuardId::never; }
  };

  /// The number of states that have been expanded, which is also the next one to expand.
  std::size_t done() const { return result_.graph.state_count(); }

  template <std::size_t extent>
  void expand_batch(std::size_t end) {
    batch_.clear();
    successors_.clear();
    for (std::size_t state = done(); state < end && successors_.entries().size() < batch_size;
         ++state) {
      const std::size_t first = successors_.entries().size();
      const GuardId finality = system_.expand(result_.states[state], successors_);
      const std::span<Successors::Entry> own = successors_.entries().subspan(first);
      bool is_plain = true;
      for (std::uint32_t least = 0; Successors::Entry & entry : own) {
        is_plain &= index(entry.label) >= std::exchange(least, index(entry.label) + 1);
        entry.hash = WordTable::hash(successors_.target<extent>(entry));
        result_.states.prefetch(entry.hash);
        assert((system_.width() == WordTable::any_width || entry.word_count == system_.width()) &&
               "a successor has the width that its system declares");
      }
      if (!is_plain) {
        std::ranges::sort(
            own, {}, [](const auto& entry) { return std::pair(entry.label, entry.first_word); });
      }
      batch_.push_back({finality, own.size(), is_plain});
    }
    successors_seen_ += successors_.entries().size();
  }

  template <std::size_t extent>
  std::span<Edge> look_up_batch() {
    const std::span<Edge> edges = result_.graph.add_edges(successors_.entries().size());
    std::ranges::transform(
        successors_.entries(), edges.begin(), [&](const Successors::Entry& entry) {
          return Edge{entry.label, id_at<StateId>(result_.states.intern(
                                       successors_.target<extent>(entry), entry.hash))};
        });
    return edges;
  }

  /// Adds the batch's states to the graph, given their edges. Duplicate edges are dropped in place.
  void record_batch(std::span<Edge> rest) {
    Edge* kept = rest.data();
    for (const auto [finality, count, is_plain] : batch_) {
      std::span<Edge> own = rest.first(count);
      rest = rest.subspan(count);
      if (!is_plain && repeats_label(own)) {
        std::ranges::sort(own);
        own = {own.begin(), std::ranges::unique(own).begin()};
        if (repeats_label(own)) result_.candidate_conflicts.push_back(id_at<StateId>(done()));
      }
      assert(std::adjacent_find(own.data(), own.data() + own.size(), std::greater_equal()) ==
                 own.data() + own.size() &&
             "a state's edges are sorted and distinct");
      if (kept != own.data()) std::ranges::copy(own, kept);
      kept += own.size();
      result_.graph.close_state(finality, own.size());
    }
  }

  static bool repeats_label(std::span<const Edge> edges) {
    return std::ranges::adjacent_find(edges, {}, &Edge::label) != edges.end();
  }

  void check_budget() {
    const std::size_t found = result_.states.size();
    if (found > budget_.max_states) give_up_on_states();
    // Duplicate edges count too: they take no room, but they take time.
    if ((successors_seen_ * sizeof(Edge)) + result_.states.key_bytes() > budget_.max_bytes()) {
      throw TooLarge(concat(name(), "'s states and transitions need more than ",
                            with_commas(budget_.max_bytes() / 1'000'000), " MB"),
                     help());
    }
    if (system_.hidden_work() > budget_.max_bytes()) {
      throw TooLarge(system_.name()
                         ? name() + " takes too many steps"
                         : "the sets of states that an event may lead to are too large to follow",
                     help());
    }
    if (budget_.progress && successors_seen_ >= next_report_) {
      budget_.progress(found);
      next_report_ = successors_seen_ + successors_per_report;
    }
  }

  [[noreturn]] void give_up_on_states() const {
    throw TooLarge(concat(name(), " has more than ", counted(budget_.max_states, "state")), help());
  }

  std::string name() const { return system_.name().value_or("the protocol"); }

  std::string help() const {
    return system_.remedy() + (system_.name() ? ", or raise `--max-states`"
                                              : ", raise `--max-states`, or use `--engine lazy`");
  }

  TransitionSystem& system_;
  const Budget& budget_;
  bool stops_at_final_;
  Exploration result_;
  Successors successors_;
  std::vector<Expanded> batch_;
  std::size_t successors_seen_ = 0;
  std::size_t next_report_ = 0;
};

}  // namespace

Exploration explore(TransitionSystem& system, const Budget& budget,
                    std::optional<std::size_t> depth) {
  return Explorer(system, budget).run(depth.value_or(unlimited));
}

std::optional<Found> search(TransitionSystem& system, const Budget& budget) {
  const Exploration explored = Explorer(system, budget, /*stops_at_final=*/true).run(unlimited);
  for (const StateId state : explored.graph.states()) {
    if (!explored.graph.is_final(state)) continue;
    const Words words = explored.states[index(state)];
    return Found{trace_to(explored.graph, state), {words.begin(), words.end()}};
  }
  return std::nullopt;
}

}  // namespace gtc
