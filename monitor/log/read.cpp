#include "monitor/log/read.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Path.h>
#include <re2/re2.h>

#include <array>
#include <utility>

#include "compiler/frontend/read.h"
#include "compiler/support/text.h"
#include "monitor/log/json/array.h"
#include "monitor/log/json/nested.h"
#include "monitor/log/json/object.h"
#include "monitor/log/json/otlp.h"
#include "monitor/log/json/survey.h"
#include "monitor/log/lines.h"
#include "monitor/log/logfmt.h"
#include "monitor/log/table.h"
#include "monitor/log/xes.h"

namespace gtc::monitor {
namespace {

/// Consumes a byte order mark, NULs and blank lines, and returns the start of what follows: enough
/// to see the first line, or how an array or XML opens.
llvm::StringRef opening(Input& input, Input::Timeout timeout) {
  constexpr std::size_t enough = 4096;
  for (bool is_all = false;;
       is_all = !input.read_more(input.window().empty() ? std::nullopt : timeout)) {
    input.consume(std::min(input.window().find_first_not_of('\0'), input.window().size()));
    if (input.window().starts_with(byte_order_mark)) input.consume(byte_order_mark.size());
    llvm::StringRef text = input.window();
    input.consume(text.take_front(text.find_first_not_of(blanks)).rfind('\n') + 1);
    text = input.window();
    const llvm::StringRef trimmed = text.trim();
    const bool is_bracket = trimmed == "[" || trimmed == "{" ||
                            (trimmed.starts_with("<?xml") && trimmed.count('<') < 3);
    if (is_all || text.size() >= enough ||
        (!is_bracket && text.find_first_of("\n}") != llvm::StringRef::npos))
      return text;
  }
}

/// The extension that tells the format, as that of `app.csv.gz` does by `.csv`.
std::string extension_of_log(llvm::StringRef name) {
  if (!name.consume_back_insensitive(".gz")) name.consume_back_insensitive(".zst");
  return llvm::sys::path::extension(name).lower();
}

/// Throws Failure if the bytes are plainly no text in UTF-8.
void refuse_other_bytes(llvm::StringRef text, const Input& input) {
  const auto refuse = [&](std::string_view what, std::string_view help) {
    throw Failure(Code::unreadable, concat(input.name(), " ", what), std::string(help));
  };
  using Start = std::pair<llvm::StringRef, const char*>;
  for (const auto& [start, reader] :
       {Start{"\xFD"
              "7zXZ",
              "xzcat"},
        Start{"BZh", "bzcat"}, Start{"\x04\x22\x4D\x18", "lz4cat"}, Start{"\x1F\x8B", "zcat"},
        Start{"\x28\xB5\x2F\xFD", "zstdcat"}, Start{"PK\x03\x04", "unzip -p"}}) {
    if (text.starts_with(start) && (start != "BZh" || text.substr(4).starts_with("1AY&SY")))
      refuse("is an archive that gtc does not read",
             concat("pipe it through `", reader, "`; save a spreadsheet as CSV"));
  }
  if (text.substr(257).starts_with("ustar"))
    refuse("is a tar archive", "unpack it, and name its files");
  const bool is_wide = text.size() > 3 && text[1] == '\0' && text[2] != '\0' && text[3] == '\0';
  const bool has_wide_mark = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  // These are the byte order marks of UTF-8 and UTF-16, if they are taken for Latin-1.
  const bool has_other_mark = text.starts_with("\u00EF\u00BB\u00BF") ||
                              text.starts_with("\u00FF\u00FE") || text.starts_with("\u00FE\u00FF");
  if (!input.encoding().empty() && (is_wide || has_wide_mark || has_other_mark))
    refuse(concat("is not in ", ticked(input.encoding())),
           "leave out `--encoding`, or name another");
  if (text.starts_with({"\xFF\xFE\0\0", 4})) refuse("is UTF-32", "pass `--encoding utf-32`");
  if (has_wide_mark) refuse("is UTF-16", "pass `--encoding utf-16`");
  if (is_wide) refuse("is UTF-16", "pass `--encoding utf-16le`, or `--encoding utf-16be`");
  if (!text.contains('\n') && text.rtrim().contains('\r') && !text.starts_with("<"))
    refuse("ends its lines with CR alone", "pipe it through `tr '\\r' '\\n'`");
}

/// Whether the text starts with XES's root. If it has not come that far, the extension tells.
bool opens_xes(llvm::StringRef text, const std::string& extension) {
  static const RE2 root(
      R"((?s)^\s*(<\?.*?\?>\s*|<!--.*?-->\s*)*<(\w+:)?log(\s[^>]*xes|[^>]*>\s*(<!--.*?-->\s*)*<(\w+:)?(trace|extension|global|classifier|string)\b))",
      RE2::Latin1);
  return text.ltrim().starts_with("<") &&
         (extension == ".xes" || RE2::PartialMatch({text.data(), text.size()}, root));
}

/// Whether the text starts like XML. A text log may have angle brackets too, as in `<ann> hello
/// <b>`. So with a regex, the first line must be a single tag, or end with a tag that closes an
/// element.
bool opens_element(llvm::StringRef text, bool has_regex) {
  const llvm::StringRef line = text.split('\n').first.rtrim();
  if (!line.starts_with("<") || !line.ends_with(">") || !llvm::isAlpha(line[1])) return false;
  const llvm::StringRef last_tag = line.substr(line.rfind('<'));
  return !has_regex || line.count('>') == 1 || last_tag.starts_with("</") ||
         last_tag.ends_with("/>");
}

/// Throws Failure if the file is a spec, HTML or other XML than XES. Some of its lines could pass
/// for records, and
/// `--regex` would silently skip the others.
void refuse_other_documents(llvm::StringRef text, const Log& log) {
  const std::string& name = log.input().name();
  const std::string extension = extension_of_log(name);
  if (extension == ".gt" || notation_of(name) != Notation::gt) {
    throw Failure(
        Code::usage, concat(name, " is a spec, not a log"),
        "`gtc monitor` takes one spec, and then the logs; if this is a log, pass `--log-format`");
  }
  text = text.ltrim();
  if (opens_xes(text, extension)) return;
  if (text.starts_with("<?xml") || text.starts_with("<!") ||
      opens_element(text, log.mapping().has_regex()) ||
      (extension == ".xml" && text.starts_with("<"))) {
    throw Failure(Code::unreadable, concat(name, " is XML or HTML, of which gtc reads only XES"),
                  "convert it to JSON or CSV, or pass `--log-format text` to search its lines with "
                  "`--regex`");
  }
}

/// Whether the text starts like a JSON object, as far as it has arrived.
bool opens_object(llvm::StringRef text) {
  const llvm::StringRef rest = text.substr(1).ltrim();
  return text.starts_with("{") && (rest.empty() || rest.starts_with("\"") || rest.starts_with("}"));
}

LogFormat json_format(llvm::StringRef text) {
  text = text.ltrim();
  const llvm::StringRef rest = text.substr(1).ltrim();
  if (text.starts_with("[") && (rest.empty() || opens_object(rest) || rest.rtrim() == "]"))
    return LogFormat::json_array;
  if (!opens_object(text)) return LogFormat::unknown;
  const llvm::StringRef line = text.split('\n').first.rtrim();
  return line.ends_with("{") || line.ends_with("[") || line.ends_with("},") ? LogFormat::json_array
                                                                            : LogFormat::json_lines;
}

/// The format of a text that starts as XML or JSON does, or whose name leaves no doubt.
LogFormat evident_format(llvm::StringRef text, const std::string& extension) {
  if (opens_xes(text, extension)) return LogFormat::xes;
  // The first line of an export may have been cut.
  if (opens_otlp(text) || opens_otlp(text.split('\n').second)) return LogFormat::otlp;
  if (const LogFormat json = json_format(text); json != LogFormat::unknown) return json;
  if (extension == ".json" && text.ltrim().starts_with("[")) return LogFormat::json_array;
  if (extension == ".jsonl" || extension == ".ndjson") return LogFormat::json_lines;
  return LogFormat::unknown;
}

/// Guesses the format from the text that has arrived. It never waits for more, since the writer of
/// a pipe may be waiting for an answer.
LogFormat guess_format(llvm::StringRef text, const Log& log) {
  const Mapping& mapping = log.mapping();
  const std::string extension = extension_of_log(log.input().name());
  if (const LogFormat format = evident_format(text, extension); format != LogFormat::unknown)
    return format;

  // A text log may have anything on its later lines, so if a regex finds the label, only the first
  // line counts.
  const bool is_named_table = extension == ".csv" || extension == ".tsv";
  const bool is_first_enough = mapping.finds_label_by_regex() && !is_named_table;
  llvm::StringRef rest = text;
  for (std::size_t i = 0; i < (is_first_enough ? 1 : most_opening_lines) && !rest.empty(); ++i) {
    if (const LogFormat json = json_format(rest); json != LogFormat::unknown) return json;
    const auto [line, after] = rest.split('\n');
    if (!is_named_table && !is_first_enough && is_logfmt(line.rtrim('\r'), mapping))
      return LogFormat::logfmt;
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
    if (mapping.has_regex()) {
      log.deliver();
    } else if (const llvm::StringRef word = llvm::StringRef(line.text).trim();
               word.find_first_of(blanks) == llvm::StringRef::npos && !mapping.is_mapped("label")) {
      const bool is_cut = log.is_fragment() && line.text.ends_with(word);
      log.record().fill(label, is_cut ? log.cut_short() : log.checked_text(word));
      log.deliver();
    } else {
      log.reject("the line is plain text, and no `--regex` finds its label");
    }
  }
  log.input().consume(line);
}

/// Reads a text log, and returns `text`. If the format was only guessed, perhaps from the first few
/// bytes of a pipe, it stops at an early line of JSON or logfmt and returns that format instead.
LogFormat read_text(Log& log, bool is_guess) {
  const SlotId label = log.mapping().want("label");
  while (is_guess && !log.mapping().finds_label_by_regex()) {
    const std::optional<Input::Line> line = log.next_line();
    if (!line || log.input().line_number() > most_opening_lines) break;
    if (const LogFormat json = json_format(log.input().window()); json != LogFormat::unknown)
      return json;
    if (is_logfmt(line->text, log.mapping())) return LogFormat::logfmt;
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

/// Notes where a JSON log may have its records. Throws Failure if it would be misread without that.
void advise_on_nesting(Log& log, LogFormat format, bool may_refuse) {
  const Nesting nesting = survey_first_object(log, format == LogFormat::json_lines);
  log.mapping().note_nesting_advice(nesting.advice);
  if (!nesting.hides_records || !may_refuse) return;
  throw Failure(Code::usage, concat(log.input().name(), " has its records inside a JSON object"),
                nesting.advice);
}

void read_format(Log& log, LogFormat format, bool is_guess) {
  if (format == LogFormat::text) format = read_text(log, is_guess);
  if (format == LogFormat::json_lines) read_json_lines(log);
  if (format == LogFormat::json_array) read_json_array(log);
  if (format == LogFormat::table) read_table(log, Quotes::unknown);
  if (format == LogFormat::csv) read_table(log, Quotes::enclose);
  if (format == LogFormat::tsv) read_table(log, Quotes::are_text);
  if (format == LogFormat::logfmt) read_logfmt(log);
  if (format == LogFormat::xes) read_xes(log);
  if (format == LogFormat::otlp) read_otlp(log);
}

}  // namespace

void read_log(Log& log, LogFormat format, const std::string& records) {
  const llvm::StringRef text = opening(log.input(), log.timeout());
  refuse_other_bytes(text, log.input());
  const bool is_empty = text.trim().empty() && log.input().is_at_end();
  const bool is_guess = format == LogFormat::unknown;
  if (is_guess) refuse_other_documents(text, log);
  if (is_guess) format = guess_format(text, log);
  const bool is_json = format == LogFormat::json_lines || format == LogFormat::json_array ||
                       format == LogFormat::otlp;
  if (is_json)
    advise_on_nesting(log, format, is_guess && records.empty() && format != LogFormat::otlp);
  if (!records.empty() && !is_json && !is_empty)
    throw Failure(Code::usage, concat(log.input().name(), " is not JSON, which `--records` is for"),
                  "leave that out, or pass `--log-format json`");
  if (!is_empty && records.empty()) read_format(log, format, is_guess);
  if (!is_empty && !records.empty()) read_nested_records(log, records);
  if (!log.input().fault().empty()) {
    log.note_cut();
    log.reject(log.input().fault());
  }
  log.flush();
}

}  // namespace gtc::monitor
