// Translates the expressions of Scribble's refinements, and checks their types.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string_view>

#include "compiler/frontend/scribble/parse.h"
#include "compiler/model/expressions.h"

namespace gtc::scribble {

/// Gives the value of a name that an expression reads at a place, or throws Failure.
using Lookup = llvm::function_ref<ExprId(std::string_view name, Span place)>;

/// Reads an expression in nuScr's spelling, as it stands in braces or square brackets. Throws
/// Failure if it does not have the type `wanted`, or says what the model cannot.
ExprId read_expression(const Syntax& syntax, Tree::ExpressionContext* node, FieldType wanted,
                       Expressions& expressions, Lookup lookup);

/// Parses and reads the condition of an `@"..."`. `quoted` includes the quotes. Throws Failure.
ExprId read_annotation(const Sources& sources, Span quoted, Expressions& expressions,
                       Lookup lookup);

}  // namespace gtc::scribble
