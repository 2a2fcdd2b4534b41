#include "api/enactments.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <cmath>

#include "compiler/support/text.h"
#include "monitor/bspl/semantics.h"

namespace gtc {
namespace {

llvm::json::Value scalar_json(const gt::Value& value) {
  using Type = gt::Value::Type;
  if (value.type() == Type::boolean) return value.integer() != 0;
  if (value.type() == Type::integer) return value.integer();
  if (value.type() == Type::floating && std::isfinite(value.floating())) return value.floating();
  return value.type() == Type::string ? llvm::json::Value(valid_utf8(value.string())) : nullptr;
}

/// An object or a nested array has lost its contents, and a very large int its last digits. Two
/// that differ would then pass for equal.
bool is_comparable(const gt::Value& value) {
  using Type = gt::Value::Type;
  if (value.type() == Type::floating) return std::abs(value.floating()) < 0x1p63;
  for (std::size_t at = 0; value.type() == Type::array && at < value.size(); ++at) {
    if (value.item(at).type() == Type::absent || !is_comparable(value.item(at))) return false;
  }
  return true;
}

/// The event as a line of a log has it.
std::string record_of(const gt::Event& event) {
  llvm::json::Object record{{"label", valid_utf8(event.label)}};
  if (!event.from.empty()) record["from"] = valid_utf8(event.from);
  llvm::json::Array to(texts_of(event.receivers, valid_utf8));
  if (!event.to.empty()) to.emplace_back(valid_utf8(event.to));
  if (!to.empty()) record["to"] = std::move(to);
  for (const auto& [name, value] : event.fields) {
    llvm::json::Array items;
    for (std::size_t at = 0; at < value.size(); ++at) items.push_back(scalar_json(value.item(at)));
    record.try_emplace(valid_utf8(name), value.type() == gt::Value::Type::array
                                             ? llvm::json::Value(std::move(items))
                                             : scalar_json(value));
  }
  return concat(llvm::json::Value(std::move(record)));
}

/// BSPL's findings name one of the first few reasons.
gt::Reason reason_named(std::string_view name) {
  for (const gt::Reason each : {gt::Reason::locked, gt::Reason::unknown, gt::Reason::condition}) {
    if (gt::name(each) == name) return each;
  }
  return gt::Reason::unexpected;
}

}  // namespace

Enactments::Enactments(const bspl::Protocol& protocol)
    : protocol_(protocol), loop_({}, mapping_, [&](monitor::RecordLoop& loop) {
        return std::make_unique<bspl::BsplSemantics>(loop, protocol);
      }) {
  loop_.add_printer(*this);
  loop_.open("event", /*goes_on=*/false);
}

Enactments::Enactments(const Enactments& other) : Enactments(other.protocol_) {
  take_journal(other.journal_);
}

gt::Verdict Enactments::step(const gt::Event& event, Explanation& refusal) {
  for (const auto& [name, value] : event.fields) {
    if (is_comparable(value)) continue;
    refusal = {concat(ticked(name), " is an object, a nested array or a number beyond 64 bits"),
               {"pass it as a string"},
               {}};
    return {gt::Reason::unknown};
  }
  const gt::Verdict verdict = take(record_of(event));
  refusal = why_;
  return verdict;
}

bool Enactments::can_end() const {
  Enactments ended(*this);
  ended.loop_.finish();
  return ended.loop_.totals().incomplete == 0;
}

bool Enactments::take_journal(llvm::StringRef journal) {
  return llvm::all_of(llvm::split(journal, '\n'),
                      [&](llvm::StringRef record) { return record.empty() || take(record); });
}

gt::Verdict Enactments::take(std::string_view record) {
  verdict_ = {};
  why_ = {};
  records_.read(record);
  if (verdict_) journal_.append(record).push_back('\n');
  return verdict_;
}

void Enactments::print(const monitor::Finding& finding) {
  using Kind = monitor::Finding::Kind;
  if (finding.kind == Kind::violation) {
    verdict_ = {reason_named(finding.reason)};
  } else if (finding.kind == Kind::malformed || finding.kind == Kind::undecided) {
    verdict_ = {finding.kind == Kind::malformed ? gt::Reason::unknown : gt::Reason::overflow};
  } else {
    return;
  }
  monitor::Description text = finding.description();
  why_ = {std::move(text.message), std::move(text.notes),
          finding.expected ? finding.expected() : monitor::Lines()};
}

}  // namespace gtc
