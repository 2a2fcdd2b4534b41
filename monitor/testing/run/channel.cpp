#include "monitor/testing/run/channel.h"

#include <algorithm>

#include "compiler/support/text.h"
#include "monitor/service/feed.h"

namespace gtc::testing {
namespace {

/// This bounds the memory of a run, and the time for which a flood can keep gtc busy.
constexpr std::size_t most_frames = 200'000;
constexpr std::size_t most_frames_after_closing = 20'000;

bool is_end_of_turn(llvm::StringRef line) {
  line = line.trim();
  return line.consume_front("{") && line.ltrim() == "}";
}

}  // namespace

Channel::Channel(const Context& context, Judge& judge)
    : context_(context),
      judge_(judge),
      implementation_(context.options, context.wire.framing(), context.host) {
  if (context.learned.starts_slowly && !takes_turns()) implementation_.await_output(startup_end());
  if (Duration time; takes_turns()) deliver("{}\n", time);
}

/// That its input is read shows nothing, since a wrapper may do that for it.
Duration Channel::patience() const {
  const bool may_be_starting =
      !implementation_.first_output() && service::wall_time() < startup_end();
  return std::max(context_.options.patience,
                  may_be_starting ? context_.options.startup : Duration());
}

std::string Channel::unfinished_frame() const {
  const std::size_t size = implementation_.unframed_size();
  if (size == 0) return "";
  return concat(counted(size, "byte"), context_.wire.framing() == proxy::Framing::lines
                                           ? " without a final newline"
                                           : " of an unfinished message");
}

std::string Channel::describe_silence(Duration length) const {
  const std::string rest = unfinished_frame();
  return concat("the implementation has ",
                rest.empty() ? "been silent" : concat("written ", rest, " and no more"), " for ",
                to_text(length));
}

bool Channel::deliver(std::string_view bytes, Duration& time) {
  const Duration longest = patience();
  const auto delivery = implementation_.send(bytes, service::wall_time() + longest, time);
  if (delivery == Implementation::Delivery::read) {
    open_turns_ += takes_turns() ? 1U : 0U;
    return true;
  }
  // What it has written may explain why it does not read.
  for (const Duration until = service::wall_time() + context_.options.quiet; receive(until);) {
  }
  if (delivery == Implementation::Delivery::closed && !judge_.is_over())
    judge_.take_exit(implementation_.status(service::wall_time() + context_.options.patience));
  if (!judge_.is_over())
    judge_.end({Ending::Kind::hang,
                concat("the implementation has not read its input for ", to_text(longest)),
                Ending::Cause::unread_input});
  return false;
}

void Channel::take(const Arrival& arrival) {
  const bool ends_turn = arrival.fault.empty() && is_end_of_turn(arrival.body);
  if (ends_turn && open_turns_ > 0) {
    --open_turns_;
    return;
  }
  ++frame_count_;
  if (ends_turn && takes_turns()) {
    // An adapter may answer the end of its input as it does a line.
    if (!is_closed_) judge_.take_theirs({.fault = "`{}` ends a turn, but none was open"}, arrival);
  } else if (ends_turn && context_.options.language == Language::events) {
    judge_.take_theirs({.fault = "`{}` is no event: if it ends a turn, pass `--speaks turns`"},
                       arrival);
  } else {
    for (WireEvent& event : context_.wire.read(arrival.body, arrival.fault))
      judge_.take_theirs(std::move(event), arrival);
  }
}

bool Channel::receive(Duration until) {
  if (judge_.is_over()) return false;
  const std::optional<Arrival> arrival = implementation_.receive(until);
  if (const std::optional<Duration> time = implementation_.first_output())
    judge_.note_output(*time);
  if (!arrival) {
    if (implementation_.has_ended())
      judge_.take_exit(implementation_.status(service::wall_time() + context_.options.patience));
    judge_.pass_time(implementation_.read_until());
    return false;
  }
  take(*arrival);
  if (frame_count_ >= most_frames)
    judge_.end({Ending::Kind::undecided, concat("the implementation has sent ",
                                                counted(most_frames, "message"), " in one run")});
  return true;
}

/// Frames that are waiting are judged even after the time is up, since gtc may be the slow one.
bool Channel::finish_turns() {
  const std::size_t known = judge_.event_count();
  const Duration longest = patience();
  const Duration until = service::wall_time() + longest;
  while (open_turns_ > 0 && receive(until)) {
  }
  if (open_turns_ > 0 && !judge_.is_over()) {
    const std::string rest = unfinished_frame();
    judge_.end({Ending::Kind::hang,
                concat("the implementation has not ended its turn with `{}` within ",
                       to_text(longest), rest.empty() ? "" : ", and has written ", rest),
                Ending::Cause::unended_turn});
  }
  return judge_.event_count() > known;
}

bool Channel::listen(Duration until) {
  constexpr Duration between_turns = std::chrono::milliseconds(5);
  const std::size_t known = judge_.event_count();
  const auto has_spoken = [&] { return judge_.event_count() > known; };
  for (bool is_last = false; !is_last && !judge_.is_over() && !has_spoken();) {
    is_last = service::wall_time() >= until;
    if (!takes_turns()) {
      is_last = !receive(until);
    } else if (Duration time; deliver("{}\n", time) && !finish_turns() && !is_last) {
      receive(std::min(until, service::wall_time() + between_turns));
    }
  }
  if (!has_spoken()) receive(service::wall_time());
  return has_spoken();
}

void Channel::close() {
  const Transcript& transcript = judge_.transcript();
  const Options& options = context_.options;
  const Duration longest = options.shutdown > Duration() ? options.shutdown : patience();
  const Duration until =
      service::wall_time() + (context_.learned.ignores_end_of_input ? options.quiet : longest);
  judge_.note_closing();
  implementation_.close_input();
  is_closed_ = true;
  for (std::size_t i = 0; i < most_frames_after_closing && !transcript.ending.is_failure(); ++i) {
    const std::optional<Arrival> arrival = implementation_.receive(until);
    if (!arrival) break;
    take(*arrival);
  }
  if (transcript.ending.is_failure()) return;
  if (const std::optional<int> status = implementation_.status(until)) {
    judge_.take_exit(status);
    return;
  }
  judge_.note_outlived_input();
  if (!transcript.has_fault) context_.learned.ignores_end_of_input = true;
}

}  // namespace gtc::testing
