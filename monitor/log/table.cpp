#include "monitor/log/table.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <tuple>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/log/byte_search.h"
#include "monitor/log/csv_row.h"
#include "monitor/log/lines.h"

namespace gtc::monitor {
namespace {

/// A line read as the header, with one choice of separator.
struct Header {
  char separator = ',';
  std::vector<std::string> columns = {};
  bool has_label = false;
  std::size_t wanted_count = 0;

  /// A spreadsheet pads a title with empty cells, so the last cell that has a text counts too.
  auto rank() const {
    const auto last = std::ranges::find_if_not(columns.rbegin(), columns.rend(),
                                               [](const auto& each) { return each.empty(); });
    return std::tuple(has_label, wanted_count, columns.size(), columns.rend() - last);
  }

  /// The columns with exactly this name, or if there are none, those with this name in another
  /// case.
  std::vector<std::size_t> find(llvm::StringRef name) const {
    std::vector<std::size_t> exact;
    std::vector<std::size_t> loose;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (name.equals_insensitive(columns[i])) (name == columns[i] ? exact : loose).push_back(i);
    }
    return exact.empty() ? loose : exact;
  }

  /// The same for a source, which may have XES's name.
  std::vector<std::size_t> find(const Source& source) const {
    const std::vector<std::size_t> own = find(source.name);
    return own.empty() && !source.xes_name().empty() ? find(source.xes_name()) : own;
  }
};

/// Reads `line` as a header, with the separator that suits the mapping best.
Header as_header(std::string_view line, const Mapping& mapping) {
  const bool needs_column = llvm::any_of(mapping.sources(), [](const Source& source) {
    return source.gives_label && !source.is_group;
  });
  Header best;
  CsvRow row;
  for (const char separator : separators) {
    if (row.start(line, separator) != CsvRow::Status::complete) continue;
    Header header{.separator = separator};
    for (std::size_t i = 0; i < row.size(); ++i) header.columns.push_back(valid_utf8(row[i].text));
    for (const Source& source : mapping.sources()) {
      if (header.find(source).empty()) continue;
      header.has_label |= source.gives_label || !needs_column;
      ++header.wanted_count;
    }
    if (header.rank() > best.rank()) best = std::move(header);
  }
  return best;
}

/// Finds and consumes a table's header. If no line has the label's column, this takes the likeliest
/// header, so that the error can list its columns.
Header read_header(const Log& log) {
  Header best;
  std::size_t offset = 0;
  std::size_t header_end = 0;
  for (std::size_t count = 0; count < most_opening_lines && !best.has_label; ++count) {
    const std::optional<Input::Line> line = log.input().line(offset, log.timeout());
    if (!line || line->is_oversized) break;
    offset = line->end;
    Header header = as_header(line->text, log.mapping());
    if (header.rank() <= best.rank()) continue;
    best = std::move(header);
    header_end = offset;
  }
  log.input().consume(header_end);
  while (!best.columns.empty() && best.columns.back().empty()) best.columns.pop_back();
  log.mapping().note_offered(best.columns);
  return best;
}

void refuse_ambiguous(const Log& log, const Header& header, std::size_t column,
                      const Source& source) {
  for (const std::string& other : header.columns) {
    const bool is_other_name = llvm::StringRef(other).equals_insensitive(source.name) ||
                               (!other.empty() && other == source.xes_name());
    if (other == header.columns[column] || !is_other_name ||
        !log.mapping().is_ambiguous(other, source))
      continue;
    throw Failure(Code::usage,
                  concat(log.input().name(), " has the columns ", ticked(source.name), " and ",
                         ticked(other)),
                  concat("choose one, as in `--map ", source.name, "=", other, "`"));
  }
}

[[noreturn]] void fail_missing_column(const Log& log, const Header& header, const Source& source) {
  std::string help = "name the column to use with `--map NAME=COLUMN`; a table needs a header";
  if (source.name == "label") {
    help = "name the events' column with `--map label=COLUMN`; for plain text, use `--regex`";
  } else if (const std::optional<std::string> meant = closest(source.name, header.columns)) {
    help = concat("did you mean ", ticked(*meant), "?");
  }
  throw Failure({.code = Code::usage,
                 .message = concat(log.input().name(), " has no column ", ticked(source.name),
                                   ", which ", source.needed_by),
                 .note = log.mapping().offer(),
                 .help = help});
}

/// The columns that fill slots.
struct Layout {
  std::vector<std::pair<std::size_t, SlotId>> wanted;
  /// The first column that the label is made from, if any is.
  std::optional<std::size_t> label_column;
};

Layout find_columns(const Log& log, const Header& header) {
  Layout layout;
  for (const Source& source : log.mapping().sources()) {
    const std::vector<std::size_t> found = header.find(source);
    const bool is_incidental = source.is_only_shown || source.is_only_holder;
    if (is_incidental && found.size() != 1) continue;
    if (found.empty() && source.holder &&
        header.find(log.mapping().sources()[*source.holder]).size() == 1)
      continue;
    if (found.size() > 1) {
      throw Failure(Code::usage,
                    concat(log.input().name(), " has ", found.size(), " columns named ",
                           ticked(header.columns[found.front()])),
                    "rename all but one of them");
    }
    if (!found.empty()) {
      if (!is_incidental) refuse_ambiguous(log, header, found.front(), source);
      if (source.gives_label && !layout.label_column) layout.label_column = found.front();
      layout.wanted.emplace_back(found.front(), source.slot);
    } else if (!source.needed_by.empty() && !source.is_group) {
      fail_missing_column(log, header, source);
    }
  }
  return layout;
}

// Note [Quotes in TSV]
//
// Most programs write TSV without quoting, so a quote that opens a field and one that ends a field
// some lines later may both be plain text. They are text if each line from the first could be a
// row, up to one that has a label of the spec. They enclose a field if the lines could not be rows.
// In any other case the user must choose with `--log-format`, and the lines are reported as one
// malformed record.

/// Reads the rows that follow the header.
class RowReader {
 public:
  RowReader(Log& log, const Header& header, const Layout& layout, Quotes quotes)
      : log_(log),
        input_(log.input()),
        layout_(layout),
        header_(header),
        quotes_(header_.separator == '\t' ? quotes : Quotes::enclose) {}

