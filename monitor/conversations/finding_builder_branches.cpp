// The part of FindingBuilder that lists the branches of an `each`, as text and as JSON.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/support/text.h"
#include "monitor/conversations/finding_builder.h"
#include "monitor/report/describe.h"

namespace gtc::monitor {
namespace {

void add_count_of_rest(const BranchList& branches, Lines& lines) {
  if (!lines.empty() && branches.count > lines.size())
    lines.push_back(concat("... and ", with_commas(branches.count - lines.size()), " more"));
}

}  // namespace

BranchContext FindingBuilder::branches_of(const Refusal& refusal) const {
  if (!refusal.symbol || refusal.step.reason == gt::Reason::overflow) return {};
  return branch_context(program_, refusal.step.run.state, *refusal.symbol, refusal.parts,
                        most_shown, refusal.reach());
}

Section FindingBuilder::branch_history(const KeyedBranch& branch, Place here) const {
  const std::vector<History::Entry> events = history_of(program_, branch);
  if (events.empty()) return {};
  const auto describe_one = [&](History::Entry event) { return describe_entry(event, here); };
  return {"last with this " + describe_key_names(branch),
          {llvm::join(texts_of(llvm::reverse(events), describe_one), ", ")}};
}

/// Each line is like "id 1, which expects answer after ask (line 2)".
Section FindingBuilder::open_section(const State& state, const BranchList& open, Place here) const {
  Lines lines;
  for (const KeyedBranch& branch : open.first) {
    const std::vector<History::Entry> events = history_of(program_, branch);
    lines.push_back(concat(to_text(branch.keys()), ", which ",
                           describe_waiting(program_, state->alternatives.front(), branch),
                           events.empty() ? "" : " after " + describe_entry(events.front(), here)));
  }
  add_count_of_rest(open, lines);
  return {"open", std::move(lines)};
}

Lines FindingBuilder::open_keys(const BranchList& open) {
  Lines lines = texts_of(open.first, [](const KeyedBranch& each) { return to_text(each.keys()); });
  add_count_of_rest(open, lines);
  return lines;
}

void FindingBuilder::write_open(llvm::json::OStream& json, const BranchList& open) {
  if (open.count == 0) return;
  json.attributeArray("open", [&] {
    for (const KeyedBranch& branch : open.first)
      json.object([&] { write_keys(json, branch.keys()); });
  });
  json.attribute("open_count", open.count);
}

void FindingBuilder::write_branches(llvm::json::OStream& json, const BranchList& started) {
  json.attributeArray("branches", [&] {
    for (const KeyedBranch& branch : started.first) {
      json.object([&] {
        json.attributeObject("keys", [&] { write_keys(json, branch.keys()); });
        json.attribute("type", branch.state().text);
        json.attribute("values", branch.describe_variables());
      });
    }
  });
  json.attribute("branch_count", started.count);
}

}  // namespace gtc::monitor
