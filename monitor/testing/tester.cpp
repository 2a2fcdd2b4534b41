#include "monitor/testing/tester.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/service/feed.h"
#include "monitor/testing/crossing.h"
#include "monitor/testing/faults.h"
#include "monitor/testing/follow_up.h"
#include "monitor/testing/shorten.h"
#include "monitor/testing/steering.h"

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
      if (!doubted_.empty())
        result_.undecided[concat(doubted_, ", but events may have crossed")] = 1;
    }
    for (const monitor::TransitionId id : tracker_.transitions().ids())
      result_.transitions.push_back({tracker_.transitions().describe(id), steering_.status(id)});
    result_.events_to_cover = steering_.events_to_cover();
    if (learned_.ignores_end_of_input)
      result_.notes
          ["the implementation did not end when its input was closed, so gtc stopped "
           "waiting for that"] = 0;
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
    Transcript transcript = [&] {
      Run run(context_, &steering_);
      (steering_.*choose_moves)(run);
      return run.finish();
    }();
    if (options_.sends_faults && transcript.ending.kind == Ending::Kind::passed)
      faults_.add(transcript);
    conclude(std::move(transcript));
  }

  void send_faults() {
    for (const Script& script : faults_.scripts()) {
      if (!may_go_on()) return;
      Transcript transcript = replay(context_, script);
      if (transcript.has_fault) {
        ++result_.faults_sent;
      } else if (!transcript.ending.is_failure()) {
        ++result_.notes[concat("the implementation ",
                               transcript.has_exited ? "had exited" : "took another way",
                               ", so an illegal event was not sent")];
      }
      conclude(std::move(transcript));
    }
  }

  void conclude(Transcript transcript) {
    ++result_.runs;
    result_.events += transcript.entries.size();
    host_.progress([&] {
      return concat(counted(result_.events, "event"), " in ", counted(result_.runs, "run"));
    });
    transcript = follow_up_.settle(std::move(transcript));
    const Ending& ending = transcript.ending;
    if (ending.is_failure()) {
      confirm(std::move(transcript));
      doubted_.clear();
    } else if (ending.kind == Ending::Kind::undecided) {
      ++result_.undecided[ending.message];
      is_stalled_ = true;
    } else if (!ending.message.empty()) {
      ++result_.notes[ending.message];
    }
  }

  /// Reports a failure that no crossing can explain. It is in the result before it is shortened, so
  /// that an interrupt cannot lose it.
  void report(Transcript failed) {
    doubted_.clear();
    result_.unshortened_events = std::max(result_.unshortened_events, failed.entries.size());
    shorten(context_, result_.failure.emplace(std::move(failed)));
  }

  /// See Note [Crossing]. The cheap experiments come first.
  void confirm(Transcript failed) {
    result_.unshortened_events = failed.entries.size();
    doubted_ = failed.ending.message;
    const auto is_doubted = [&] { return may_have_crossed(tracker_, failed); };
    const auto is_at_once = [](const Move& move) { return move.pace == Move::Pace::at_once; };
    if (llvm::any_of(failed.moves, is_at_once) && is_doubted() && !fails_at_usual_pace(failed))
      return;
    if (is_doubted() && is_cleared_by_longer_quiet(failed)) return;
    if (is_doubted()) shorten(context_, failed);
    if (is_doubted()) {
      confirm_patiently(failed);
    } else {
      report(std::move(failed));
    }
  }

  /// If so, `failed` becomes that run.
  bool fails_at_usual_pace(Transcript& failed) {
    Transcript slower = replay(context_, at_pace(failed.moves, Move::Pace::usual));
    if (slower.ending.is_failure()) {
      failed = std::move(slower);
      return true;
    }
    steering_.forbid_sending_at_once();
    if (shows_crossing(failed, slower)) {
      ++result_.notes["events crossed when gtc sent two in a row, so it stopped doing that"];
    } else {
      leave_undecided(failed);
    }
    return false;
  }

  Duration doubled_quiet() const { return std::min(2 * options_.quiet, options_.patience); }

  void note_crossing() {
    ++result_.notes["events crossed, so gtc went on with twice the quiet time"];
    options_.quiet = doubled_quiet();
  }

  bool is_cleared_by_longer_quiet(const Transcript& failed) {
    const Duration quiet = std::exchange(options_.quiet, doubled_quiet());
    const bool is_cleared = shows_crossing(failed, replay(context_, failed.moves));
    options_.quiet = quiet;
    if (is_cleared) note_crossing();
    return is_cleared;
  }

  void confirm_patiently(const Transcript& failed) {
    Transcript patient = replay(context_, at_pace(failed.moves, Move::Pace::patient));
    if (patient.ending.is_failure() && !may_have_crossed(tracker_, patient)) {
      result_.failure = std::move(patient);
    } else if (shows_crossing(failed, patient)) {
      note_crossing();
    } else {
      leave_undecided(failed);
      is_stalled_ = true;
    }
  }

  void leave_undecided(const Transcript& failed) {
    ++result_.undecided[concat(failed.ending.message,
                               ", but events may have crossed, and a slower run did not tell")];
  }

  Options options_;
  Learned learned_;
  service::Host& host_;
  monitor::LazyDfa dfa_;
  monitor::Sampler sampler_;
  monitor::Tracker tracker_{dfa_};
  monitor::StepFinder finder_{tracker_, sampler_};
  Wire wire_{dfa_.program(), sampler_.examples(), options_};
  Obligations obligations_{finder_, wire_};
  Context context_{options_, learned_, tracker_, wire_, obligations_, host_};
  Steering steering_{context_, finder_};
  FaultList faults_{context_, sampler_};
  Result result_;
  FollowUp follow_up_{context_, result_};
  /// The message of a failure that is still being confirmed, or empty.
  std::string doubted_;
  /// Each further run might use up gtc's patience too, and decide no more.
  bool is_stalled_ = false;
};

}  // namespace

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