  void read() {
    while (const std::optional<Input::Line> line = log_.next_line())
      read_row(log_.before_nuls(*line, [&](std::string_view rest) { return is_row(rest); }));
  }

 private:
  /// Whether the parsed row has a field for each column, and no value beyond the last.
  bool fits() const {
    return row_.size() >= header_.columns.size() && row_.filled_size() <= header_.columns.size();
  }

  bool is_row(std::string_view line) {
    if (line.front() == header_.separator) return false;
    return has_all_fields(line) ||
           (row_.start(line, header_.separator) == CsvRow::Status::complete && fits());
  }

  bool repeats_header() const {
    for (std::size_t i = 0; i < header_.columns.size(); ++i) {
      const std::string_view text = row_[i].text;
      const std::string& column = header_.columns[i];
      if (text != column && (!is_header_repaired_ || valid_utf8(text) != column)) return false;
    }
    return true;
  }

  /// This function and the next two treat the line's quotes as text.
  bool has_enough_fields(llvm::StringRef line) const {
    return line.count(header_.separator) + 1 >= header_.columns.size();
  }

  bool has_all_fields(llvm::StringRef line) const {
    const char separator = header_.separator;
    return has_enough_fields(line) &&
           line.rtrim(separator).count(separator) < header_.columns.size();
  }

  /// The line's label if it could be a row with an event, and otherwise empty.
  llvm::StringRef label_of(llvm::StringRef line) const {
    if (!has_all_fields(line)) return {};
    const std::optional<std::size_t> column = layout_.label_column;
    if (!column) return line.trim();
    for (std::size_t i = 0; i < *column; ++i) line = line.split(header_.separator).second;
    return line.split(header_.separator).first.trim();
  }

