// The answers of `check`, `compare`, `project`, `contract` and `doc`, as text and as JSON. The JSON
// keys are fixed, and docs/reference/commands.md lists them. Each command has a source file here.
#pragma once

#include <llvm/Support/JSON.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "compiler/compare/comparison.h"
#include "compiler/driver/check.h"
#include "compiler/driver/contract.h"
#include "compiler/driver/project.h"
#include "compiler/frontend/gt/parser/outline.h"
#include "compiler/support/json_line.h"

namespace gtc::reports {

/// The line that says that the spec in `file` is accepted, and what its automaton is like.
std::string check_text(const std::string& file, const driver::Spec& spec,
                       const driver::CheckResult& result);
/// The line of `--format json` for any command that checks a spec. `spec` is null if the file could
/// not be read or was ill formed. `more`, unless it is null, writes the command's own keys.
std::string check_json(const std::string& file, const driver::Spec* spec,
                       const driver::CheckResult& result, const Diagnostics& diagnostics,
                       const Sources& sources, JsonMembers more);

/// The result of comparing two specs.
class Comparison {
 public:
  /// Whether the specs are equal, whether the second allows all that the first does, or whether an
  /// agent of the first can play its role in the second.
  enum class Question : std::uint8_t { equality, refinement, keeping };

  /// `extra` is what `compare` has found for the specs in `files`.
  Comparison(std::array<std::string, 2> files, const Dfa& first, const Dfa& second,
             Question question, std::array<Extra, 2> extra);

  /// The answer to the question. It is `over_limit` if that is undecided.
  Outcome outcome() const;
  std::string text(const Sources& sources) const;
  std::string json() const;

 private:
  /// An aspect of the specs that the comparison leaves out.
  struct Ignored {
    const char* key;
    const char* note;
  };

  const char* relation() const;
  std::string headline() const;
  std::string summary_of(std::size_t side) const;

  std::array<std::string, 2> files_;
  Question question_;
  std::string role_;
  /// For each spec, what only it allows.
  std::array<Extra, 2> extra_;
  std::vector<Ignored> ignored_;
};

/// The result of `check_implementable`, with the question that it answers.
struct Projection {
  const Deployment& deployment;
  Order order;
  Implementability answer;
};

/// This is not for the verdict `unimplementable`, which has a diagnostic instead.
std::string projection_text(const std::string& file, const Projection& projection);
/// Writes the keys that `gtc project` adds to `check_json`.
void write_projection_keys(llvm::json::OStream& json, const Projection& projection);

std::string contract_text(const Contract& contract);
std::string contract_json(const Contract& contract);

std::string outline_text(const std::string& file, const gt_frontend::Outline& outline);
std::string outline_json(const std::string& file, const gt_frontend::Outline& outline);

}  // namespace gtc::reports
