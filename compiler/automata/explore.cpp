#include "compiler/automata/explore.h"

#include <algorithm>
#include <cassert>
#include <deque>
#include <limits>
#include <utility>

#include "compiler/automata/batch.h"
#include "compiler/support/text.h"
#include "compiler/support/workers.h"

namespace gtc {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
constexpr std::size_t successors_per_report = 1U << 18U;

/// The batches of a system that has an `expander` take long enough to be worth handing to another
/// thread. They are the same with one thread, so that a limit is passed at the same point.
constexpr std::size_t states_per_batch = 512;
constexpr std::size_t words_per_batch = 64 * states_per_batch;
constexpr std::size_t batches_per_job = 3;

class Explorer {
 public:
  Explorer(TransitionSystem& system, const Budget& budget, bool stops_at_final = false)
      : system_(system),
        budget_(budget),
        stops_at_final_(stops_at_final),
        can_share_(!stops_at_final && system.expander() != nullptr),
        result_{{}, WordTable(system.width()), {}},
        own_batch_(
            result_, [&](Words state, Successors& out) { return system.expand(state, out); },
            can_share_ ? words_per_batch : 1),
        workers_(budget.jobs) {}

  Exploration run(std::size_t depth) && {
    if (depth == unlimited && system_.least_states() > static_cast<double>(budget_.max_states))
      give_up_on_states();
    result_.states.intern(system_.initial());
    for (std::size_t level = 0; level <= depth && done() < result_.states.size(); ++level) {
      const std::size_t end = result_.states.size();
      if (can_share_ && budget_.jobs > 1 && end - done() > 2 * states_per_batch) share_level(end);
      while (done() < end) {
        own_batch_.assign(done(), can_share_ ? std::min(end, done() + states_per_batch) : end);
        if (!complete(own_batch_)) return std::move(result_);
      }
    }
    assert((depth != unlimited || done() == result_.states.size()) &&
           "every state that was found has been expanded");
    result_.states.freeze();
    return std::move(result_);
  }

 private:
  struct SharedBatch {
    explicit SharedBatch(Explorer& owner)
        : batch(owner.result_, owner.system_.expander(), words_per_batch),
          task(owner.workers_, [this] { batch.expand_ahead(); }) {}

    Batch batch;
    Task task;
  };

  /// The number of states that have been expanded, which is also the next one to expand.
  std::size_t done() const { return result_.graph.state_count(); }

  /// Expands what is left of a batch, on this thread. Returns false if a search has found its
  /// state.
  bool complete(Batch& batch) {
    while (batch.has_more()) {
      batch.expand();
      add(batch);
      if (stops_at_final_ && batch.has_final_state()) return false;
      check_budget();
    }
    return true;
  }

  void add(Batch& batch) {
    successors_seen_ += batch.successor_count();
    batch.add_to_graph();
  }

  /// Expands the states up to `end` on all threads, in a ring of batches.
  void share_level(std::size_t end) {
    while (ring_.size() < batches_per_job * budget_.jobs) ring_.emplace_back(*this);
    for (std::size_t next = done(), started = 0, added = 0; done() < end; ++added) {
      for (; next < end && started < added + ring_.size(); next += states_per_batch) {
        SharedBatch& free = ring_[started++ % ring_.size()];
        free.batch.assign(next, std::min(end, next + states_per_batch));
        free.task.start();
      }
      auto& [batch, task] = ring_[added % ring_.size()];
      task.finish();
      // The table may grow only while no other thread reads it.
      if (batch.has_more() || !result_.states.has_room(batch.unnumbered_count())) {
        for (SharedBatch& each : ring_) each.task.finish();
      }
      add(batch);
      check_budget();
      complete(batch);
    }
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
  bool can_share_;
  Exploration result_;
  Batch own_batch_;
  Workers workers_;
  std::deque<SharedBatch> ring_;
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
