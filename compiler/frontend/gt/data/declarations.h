// Reads the declarations about data: `var`, `assume` and `invariant`, and the `-D` options that
// give inputs their values.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "compiler/frontend/gt/data/formulas.h"

namespace gtc::gt_frontend {

/// Collects those declarations in the first pass, and reads their expressions once every variable
/// is declared.
class DataReader : Reader {
 public:
  DataReader(const Reader& base, FormulaReader& formulas) : Reader(base), formulas_(formulas) {}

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

  bool check_no_collection(ExprId value, std::string_view reader, Span span);
  void check_initial(const Variable& variable, Span value);
  void read_input(Span setting, Assignments& given);

  FormulaReader& formulas_;
  std::vector<PendingVariable> pending_variables_;
  std::vector<std::pair<const tree::Claim*, const Frame*>> claims_;
  std::vector<Span> input_settings_;
};

}  // namespace gtc::gt_frontend
