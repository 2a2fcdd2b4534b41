// Writes text, numbers and arrays of numbers as C++ source.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "compiler/model/protocol.h"
#include "runtime/gt/classify.hpp"

namespace gtc::cpp {

/// A string literal for `text`, in plain ASCII and free of trigraphs.
std::string string_literal(std::string_view text);

/// A braced initializer for a gt::detail::Text or a std::string_view, which keeps any zero byte.
std::string sized_literal(std::string_view text);

std::string integer_literal(std::int64_t number);
std::string floating_literal(double number);

/// An expression that converts to a gt::Value.
std::string value_expression(const Literal& literal);

/// A braced initializer for a shortcut, in C++ or in C.
std::string shortcut_text(const gt::detail::Shortcut& each);

/// `text` made safe to follow `//`. It cannot end the line, or join the next one to it.
std::string comment(std::string_view text);

/// `text` as a comment, with `margin` (such as `///`) before each line. Empty if `text` is.
std::string comment_lines(std::string_view margin, const std::string& text);

/// The bytes in the narrowest unsigned type that holds `largest`: 1, 2 or 4.
std::size_t bytes_for(std::size_t largest);

/// The element type of an array from `write_array`.
std::string_view element_type(std::size_t largest);

/// Defines an array of numbers up to `largest`. It is written as a string literal, which g++
/// reads 15 times as fast as a list. But if `row` is given and the array is small, it is a list
/// with that many numbers on a line, for people to read.
void write_array(llvm::raw_ostream& out, std::string_view name, std::size_t largest,
                 std::span<const std::uint32_t> numbers, std::size_t row = 0);

}  // namespace gtc::cpp
