#include "monitor/log/read.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Path.h>

#include "compiler/frontend/read.h"
#include "compiler/support/text.h"
#include "monitor/log/json/array.h"
#include "monitor/log/json/object.h"
#include "monitor/log/lines.h"
#include "monitor/log/table.h"

namespace gtc::monitor {
namespace {

/// Consumes a byte order mark, NULs and blank lines, and returns the start of what follows: enough
/// to see the first line, or how an array opens.
llvm::StringRef opening(Input& input, Input::Timeout timeout) {
  constexpr std::size_t enough = 4096;
  for (bool is_all = false;;
       is_all = !input.read_more(input.window().empty() ? std::nullopt : timeout)) {
    input.consume(std::min(input.window().find_first_not_of('\0'), input.window().size()));
    if (input.window().starts_with(byte_order_mark)) input.consume(byte_order_mark.size());
    llvm::StringRef text = input.window();
    input.consume(text.take_front(text.find_first_not_of(blanks)).rfind('\n') + 1);
    text = input.window();
    const bool is_bracket = text.trim() == "[" || text.trim() == "{";
    if (is_all || text.size() >= enough ||
        (!is_bracket && text.find_first_of("\n}") != llvm::StringRef::npos))
      return text;
  }
}

void refuse_other_encodings(llvm::StringRef text, const std::string& name) {
  const auto refuse = [&](const char* what, const char* help) {
    throw Failure(Code::unreadable, concat(name, " ", what), help);
  };
  const bool is_wide = text.size() > 3 && text[1] == '\0' && text[2] != '\0' && text[3] == '\0';
  if (is_wide || text.startswith("\xFF\xFE") || text.startswith("\xFE\xFF"))
    refuse("is UTF-16", "save it as UTF-8, or pipe it through `iconv -f UTF-16 -t UTF-8`");
  if (text.startswith("\x1F\x8B")) refuse("is compressed", "pipe it through `zcat`");
  if (!text.contains('\n') && text.rtrim().contains('\r'))
    refuse("ends its lines with CR alone", "pipe it through `tr '\\r' '\\n'`");
}

/// Whether the text starts like XML. A text log may have angle brackets too, as in `<ann> hello
/// <b>`. So with a regex, the first line must be a single tag, or end with a tag that closes an
/// element.
bool opens_element(llvm::StringRef text, bool has_regex) {
  const llvm::StringRef line = text.split('\n').first.rtrim();
  if (!line.startswith("<") || !line.endswith(">") || !llvm::isAlpha(line[1])) return false;
  const llvm::StringRef last_tag = line.substr(line.rfind('<'));
  return !has_regex || line.count('>') == 1 || last_tag.startswith("</") || last_tag.endswith("/>");
}

/// Throws Failure if the file is a spec, XML or HTML. Some of its lines could pass for records, and
/// `--regex` would silently skip the others.
void refuse_other_documents(llvm::StringRef text, const Log& log) {
  const std::string& name = log.input().name();
  const std::string extension = llvm::sys::path::extension(name).lower();
  if (extension == ".gt" || notation_of(name) != Notation::gt) {
    throw Failure(
        Code::usage, concat(name, " is a spec, not a log"),
        "`gtc monitor` takes one spec, and then the logs; if this is a log, pass `--log-format`");
  }
  text = text.ltrim();
  if (text.startswith("<?xml") || text.startswith("<!") ||
      opens_element(text, log.mapping().has_regex()) ||
      (extension == ".xml" && text.startswith("<"))) {
    throw Failure(Code::unreadable, concat(name, " is XML or HTML, which gtc does not read"),
                  "convert it to JSON or CSV, or pass `--log-format text` to search its lines with "
                  "`--regex`");
  }
}

/// Whether the text starts like a JSON object, as far as it has arrived.
bool opens_object(llvm::StringRef text) {
  const llvm::StringRef rest = text.substr(1).ltrim();
  return text.startswith("{") && (rest.empty() || rest.startswith("\"") || rest.startswith("}"));
}

LogFormat json_format(llvm::StringRef text) {
  text = text.ltrim();
  const llvm::StringRef rest = text.substr(1).ltrim();
  if (text.startswith("[") && (rest.empty() || opens_object(rest) || rest.rtrim() == "]"))
    return LogFormat::json_array;
  if (!opens_object(text)) return LogFormat::unknown;
  const llvm::StringRef line = text.split('\n').first.rtrim();
  return line == "{" || line.endswith("},") ? LogFormat::json_array : LogFormat::json_lines;
}

bool finds_label_by_regex(const Mapping& mapping) {
  return llvm::any_of(mapping.sources(),
                      [](const Source& source) { return source.gives_label && source.is_group; });
}

/// Guesses the format from the text that has arrived. It never waits for more, since the writer of
/// a pipe may be waiting for an answer.
LogFormat guess_format(llvm::StringRef text, const Log& log) {
  const Mapping& mapping = log.mapping();
  const std::string extension = llvm::sys::path::extension(log.input().name()).lower();
  if (const LogFormat json = json_format(text); json != LogFormat::unknown) return json;
  if (extension == ".json" && text.ltrim().startswith("[")) return LogFormat::json_array;
  if (extension == ".jsonl" || extension == ".ndjson") return LogFormat::json_lines;

  // A text log may have anything on its later lines, so if a regex finds the label, only the first
  // line counts.
  const bool is_named_table = extension == ".csv" || extension == ".tsv";
  const bool is_first_enough = finds_label_by_regex(mapping) && !is_named_table;
  llvm::StringRef rest = text;
  for (std::size_t i = 0; i < (is_first_enough ? 1 : most_opening_lines) && !rest.empty(); ++i) {
    if (const LogFormat json = json_format(rest); json != LogFormat::unknown) return json;
    const auto [line, after] = rest.split('\n');
    // Below the first line, a lone word is more likely a label than the header of one column.
    const bool may_be_header =
        i == 0 || is_named_table || line.find_first_of(separators) != llvm::StringRef::npos;
    if (may_be_header && extension != ".json" && is_header(line.rtrim('\r'), mapping))
      return LogFormat::table;
    rest = after;
  }
  if (extension == ".json") return LogFormat::json_lines;
  const bool lacks_column = llvm::any_of(mapping.sources(), [](const Source& source) {
    return !source.needed_by.empty() && !source.is_group;
  });
  const bool has_separator =
      text.split('\n').first.find_first_of(separators) != llvm::StringRef::npos;
  // If it looks like a table but lacks a column, let the table reader say which one.
  const bool looks_like_table = is_named_table || (has_separator && !mapping.has_regex() &&
                                                   extension != ".log" && extension != ".txt");
  return lacks_column && looks_like_table ? LogFormat::table : LogFormat::text;
}

void read_json_lines(Log& log) {
  const auto reader_for = [](Log& part) -> LineReader {
    return [&part, objects = std::make_shared<JsonObjectReader>(part)] {
      while (const std::optional<Input::Line> line = part.next_line()) {
        const Input::Line record = part.before_nuls(*line, opens_object);
        objects->read(record.text);
        part.input().consume(record);
      }
    };
  };
  // The first object sets the mapping's list of offered keys. That is not thread-safe, so nothing
  // is shared until it has happened.
  read_lines(log, reader_for, [&](std::string_view) { return log.mapping().knows_offered(); });
}

/// Reads one line of a text log. Without a regex, a line of one word is a label.
void read_text_line(Log& log, const Input::Line& whole, SlotId label) {
  const Mapping& mapping = log.mapping();
  const Input::Line line = log.before_nuls(
      whole, [&](std::string_view rest) { return !mapping.has_regex() || mapping.matches(rest); });
  if (log.begin_text(line.text)) {
    const llvm::StringRef word = llvm::StringRef(line.text).trim();
    if (mapping.has_regex()) {
      log.deliver();
    } else if (word.find_first_of(blanks) == llvm::StringRef::npos && !mapping.is_mapped("label")) {
      const bool is_cut = log.is_fragment() && line.text.ends_with(word);
      log.fill_text(label, is_cut ? log.cut_short() : Cell{Cell::Kind::text, word});
      log.deliver();
    } else {
      log.reject("the line is plain text, and no `--regex` finds its label");
    }
  }
  log.input().consume(line);
}

/// Reads a text log, and returns `text`. If the format was only guessed, perhaps from the first few
/// bytes of a pipe, it stops at an early line of JSON and returns that format instead.
LogFormat read_text(Log& log, bool is_guess) {
  const SlotId label = log.mapping().want("label");
  while (is_guess && !finds_label_by_regex(log.mapping())) {
    const std::optional<Input::Line> line = log.next_line();
    if (!line || log.input().line_number() > most_opening_lines) break;
    if (const LogFormat json = json_format(log.input().window()); json != LogFormat::unknown)
      return json;
    read_text_line(log, *line, label);
  }
  const auto reader_for = [label](Log& part) -> LineReader {
    return [&part, label] {
      while (const std::optional<Input::Line> line = part.next_line())
        read_text_line(part, *line, label);
    };
  };
  read_lines(log, reader_for, [](std::string_view) { return true; });
  return LogFormat::text;
}

}  // namespace

void read_log(Log& log, LogFormat format) {
  const llvm::StringRef text = opening(log.input(), log.timeout());
  refuse_other_encodings(text, log.input().name());
  const bool is_guess = format == LogFormat::unknown;
  if (is_guess) refuse_other_documents(text, log);
  if (is_guess) format = guess_format(text, log);
  if (format == LogFormat::text) format = read_text(log, is_guess);
  if (format == LogFormat::json_lines) read_json_lines(log);
  if (format == LogFormat::json_array) read_json_array(log);
  if (format == LogFormat::table) read_table(log, Quotes::unknown);
  if (format == LogFormat::csv) read_table(log, Quotes::enclose);
  if (format == LogFormat::tsv) read_table(log, Quotes::are_text);
  log.flush();
}

}  // namespace gtc::monitor