  bool is_tsv() const { return header_.separator == '\t'; }

  /// In TSV, tries the line with its quotes as text, and delivers it if that gives a row. Returns
  /// whether it did.
  bool read_unquoted(std::string_view line) {
    if (!is_tsv()) return false;
    row_.start_unquoted(line, '\t');
    if (!fits()) return false;
    deliver(line);
    return true;
  }

  void read_row(const Input::Line& first) {
    if (row_.start(first.text, header_.separator) != CsvRow::Status::complete) {
      read_row_with_line_breaks(first);
      return;
    }
    const std::size_t size = row_.size();
    if (row_.filled_size() > 0 && fits()) {
      deliver(first.text);
    } else if (row_.filled_size() > 0 && !read_unquoted(first.text) &&
               log_.begin_text(first.text)) {
      log_.reject(concat("the row has ", counted(size, "field"), ", but the header has ",
                         header_.columns.size()));
    }
    input_.consume(first);
  }

  /// A run of lines, from one that leaves a quote open to the one that ends the row.
  struct Span {
    CsvRow::Status status;
    /// The end of the last line, as an offset in the window.
    std::size_t end;
    std::size_t line_count = 1;
    /// See Note [Quotes in TSV]. Whether each line could be a row, and whether the first and the
    /// last have enough fields for one.
    bool are_all_rows;
    bool may_open_row;
    bool may_close_row = false;
    /// Whether some line after the first could be a row, and whether such a line has a label of the
    /// spec.
    bool has_row = false;
    bool has_event = false;

    bool is_surely_rows() const { return are_all_rows && has_event; }
    bool may_be_rows() const { return has_event || (may_open_row && may_close_row && has_row); }
  };

  /// Adds the evidence of one more line on whether the lines are separate rows.
  void add_evidence(llvm::StringRef line, Span& span) const {
    span.may_close_row = has_enough_fields(line);
    // If the line break is in a row's first field, its last line has all the fields anyway, and is
    // no evidence.
    if (line.trim().empty() || (!span.may_open_row && span.status != CsvRow::Status::in_quotes))
      return;
    const llvm::StringRef label = label_of(line);
    span.are_all_rows &= !label.empty();
    span.has_row |= !label.empty();
    span.has_event |= log_.mapping().names_label(label);
  }

  Span scan(const Input::Line& first) {
    const std::uint64_t start = input_.position().offset;
    const bool may_close = !first.is_partial && start + first.end >= unclosed_until_;
    Span span{.status = may_close ? CsvRow::Status::in_quotes : CsvRow::Status::broken,
              .end = first.end,
              .are_all_rows = has_all_fields(first.text),
              .may_open_row = has_enough_fields(first.text)};
    const std::size_t size = row_.size();
    while (span.status == CsvRow::Status::in_quotes && row_.size() < header_.columns.size()) {
      const std::optional<Input::Line> line = input_.line(span.end, log_.timeout());
      if (!line || input_.window()[line->end - 1] != '\n') log_.note_cut();
      if (!line || line->is_oversized) break;
      span.status = row_.resume(line->text);
      span.end = line->end;
      ++span.line_count;
      if (quotes_ != Quotes::enclose) add_evidence(line->text, span);
      if (span.is_surely_rows()) return span;
    }
    if (may_close && row_.size() == size) unclosed_until_ = start + span.end;
    return span;
  }

