#include "backends/c/source.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

#include "backends/cpp/names.h"

namespace gtc::c {
namespace {

/// Renames those names of C++ that are keywords in C.
std::vector<std::string> free_in_c(const std::vector<std::string>& names) {
  return cpp::identifiers(names, {"restrict", "typeof", "typeof_unqual"});
}

}  // namespace

Source::Source(cpp::TablePlan& table, const std::string& name_space)
    : plan(table),
      protocol(table.dfa.protocol()),
      expressions(protocol.expressions),
      code(table.code ? &*table.code : nullptr),
      prefix(llvm::join(llvm::split(name_space, "::"), "_")),
      long_texts_(holes.stream("long_texts")) {
  holes.text("p", prefix);
  holes.text("d", detail());
  if (code == nullptr) return;
  for (const VariableId id : protocol.variables.ids()) members_.push_back(code->variable(id));
  for (const CollectionId id : expressions.collections())
    members_.push_back(code->collections().name(id));
  members_ = free_in_c(members_);
  // These get a prefix, since nobody but gtc reads them.
  parts_ = texts_of(expressions.parts(), [&](PartId id) { return "its_" + code->member(id); });
}

std::string Source::held_type(FieldType type) const {
  return type == FieldType::string ? prefix + "_string" : std::string(c_type(type));
}

std::string Source::read_held(FieldType type, const std::string& place) {
  return type == FieldType::string ? concat("gt_bytes(", place, ".data, ", place, ".size)") : place;
}

std::string Source::set_held(FieldType type, const std::string& place,
                             const std::string& value) const {
  if (type != FieldType::string) return concat(place, " = ", value, ";");
  return concat(place, ".size = gt_copy_text(", place, ".data, ", code->string_capacity(), ", ",
                value, ");");
}

std::string Source::save(FieldType type, const char* at, const std::string& value) const {
  if (type == FieldType::string)
    return concat("gt_save_text(", at, ", ", value, ", ", code->string_capacity(), ");");
  return concat("gt_save_word(", at,
                type == FieldType::floating ? ", gt_word_of(" : ", (uint64_t)(", value, "));");
}

std::string Source::load(FieldType type, const char* at, const char* is_valid) const {
  if (type == FieldType::string)
    return concat("gt_load_text(", at, ", ", code->string_capacity(), ", ", is_valid, ")");
  const std::string word = concat("gt_load_word(", at, ")");
  if (type == FieldType::floating) return concat("gt_double_of(", word, ")");
  return type == FieldType::boolean ? word + " != 0" : "(int64_t)" + word;
}

/// C99 need not take a string literal of more than 4,095 bytes, so a longer text is an array.
std::string Source::text_members(std::string_view bytes) {
  constexpr std::size_t longest_literal = 4095;
  if (bytes.size() <= longest_literal)
    return concat(cpp::string_literal(bytes), ", ", bytes.size());
  const std::string name = concat("text_", long_text_count_++);
  write_array(
      long_texts_, "unsigned char", name, llvm::arrayRefFromStringRef(bytes),
      [](std::uint8_t byte) { return unsigned{byte}; }, 20);
  return concat("(const char*)", detail(name), ", ", bytes.size());
}

std::string Source::literal(const Literal& value) {
  const auto* string = std::get_if<std::string>(&value);
  return string != nullptr ? text(*string) : cpp::value_expression(value);
}

void Source::write_numbers(llvm::raw_ostream& out, std::string_view name, std::size_t largest,
                           std::span<const std::uint32_t> numbers) const {
  write_array(out, unsigned_type(largest), name, numbers, std::identity(), 20, "0");
}

std::string_view c_type(FieldType type) {
  constexpr std::array types{"bool", "int64_t", "double", "gt_text"};
  return types.at(static_cast<std::size_t>(type));
}

std::string_view type_enumerator(FieldType type) {
  constexpr std::array enumerators{"GT_BOOLEAN", "GT_INTEGER", "GT_FLOATING", "GT_STRING"};
  return enumerators.at(static_cast<std::size_t>(type));
}

std::string as_value(FieldType type, const std::string& expression) {
  return concat(llvm::StringRef(type_enumerator(type)).lower(), "(", expression, ")");
}

std::string unsigned_type(std::size_t largest) {
  return concat("uint", 8 * cpp::bytes_for(largest), "_t");
}

}  // namespace gtc::c
