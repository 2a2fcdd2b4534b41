#include "monitor/learn/learn.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <cmath>
#include <utility>

#include "compiler/printer/source_text.h"
#include "compiler/support/files.h"
#include "compiler/support/text.h"
#include "monitor/learn/fit.h"
#include "monitor/learn/mining/mine.h"
#include "monitor/learn/suggest.h"

namespace gtc::learn {
namespace {

/// Throws Failure if the survey has found records, and none of them has a label.
void require_labels(const Survey& found) {
  if (found.event_count == 0 || found.find("label")->count > 0) return;
  const std::string options = suggest_options(found);
  std::string help = options.empty() ? "say where a record has its label with `--map label=KEY`"
                                     : concat("the likely options are `", options, "`");
  if (options.empty() && !found.nesting_advice.empty())
    help += concat("; if the records are inside the log's objects, ", found.nesting_advice);
  throw Failure({.code = Code::usage,
                 .message = "no record has a `label`",
                 .note = found.offer,
                 .help = std::move(help)});
}

void require_events(const Observed& observed, const Survey& found) {
  const monitor::Totals& totals = observed.totals;
  if (totals.events > 0) return;
  const char* help = "the log has no records; one that has them elsewhere needs `--log-format`";
  if (totals.skipped > 0) help = "the records were skipped: check `--regex` and `--records`";
  if (totals.malformed > totals.skipped)
    help =
        "say where a record has its values with `--map NAME=KEY`, or for text with `--regex "
        "'(?P<label>...)'`";
  throw Failure({.code = Code::usage,
                 .message = "there is no event to learn from",
                 .note = found.offer,
                 .help = help});
}

/// Warns of signs that the conversations are not those that the user has in mind.
void warn_of_reading(const Observed& observed, const Survey& found, const service::Options& options,
                     Diagnostics& diagnostics) {
  if (!observed.has_key && !options.loop.idle) {
    const std::string likely = suggest_options(found);
    diagnostics.report(
        {.code = Code::mapping,
         .message = "no record has `conversation`, so the whole log was taken for one",
         .help = likely.empty()
                     ? "if it holds several, name their key with `--map conversation=KEY`"
                     : concat("the likely options are `", likely, "`")});
  } else if (observed.backward_events > 0 && options.loop.time.order == monitor::Order::checked) {
    diagnostics.report(
        {.code = Code::mapping,
         .message = concat("time runs backwards within a conversation at ",
                           counted(observed.backward_events, "event")),
         .help = "pass `--order time` to sort the events by their times, or `--order given` if the "
                 "log's order is right"});
  }
}

/// The name of the first log, without its folder and its extensions.
std::string title_of(const service::Options& options) {
  const std::string& path = options.logs.front();
  return llvm::sys::path::filename(path).split('.').first.str();
}

struct Attempt {
  LearnedMessages messages;
  MinedTree mined;
  Draft draft = {};
  Fit fit = {};
};

/// Mines a draft that passes the checks. A tree is built so as to pass, but its states are only
/// estimated. If they are too many after all, one flower takes its place.
Attempt attempt(const Observed& observed, const service::Options& options, double noise) {
  LearnedMessages messages = choose_messages(observed, noise, options.loop.binds_roles);
  const Variants log = variants_of(observed, messages);
  Attempt made{std::move(messages), mine(log, noise)};
  for (bool is_last = false;; is_last = true) {
    Diagnostics faults;
    made.draft = draft_of(made.mined.tree, made.messages, observed, title_of(options));
    if (const std::optional<Fit> fit = fit_of(made.draft, observed, made.messages, faults)) {
      made.fit = *fit;
      return made;
    }
    if (is_last)
      throw Failure(
          Code::unsupported,
          concat("no spec can be written for this log: ", faults.sorted().front().message),
          "give its labels, agents or fields other names with `--map`");
    made.mined = {option_of(flower_of(log.activities())), /*is_cut_short=*/true};
  }
}

/// Each step of the miner may drop its share of the traces, and those add up. So this lowers the
/// share until the conversations that are lost in all are within `noise`.
Attempt attempt_within(const Observed& observed, const service::Options& options, double noise) {
  const std::uint64_t all = observed.totals.conversations;
  for (const double part : {1.0, 0.6, 0.35, 0.2, 0.1, 0.04, 0.01}) {
    if (!is_rare(1, all, noise)) break;
    Attempt made = attempt(observed, options, part * noise);
    if (!made.draft.protocol.messages.empty() && is_rare(all - made.fit.accepted, all, noise))
      return made;
  }
  return attempt(observed, options, 0);
}

std::vector<std::string> flaws_of(const Attempt& made) {
  // A fork of all the messages allows a little more than half of them, on average.
  constexpr double poor_looseness = 0.7;
  constexpr std::size_t few_messages = 2;
  std::vector<std::string> flaws;
  if (const LearnedMessage& last = made.messages.all.back(); last.label.empty())
    flaws.push_back(concat("the labels are too many or too long, and one message takes ",
                           counted(last.count, "event"),
                           " of them; check that a label has no id in it"));
  if (made.mined.is_cut_short)
    flaws.emplace_back(
        "the log is too varied to mine in full, so some messages may come in any order");
  if (made.fit.looseness > poor_looseness && made.draft.protocol.messages.size() > few_messages)
    flaws.push_back(concat(
        "it finds little order, and allows ", std::lround(100 * made.fit.looseness),
        "% of its messages at an average event; check the label and the key, or try `--noise`"));
  return flaws;
}

/// Breaks the long lines of a description at blanks.
std::string filled_lines(llvm::StringRef description) {
  constexpr std::size_t width = 96;
  std::vector<llvm::StringRef> lines;
  for (llvm::StringRef rest : llvm::split(description, '\n')) {
    while (rest.size() > width && rest.take_front(width).contains(' ')) {
      lines.push_back(rest.take_front(rest.take_front(width).rfind(' ')));
      rest = rest.drop_front(lines.back().size() + 1);
    }
    lines.push_back(rest);
  }
  return llvm::join(lines, "\n");
}

/// Why the draft has no delays, if an option would give it some.
std::string note_on_times(const Observed& observed, const Survey& found) {
  if (observed.has_time) return "";
  if (found.find("time")->count > 0) return "The times could not be read: pass `--time-format`.";
  const std::string options = suggest_time_options(found);
  return options.empty() ? "" : concat("For the usual delays, pass `", printable(options), "`.");
}

/// The labels that are so rare that the draft has no message for them.
std::string note_on_noise(const Attempt& made) {
  std::vector<std::string> rare;
  for (const auto [message, id] : llvm::zip(made.messages.all, made.draft.message_of)) {
    if (!id && !message.label.empty())
      rare.push_back(
          concat(printable(ticked(message.label)), " (", with_commas(message.count), ")"));
  }
  return rare.empty() ? "" : concat("Left out as noise: ", abridged(rare, 20), ".");
}

std::string describe_draft(const Learned& learned, const service::Options& options,
                           const std::vector<std::string>& common_fields) {
  const std::vector<std::string> logs = texts_of(options.logs, [](const std::string& path) {
    return printable(llvm::sys::path::filename(monitor::Input::name_of(path)));
  });
  const std::uint64_t all = learned.totals.conversations;
  std::string text =
      concat("A draft by `gtc learn`, from ", counted(learned.totals.events, "event"), " in ",
             counted(all, "conversation"), " of ", abridged(logs, 4), ".");
  if (learned.accepted < all)
    text += concat("\nIt leaves out rare behaviour, and so refuses ",
                   with_commas(all - learned.accepted), " of them.");
  if (!common_fields.empty())
    text += concat("\nAll events also have ",
                   printable(abridged(texts_of(common_fields, ticked), 12)), ".");
  for (const std::string& flaw : learned.flaws) text += concat("\nThe draft is poor: ", flaw, ".");
  return text;
}

}  // namespace

Learned learn(const service::Options& options, double noise, llvm::raw_ostream& findings,
              Diagnostics& diagnostics) {
  OpenLogs logs;
  const Survey found = survey(options, logs);
  require_labels(found);
  const FieldChoice fields = choose_fields(found);
  const Observed observed =
      observe(options, std::move(logs), fields.declared, findings, diagnostics);
  require_events(observed, found);
  warn_of_reading(observed, found, options, diagnostics);

  Attempt made = attempt_within(observed, options, noise);
  Learned learned{"", observed.totals, made.fit.accepted, made.draft.protocol.messages.size(),
                  flaws_of(made)};
  made.draft.protocol.description = describe_draft(learned, options, fields.common);
  for (const std::string& note : {note_on_noise(made), note_on_times(observed, found)}) {
    if (!note.empty()) made.draft.protocol.description += "\n" + note;
  }
  made.draft.protocol.description = filled_lines(made.draft.protocol.description);
  learned.text = source_text(made.draft.protocol);
  return learned;
}

}  // namespace gtc::learn
