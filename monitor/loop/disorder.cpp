#include "monitor/loop/disorder.h"

#include "compiler/support/text.h"
#include "monitor/order/log_clock.h"

namespace gtc::monitor {

std::string describe_time(Duration time) {
  std::string text;
  for (const Duration unit : std::initializer_list<Duration>{
           std::chrono::days(1), std::chrono::hours(1), std::chrono::minutes(1)}) {
    if (time < unit) continue;
    const Duration whole = time - (time % unit);
    text += to_text(whole) + " ";
    time -= whole;
  }
  return time > Duration() ? text + to_text(time) : text.substr(0, text.size() - 1);
}

Description describe(const Disorder& disorder, const char* noun) {
  const std::string amount = describe_time(disorder.amount);
  const std::string within = disorder.conversation.empty()
                                 ? ""
                                 : concat("in ", noun, " ", ticked(disorder.conversation), ", ");
  const std::string other = describe(disorder.other, disorder.place);
  const char* sort_or_accept =
      "pass `--order time` to sort the events by their times, or `--order given` if the log's "
      "order is right";
  switch (disorder.kind) {
    case Disorder::Kind::backwards:
      return {concat(within, "time runs backwards: this event is ", amount,
                     " earlier than that at ", other),
              {sort_or_accept}};
    case Disorder::Kind::overlaps:
      return {concat("this event is ", amount, " earlier than that at ", other, ", so its ", noun,
                     " may be one that has been freed"),
              {sort_or_accept}};
    case Disorder::Kind::overtaken:
      return {concat(within,
                     "this event is in time, but later times before it in the log have fired a "
                     "timer or made the ",
                     noun, " idle"),
              {"pass `--order time` to sort the events, on a pipe or stream with `--lateness`"}};
    case Disorder::Kind::late:
      if (amount.empty())
        return {"this event belongs before another of the same time, which has been judged",
                {"pass a longer `--lateness`"}};
      return {concat("this event comes ", amount, " too late to be sorted into its place"),
              {"allow more time with `--lateness DURATION`"}};
    case Disorder::Kind::unconfirmed:
      return {
          concat("this time is ", amount,
                 " ahead of the rest of the log, and it decides whether a timer has run out"),
          {concat("if it is wrong, correct it; if it is right, ",
                  disorder.amount <= LogClock::far ? "move the record to the end of the log"
                                                   : "a later record after it will confirm it")}};
    case Disorder::Kind::downtime:
      return {
          concat("the wall clock was once set back by ", amount,
                 ", so that much more time may have passed since this record"),
          {"a timer that was pending may have run out unnoticed; `--fresh` starts from nothing"}};
    case Disorder::Kind::stray:
      return {concat("this time is ", amount, " ahead of the records around it"),
              {"it counts only for its own conversation; correct it if it is wrong"}};
    case Disorder::Kind::clock_set_back:
      break;
  }
  return {concat("the wall clock has been set back by ", amount, " since this record"),
          {"time goes on from the checkpoint, and the time between the two runs does not count"}};
}

}  // namespace gtc::monitor
