// The two forms of what `gtc monitor` prints, text and JSON. ReportData is the third printer.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "monitor/loop/record_loop.h"

namespace gtc::monitor {

/// A finding as a line of JSON. It is valid only during the call that passes it.
struct FindingLine {
  std::string_view kind;
  Place place;
  /// Whether it is the verdict on the record at `place`.
  bool is_answer;
  /// Empty if findings have no ids.
  std::string_view id;
  /// The line, without a line feed.
  std::string_view text;
};

/// What gives each finding an `id` that any run over the same records would give it.
struct Identity {
  /// The digest of the spec, and of the options that bear on verdicts.
  Digest signature;
  /// In a stream, the sequence number identifies a record. A file may be renamed, replaced, or have
  /// several records on a line, so there the records are counted too.
  bool is_stream;
};

struct ReportOptions {
  /// Whether a finding is printed at all. The text printer may still hide it.
  bool shows(Finding::Kind kind, const LoopOptions& loop) const {
    if (kind == Finding::Kind::accepted) return loop.traces || gives_verdicts;
    if (kind == Finding::Kind::timeout)
      return loop.traces || (loop.time.has_own_clock && !gives_verdicts);
    return kind != Finding::Kind::skipped || gives_verdicts;
  }

  /// Exactly one line answers each record. A missed deadline has a line too, which answers none.
  bool gives_verdicts = false;
  /// Present in a run with checkpoints.
  std::optional<Identity> identity = {};
  /// If this is set, the JSON printer gives it each finding instead of printing that.
  std::function<void(const FindingLine&)> on_finding = {};
};

/// Prints the first few violations of each kind, the first few other findings, and a tally.
std::unique_ptr<Printer> text_printer(const RecordLoop& loop, ReportOptions options,
                                      llvm::raw_ostream& out);

/// Prints every finding as a line.
std::unique_ptr<Printer> json_printer(const RecordLoop& loop, ReportOptions options,
                                      llvm::raw_ostream& out);

/// Writes the members of the JSON object for a kind of violation.
void write_kind(llvm::json::OStream& json, const ViolationKind& kind);

/// The totals in a sentence. `noun` is what a conversation is called.
std::string summary_of(const Totals& totals, const char* noun);

/// The labels that `--ignore-unknown` has skipped, each with its count, the commonest first.
std::string list_skipped_labels(const Totals& totals);

}  // namespace gtc::monitor
