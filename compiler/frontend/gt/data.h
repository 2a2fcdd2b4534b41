// Reads the declarations about data: `var`, `assume` and `invariant`, and the `-D` options that
// give inputs their values.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "compiler/frontend/gt/formulas.h"

namespace gtc::gt_frontend {

/// Collects those declarations in the first pass, and reads their expressions once every variable
/// is declared.
class DataReader {
 public:
  DataReader(const Sources& sources, Diagnostics& diagnostics, Context& context,
             Variables& variables, FormulaReader& formulas, Protocol& protocol)
      : sources_(sources),
        diagnostics_(diagnostics),
        context_(context),
        variables_(variables),
        formulas_(formulas),
        protocol_(protocol) {}

  /// Keeps the `NAME=VALUE` at `setting` if `declarations` has a variable of that name, and returns
  /// whether it does.
  bool take_setting(Span setting, const std::vector<tree::Declaration>& declarations);
  /// Declares a variable, and returns false if its name is unknown. The trees must outlive this
  /// object.
  bool declare(const tree::Variable& variable, const std::string& description);
  void declare(const tree::Claim& claim) { claims_.emplace_back(&claim, context_.frame()); }

  /// Reads the initial values, the settings and the claims. Call it after all the declarations.
  void read();

 private:
  struct PendingVariable {
    VariableId id;
    const tree::Variable* variable;
    const Frame* frame;
  };

  void check_initial(const Variable& variable, Span value);
  void read_input(Span setting, Assignments& given);

  const Sources& sources_;
  Diagnostics& diagnostics_;
  Context& context_;
  Variables& variables_;
  FormulaReader& formulas_;
  Protocol& protocol_;
  std::vector<PendingVariable> pending_variables_;
  std::vector<std::pair<const tree::Claim*, const Frame*>> claims_;
  std::vector<Span> input_settings_;
};

}  // namespace gtc::gt_frontend