  /// Reads a row whose first line leaves a quote open. If the lines do not make one row, only the
  /// first is consumed, and the next is read afresh.
  void read_row_with_line_breaks(const Input::Line& first) {
    const Span span = scan(first);
    const llvm::StringRef text = llvm::StringRef(input_.window()).take_front(span.end);
    const bool makes_row =
        span.status == CsvRow::Status::complete && fits() && !span.is_surely_rows();
    // Spreadsheets end a row with CRLF, and a line within a field with LF.
    const bool has_inner_break =
        text.ends_with("\r\n") && !text.take_front(first.end).ends_with("\r\n");
    if (makes_row && (!span.may_be_rows() || has_inner_break)) {
      deliver(text.rtrim("\r\n"));
      input_.consume(span.end);
    } else if (makes_row && quotes_ == Quotes::unknown) {
      log_.reject(concat("these ", span.line_count,
                         " lines could be one row with a quoted field, or rows with stray quotes: "
                         "pass `--log-format csv` for the first, or `--log-format tsv`"));
      input_.consume(span.end);
    } else {
      if (!read_unquoted(text.take_front(first.text.size()))) log_.reject("a quote is not closed");
      input_.consume(first);
    }
  }

  /// Whether the row's last field is quoted, and so is known to be whole.
  bool has_closing_quote(std::string_view raw) const {
    return raw.ends_with('"') && !row_[row_.size() - 1].text.ends_with('"');
  }

  void deliver(std::string_view raw) {
    if (repeats_header() || !log_.begin_text(raw)) return;  // concatenated files repeat it
    log_.record().separator = header_.separator;
    const bool is_last_cut = log_.is_fragment() && !has_closing_quote(raw);
    for (const auto& [column, slot] : layout_.wanted) {
      if (is_last_cut && column + 1 == row_.size()) {
        log_.record().fill(slot, log_.cut_short());
      } else if (const Cell field = row_[column]; !field.is_absent()) {
        const std::string_view text = row_.is_in_line(column) ? field.text : log_.save(field.text);
        log_.record().fill(slot, log_.checked_text(text));
      }
    }
    log_.deliver();
  }

  Log& log_;
  Input& input_;
  const Layout& layout_;
  const Header& header_;
  const Quotes quotes_;
  /// No quote that a line leaves open is closed before this offset in the file. Without it, a run
  /// of such lines would take quadratic time.
  std::uint64_t unclosed_until_ = 0;
  const bool is_header_repaired_ = llvm::any_of(
      header_.columns, [](llvm::StringRef column) { return column.contains("\uFFFD"); });
  CsvRow row_;
};

/// Whether every quoted field in `text`, which is whole lines, ends on the line on which it starts.
/// Then no row spans lines, and the text can be read as a chunk of its own.
bool has_plain_quotes(std::string_view text, char separator) {
  const auto is_edge = [&](char c) { return c == separator || c == '\n' || c == '"'; };
  const char* const end = text.data() + text.size();
  for (const char* open = text.data(); (open = find_byte(open, end, '"')) != end;) {
    if (open > text.data() && !is_edge(open[-1])) return false;
    const char* close =
        find_byte(open + 1, end, [](Bytes some) { return (some == '"') | (some == '\n'); });
    open = close + 1;
    if (*close == '\n') return false;
    if (!is_edge(*open) && (open[0] != '\r' || open[1] != '\n')) return false;
  }
  return true;
}

}  // namespace

bool is_header(std::string_view line, const Mapping& mapping) {
  const Header header = as_header(line, mapping);
  // A line of a text log can have a column's name among its words, but it also has a time or a
  // number.
  const auto is_value = [](const std::string& column) {
    return !column.empty() && llvm::isDigit(column.front());
  };
  return header.has_label && !(mapping.has_regex() && llvm::any_of(header.columns, is_value));
}

void read_table(Log& log, Quotes quotes) {
  if (!log.next_line()) return;
  const Header header = read_header(log);
  const Layout layout = find_columns(log, header);
  read_lines(
      log,
      [&](Log& part) -> LineReader {
        return [&] { RowReader(part, header, layout, quotes).read(); };
      },
      [&](std::string_view text) { return has_plain_quotes(text, header.separator); });
}

}  // namespace gtc::monitor
