#include "monitor/testing/tester.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/support/text.h"
#include "monitor/service/feed.h"
#include "monitor/testing/crossing.h"
#include "monitor/testing/faults.h"
#include "monitor/testing/shorten.h"

namespace gtc::testing {
namespace {

Script at_pace(Script script, Move::Pace pace) {
  for (Move& move : script) move.pace = pace;
  return script;
}

class Tester {
 public:
  Tester(const monitor::MonitorProgram& program, const Budget& budget, Options options,
         service::Host& host)
      : options_(std::move(options)),
        host_(host),
        dfa_(program),
        sampler_(dfa_, budget, options_.seed) {}

  Result run() && {
    try {
      cover();
      for (std::size_t i = 0; i < options_.random_runs && may_go_on(); ++i)
        steered_run(&Steering::wander);
      send_faults();
    } catch (const service::Cancelled&) {
      result_.was_interrupted = true;
    }
    for (const monitor::TransitionId id : tracker_.transitions().ids())
      result_.transitions.push_back({tracker_.transitions().describe(id), steering_.fate(id)});
    result_.events_to_cover = steering_.events_to_cover();
    const auto is_theirs = [&](SymbolId symbol) { return wire_.is_theirs(symbol); };
    if (!result_.failure && !result_.was_interrupted && steering_.their_event_count() == 0 &&
        dfa_.program().alphabet().symbols.ids().any(is_theirs))
      result_.undecided["the implementation has sent no event"] = result_.runs;
    return std::move(result_);
  }

 private:
  bool may_go_on() {
    if (result_.failure || is_stalled_) return false;
    if (result_.events + result_.runs <= options_.max_events) return true;
    result_.undecided["the test has stopped at `--max-events`"] = 0;
    return false;
  }

  /// The first run takes place even if there is nothing to cover, since it may still fail.
  void cover() {
    while (!result_.failure && (steering_.plan_run() || result_.runs == 0) && may_go_on())
      steered_run(&Steering::steer);
  }

  void steered_run(void (Steering::*choose_moves)(Run&)) {
    const Transcript transcript = [&] {
      Run run(rig_, &steering_);
      (steering_.*choose_moves)(run);
      return run.finish();
    }();
    if (options_.sends_faults && transcript.ending.kind == Ending::Kind::passed)
      faults_.add(transcript);
    conclude(transcript);
  }

  void send_faults() {
    for (const Script& script : faults_.scripts()) {
      if (!may_go_on()) return;
      const Transcript transcript = replay(rig_, script);
      if (llvm::is_contained(llvm::map_range(transcript.entries, std::mem_fn(&Entry::kind)),
                             Entry::Kind::our_fault)) {
        ++result_.faults_sent;
      } else {
        ++result_.notes["the implementation took another way, so an illegal event was not sent"];
      }
      conclude(transcript);
    }
  }

  void conclude(const Transcript& transcript) {
    ++result_.runs;
    result_.events += transcript.entries.size();
    host_.progress([&] {
      return concat(counted(result_.events, "event"), " in ", counted(result_.runs, "run"));
    });
    const Ending& ending = transcript.ending;
    if (ending.kind == Ending::Kind::abandoned) ++result_.notes[ending.message];
    if (ending.kind == Ending::Kind::undecided) {
      ++result_.undecided[ending.message];
      is_stalled_ = true;
    }
    if (ending.is_failure()) investigate(transcript);
  }

  /// See Note [Crossing]. Repeating a run without haste is cheap, so that comes first.
  void investigate(Transcript failed) {
    const std::size_t events = failed.entries.size();
    const auto is_hasty = [](const Move& move) { return move.pace == Move::Pace::hasty; };
    if (llvm::any_of(failed.moves, is_hasty) && may_have_crossed(tracker_, failed)) {
      failed = replay(rig_, at_pace(failed.moves, Move::Pace::usual));
      if (!failed.ending.is_failure()) {
        steering_.forbid_haste();
        return;
      }
    }
    failed = shorten(rig_, std::move(failed));
    if (may_have_crossed(tracker_, failed)) {
      const std::string doubted = failed.ending.message;
      failed = replay(rig_, at_pace(failed.moves, Move::Pace::patient));
      if (failed.ending.kind == Ending::Kind::passed) {
        ++result_.notes["events seem to have crossed, so gtc went on with twice the quiet time"];
        options_.quiet = std::min(2 * options_.quiet, options_.patience);
      } else if (!failed.ending.is_failure()) {
        ++result_.undecided[concat(doubted,
                                   ", but events may have crossed, and a slower run "
                                   "could not be finished")];
      }
      if (!failed.ending.is_failure()) return;
    }
    result_.failure = std::move(failed);
    result_.unshortened_events = events;
  }

  Options options_;
  service::Host& host_;
  monitor::LazyDfa dfa_;
  monitor::Sampler sampler_;
  monitor::Tracker tracker_{dfa_};
  monitor::StepFinder finder_{tracker_, sampler_};
  Wire wire_{dfa_.program(), sampler_.examples(), options_};
  Debts debts_{dfa_, wire_};
  Rig rig_{options_, tracker_, wire_, debts_, host_};
  Steering steering_{rig_, finder_};
  FaultList faults_{rig_, sampler_};
  Result result_;
  /// Each further run might use up gtc's patience too, and decide no more.
  bool is_stalled_ = false;
};

}  // namespace

Outcome Result::outcome() const {
  if (failure) return Outcome::rejected;
  if (was_interrupted) return Outcome::interrupted;
  return undecided.empty() ? Outcome::accepted : Outcome::over_limit;
}

Result run_tests(const monitor::MonitorProgram& program, const Budget& budget, Options options,
                 service::Host& host) {
  if (!program.inputs().empty())
    throw Failure(
        Code::usage,
        concat("the input ", ticked(program.protocol().variables[program.inputs().front()].name),
               " has no value"),
        "give it the one that the implementation has, with `-D NAME=VALUE`");
  return Tester(program, budget, std::move(options), host).run();
}

}  // namespace gtc::testing
