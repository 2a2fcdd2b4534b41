// The report for people.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/report/printers.h"

namespace gtc::monitor {
namespace {

constexpr std::size_t most_kinds_shown = 20;

/// "3 of 5 messages"
std::string share_used(std::size_t unused, std::size_t count, const char* noun) {
  return concat(with_commas(count - unused), " of ", counted(count, noun));
}

class TextPrinter final : public Printer {
 public:
  TextPrinter(const RecordLoop& loop, ReportOptions options, llvm::raw_ostream& out)
      : loop_(loop), totals_(loop.totals()), options_(std::move(options)), out_(out) {}

  void print(const Finding& finding) override {
    const bool is_accepted = finding.kind == Kind::doubtful && options_.gives_verdicts;
    const Kind kind = is_accepted ? Kind::accepted : finding.kind;
    if (!options_.shows(kind, loop_.options())) return;
    if (is_hidden(finding)) {
      ++hidden_;
    } else if (kind == Kind::accepted || kind == Kind::timeout) {
      headline(finding, kind,
               {concat(finding.keys ? for_keys(finding.keys()) : "",
                       finding.symbol.empty() ? *finding.label : finding.symbol)});
      context(finding);
    } else {
      const Description text = finding.description();
      headline(finding, kind, text);
      if (options_.gives_verdicts || is_repetitive(finding)) return;
      context(finding);
      if (finding.cause == Finding::Cause::ending) return;
      for (const std::string& note : text.notes) section("note", {note});
    }
  }

  void print_coverage(const CoverageReport& coverage) override {
    const auto& [count, unused, transitions, note] = coverage;
    paint(Colour::SAVEDCOLOR, "coverage: ");
    line(concat("the log uses ", share_used(unused.size(), count, "message"),
                transitions ? " and " + share_used(transitions->unused_count, transitions->count,
                                                   "transition")
                            : ""));
    if (!unused.empty()) section("unused messages", {abridged(unused, 100)});
    if (transitions)
      section("unused transitions", cut_list(transitions->first_unused, transitions->unused_count));
    section("note", note);
  }

  void print_summary(bool was_interrupted) override {
    paint(Colour::SAVEDCOLOR, was_interrupted ? "summary, when interrupted: " : "summary: ");
    line(summary_of(totals_, loop_.semantics().noun()));
    if (options_.gives_verdicts) return;
    if (!totals_.skipped_labels.empty()) section("skipped", {list_skipped_labels(totals_)});
    if (hidden_ > 0)
      section("note", {concat("`--format json` lists ", counted(hidden_, "more finding"))});
    const ViolationKinds& kinds = loop_.kinds();
    // A tally of one violation would only repeat it.
    if (totals_.violating_conversations > 1 && kinds.size() > 0) {
      print_kinds(kinds);
    } else if (kinds.size() == 1 && !kinds[0].repairs.empty()) {
      section("note", {concat("at ", kinds[0].file, ":", kinds[0].line, ", ",
                              kinds[0].repairs.begin()->first)});
    }
  }

 private:
  using Colour = llvm::raw_ostream::Colors;
  using Kind = Finding::Kind;

  /// Whether this is a first violation that is not shown in full. A kind that comes after many
  /// others of its reason is shown only once it has proved common.
  bool is_repetitive(const Finding& finding) const {
    if (!finding.kind_number || loop_.options().traces) return false;
    const ViolationKind& kind = loop_.kinds()[*finding.kind_number];
    return kind.earlier_kinds < most_kinds_shown ? kind.conversations > examples_per_kind
                                                 : kind.conversations != most_shown;
  }

  void print_kinds(const ViolationKinds& kinds) {
    constexpr std::size_t most_repairs = 2;
    using Row = std::array<std::string, 5>;
    std::vector<std::size_t> numbers = kinds.commonest_first();
    std::uint64_t untallied = totals_.violating_conversations;
    for (const std::size_t number : numbers)
      untallied -= std::min(untallied, kinds[number].conversations);
    numbers.resize(std::min(numbers.size(), most_kinds_shown));
    std::vector<Row> rows{{"count", "reason", "message", "expected", "example"}};
    for (const std::size_t number : numbers) {
      const ViolationKind& kind = kinds[number];
      rows.push_back({with_commas(kind.conversations), kind.rule.empty() ? kind.reason : kind.rule,
                      kind.message.empty() ? "(others)"
                                           : concat(kind.reason == "deadline" ? "after " : "",
                                                    shortened(kind.message, 40)),
                      kind.expected.empty() ? "-" : shortened(abridged(kind.expected, 4), 60),
                      concat(kind.file, ":", kind.line)});
    }
    std::array<std::size_t, 5> widths{};
    for (const Row& row : rows) {
      for (const auto [width, cell] : llvm::zip(widths, row))
        width = std::max(width, display_width(cell));
    }
    paint(Colour::SAVEDCOLOR, "kinds: ");
    line(concat("the first violation of each ", loop_.semantics().noun()));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto gap = [&](std::size_t column) {
        return std::string(widths.at(column) - display_width(rows[i].at(column)) + 2, ' ');
      };
      const auto& [count, reason, message, expected, example] = rows[i];
      line(concat(gap(0), count, "  ", reason, gap(1), message, gap(2), expected, gap(3), example));
      if (i == 0) continue;
      const auto repairs = kinds[numbers[i - 1]].commonest_repairs();
      for (const auto& [repair, times] : llvm::ArrayRef(repairs).take_front(most_repairs))
        line(concat(std::string(widths[0] + 4, ' '), "in ", with_commas(times), " of them, ",
                    repair));
    }
    if (kinds.size() > numbers.size())
      line(concat("  ... and ", counted(kinds.size() - numbers.size(), "more kind")));
    if (untallied > 0)
      line(concat("  ... and ", with_commas(untallied), " from a checkpoint that has no tally"));
  }

