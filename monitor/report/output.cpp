#include "monitor/report/output.h"

#include "compiler/support/text.h"
#include "monitor/report/json_line.h"

namespace gtc::monitor {

void TextOutput::shorten(Lines& lines, std::size_t count) {
  if (count <= most_shown) return;
  lines.resize(most_shown);
  lines.push_back(concat("... and ", with_commas(count - most_shown), " more"));
}

void TextOutput::paint(Colour colour, std::string_view text) {
  out_.changeColor(colour, /*Bold=*/true) << printable(text);
  out_.resetColor();
}

void TextOutput::headline(Place place, Colour colour, std::string_view kind,
                          std::string_view message) {
  paint(Colour::SAVEDCOLOR, concat(place.file, ":", place.line, ": "));
  paint(colour, concat(kind, ": "));
  line(message);
}

void TextOutput::section(std::string_view title, const Lines& lines) {
  std::string margin = concat("  ", title, ": ");
  for (const std::string& each : lines) {
    paint(Colour::CYAN, margin);
    line(each);
    margin.assign(margin.size(), ' ');
  }
}

void TextOutput::line(std::string_view text) { out_ << printable(text) << '\n'; }

bool TextOutput::hides_fault(bool is_first) {
  const bool is_hidden = !is_first && !options_.traces && !options_.gives_verdicts;
  hidden_ += is_hidden ? 1U : 0U;
  return is_hidden;
}

bool TextOutput::hides_remark(bool is_weighty) {
  const bool is_hidden = options_.gives_verdicts || (!is_weighty && ++remarks_ > most_shown);
  hidden_ += is_hidden ? 1U : 0U;
  return is_hidden;
}

void TextOutput::skipped(Place place) {
  if (options_.gives_verdicts) headline(place, Colour::BLUE, "skipped", "the record is no event");
}

void TextOutput::malformed(Place place, const std::string& message) {
  // A file in the wrong format would get a report for each of its lines.
  constexpr std::size_t most_malformed_shown = 100;
  if (totals_.malformed > most_malformed_shown && !options_.gives_verdicts) {
    ++hidden_;
  } else {
    headline(place, Colour::MAGENTA, "malformed", message);
  }
}

std::string share_used(std::size_t unused, std::size_t count, const char* noun) {
  return concat(with_commas(count - unused), " of ", counted(count, noun));
}

void TextOutput::coverage(const MessageCoverage& messages, std::string_view more) {
  paint(Colour::SAVEDCOLOR, "coverage: ");
  line(
      concat("the log uses ", share_used(messages.unused.size(), messages.count, "message"), more));
  if (!messages.unused.empty()) section("unused messages", {abridged(messages.unused, 100)});
}

std::string summary_of(const Totals& totals, const char* noun) {
  std::string text =
      concat(counted(totals.events, "event"), " in ", counted(totals.conversations, noun), ", ");
  text += totals.violations == 0 ? "no violations"
                                 : concat(counted(totals.violations, "violation"), " in ",
                                          with_commas(totals.violating_conversations), " of them");
  const auto add = [&](std::uint64_t count, std::string_view what) {
    if (count > 0) text += ", " + counted(count, what);
  };
  add(totals.incomplete, concat("incomplete ", noun));
  add(totals.idle, concat("idle ", noun));
  add(totals.doubtful, "doubtful event");
  add(totals.undecided, "undecided event");
  add(totals.malformed, "malformed record");
  add(totals.skipped, "skipped record");
  return text;
}

void TextOutput::summary(bool was_interrupted) {
  paint(Colour::SAVEDCOLOR, was_interrupted ? "summary, when interrupted: " : "summary: ");
  line(summary_of(totals_, noun_));
  if (hidden_ > 0 && !options_.gives_verdicts)
    section("note", {concat("`--format json` lists ", counted(hidden_, "more finding"))});
}

void JsonOutput::add_place(llvm::json::OStream& json, Place place) {
  json.attribute("file", llvm::StringRef(place.file));
  json.attribute("line", place.line);
}

void JsonOutput::line(const char* kind, Members members) {
  write_json_line(out_, [&](llvm::json::OStream& json) {
    json.attribute("kind", kind);
    members(json);
  });
}

void JsonOutput::skipped(Place place) {
  if (options_.gives_verdicts)
    line("skipped", [&](llvm::json::OStream& json) { add_place(json, place); });
}

void JsonOutput::malformed(Place place, const std::string& message) {
  line("malformed", [&](llvm::json::OStream& json) {
    add_place(json, place);
    json.attribute("message", message);
  });
}

void JsonOutput::coverage(const MessageCoverage& messages, Members transitions) {
  line("coverage", [&](llvm::json::OStream& json) {
    json.attribute("messages", messages.count);
    json.attribute("unused_messages", messages.unused);
    if (transitions) {
      transitions(json);
      return;
    }
    json.attribute("transitions", nullptr);
    json.attribute("unused_transitions", nullptr);
  });
}

void JsonOutput::summary(bool was_interrupted, bool counts_idle) {
  line("summary", [&](llvm::json::OStream& json) {
    json.attribute("events", totals_.events);
    json.attribute("conversations", totals_.conversations);
    json.attribute("violations", totals_.violations);
    json.attribute("violating_conversations", totals_.violating_conversations);
    json.attribute("incomplete", totals_.incomplete);
    json.attribute("malformed", totals_.malformed);
    json.attribute("skipped", totals_.skipped);
    if (counts_idle) json.attribute("idle", totals_.idle);
    if (totals_.doubtful > 0) json.attribute("doubtful", totals_.doubtful);
    if (totals_.undecided > 0) json.attribute("undecided", totals_.undecided);
    if (was_interrupted) json.attribute("interrupted", true);
  });
}

}  // namespace gtc::monitor
