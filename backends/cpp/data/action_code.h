// Writes a protocol's actions as C++ functions. Only the effects on collections differ between the
// engines: a table monitor makes them to drafts (see Note [Drafts]), and a lazy one records them
// for its engine (see Note [Changes]).
#pragma once

#include <string>

#include "backends/cpp/data/expression_code.h"

namespace gtc::cpp {

/// Defines the function `name`, which takes the `Values` and the `Observed`, and gives an
/// ActionResult. If `code.has_drafts()`, it only reads the values, and has its effects on a third
/// parameter, which points to the same values or is null.
std::string action_function(const DataCode& code, ExpressionCode writer, ActionId action,
                            const std::string& name);

/// Defines the function that `DataCode::function_for` describes.
std::string formula_function(const DataCode& code, ExpressionCode writer, ExprId formula,
                             const std::string& name);

/// Defines the tables that such functions read.
std::string lookup_tables(const LookupTables& tables);

}  // namespace gtc::cpp