  bool is_hidden(const Finding& finding) {
    constexpr std::size_t most_malformed_shown = 100;
    const Kind kind = finding.kind;
    if (options_.gives_verdicts) return kind == Kind::idle || kind == Kind::incomplete;
    if (finding.rank == Finding::Rank::repeated) return !loop_.options().traces;
    if (finding.rank == Finding::Rank::minor) return ++minor_count_ > most_shown;
    // A file in the wrong format or order would get a finding for nearly every line. A run with
    // checkpoints may have no end, though, at which to say that it hid some.
    if (options_.identity) return false;
    // On a live log, a repetitive violation still gets its first line.
    if (kind == Kind::violation) return is_repetitive(finding) && !loop_.options().time.is_live;
    if (kind == Kind::malformed) return totals_.malformed > most_malformed_shown;
    if (kind == Kind::disorder) return totals_.disordered > most_shown;
    return kind == Kind::stray && totals_.strays > most_shown;
  }

  Colour colour_of(Kind kind) const {
    if (kind == Kind::accepted) return Colour::GREEN;
    if (kind == Kind::timeout || kind == Kind::skipped) return Colour::BLUE;
    const bool is_red = kind == Kind::violation || kind == Kind::undecided || kind == Kind::gap ||
                        (kind == Kind::incomplete && loop_.options().requires_end);
    return is_red ? Colour::RED : Colour::MAGENTA;
  }

  void headline(const Finding& finding, Kind kind, const Description& text) {
    paint(Colour::SAVEDCOLOR, concat(finding.place.file, ":", finding.place.line, ": "));
    paint(
        colour_of(kind),
        concat(name(kind), kind == Kind::violation ? concat("[", finding.reason, "]") : "", ": "));
    // The messages of the later kinds name their conversation themselves.
    const std::string_view key = kind <= Kind::timeout ? finding.conversation.value_or("") : "";
    const std::string_view each = finding.each;
    line(concat(key.empty() ? "" : concat("in ", loop_.semantics().noun(), " ", ticked(key), ", "),
                each.empty() ? "" : concat("for ", loop_.options().each, " ", ticked(each), ", "),
                text.message));
  }

  void context(const Finding& finding) {
    if (!finding.context) return;
    for (const auto& [title, lines] : finding.context()) section(title, lines);
  }

  void section(std::string_view title, const Lines& lines) {
    std::string margin = concat("  ", title, ": ");
    for (const std::string& each : lines) {
      if (!title.empty()) paint(Colour::CYAN, margin);
      line(title.empty() ? "  " + each : each);
      margin.assign(margin.size(), ' ');
    }
  }

  void paint(Colour colour, std::string_view text) {
    out_.changeColor(colour, /*Bold=*/true) << printable(text);
    out_.resetColor();
  }

  void line(std::string_view text) { out_ << printable(text) << '\n'; }

  const RecordLoop& loop_;
  const Totals& totals_;
  ReportOptions options_;
  llvm::raw_ostream& out_;
  std::size_t minor_count_ = 0;
  std::size_t hidden_ = 0;
};

}  // namespace

std::unique_ptr<Printer> text_printer(const RecordLoop& loop, ReportOptions options,
                                      llvm::raw_ostream& out) {
  return std::make_unique<TextPrinter>(loop, std::move(options), out);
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
  add(totals.duplicates, "duplicate");
  add(totals.gaps, "gap");
  add(totals.disordered, "disorder");
  add(totals.strays, "stray time");
  return text;
}

std::string list_skipped_labels(const Totals& totals) {
  std::vector<std::pair<std::string, std::uint64_t>> labels(totals.skipped_labels.begin(),
                                                            totals.skipped_labels.end());
  std::ranges::stable_sort(labels, std::greater(), [](const auto& each) { return each.second; });
  std::vector<std::string> items;
  items.reserve(labels.size() + 1);
  for (const auto& [label, count] : labels)
    items.push_back(concat(ticked(label), " (", with_commas(count), ")"));
  if (labels.size() == Totals::most_labels) items.emplace_back("and perhaps others");
  return llvm::join(items, ", ");
}

}  // namespace gtc::monitor
