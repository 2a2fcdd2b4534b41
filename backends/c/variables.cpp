// Fills in the members of a monitor, their first values, and their part of a saved state.
#include "backends/c/expressions.h"
#include "compiler/model/structure.h"
#include "runtime/gt/table_collections.hpp"

namespace gtc::c {
namespace {

/// Defines the struct `PREFIX_name`, unless it would be empty, which C does not allow.
std::string struct_of(const Source& source, const char* name, const char* comment,
                      const std::string& members) {
  if (members.empty()) return "";
  return concat("/// ", comment, "\ntypedef struct ", source.prefix, "_", name, " {\n", members,
                "} ", source.prefix, "_", name, ";\n\n");
}

/// Returns the monitor's members that hold them.
std::string fill_types(Source& source) {
  std::string inputs;
  std::string shown;
  std::string hidden;
  for (const VariableId id : source.protocol.variables.ids()) {
    const Variable& variable = source.protocol.variables[id];
    const std::string comment = cpp::comment_lines("  ///", variable.description);
    const std::string rest = concat(" ", source.member(id), ";\n");
    (variable.is_local ? hidden : shown) +=
        concat(comment, "  ", source.held_type(variable.type), rest);
    if (!variable.initial) inputs += concat(comment, "  ", c_type(variable.type), rest);
  }
  for (const CollectionId id : source.expressions.collections()) {
    const Collection& collection = source.expressions[id];
    if (collection.part) continue;
    (collection.is_declared() ? shown : hidden) +=
        concat(cpp::comment_lines("  ///", collection.description), "  ", rows_type(source, id),
               " ", source.member(id), ";\n");
  }
  if (!hidden.empty()) shown += "  // The rest is not for callers.\n" + hidden;
  source.holes.text(
      "data_types",
      struct_of(source, "inputs", "What a conversation is told when it starts.", inputs),
      struct_of(source, "vars", "The variables of a conversation, which callers may read.", shown));
  return shown.empty() ? "" : concat("  ", source.prefix, "_vars vars;\n");
}

std::string first_values(Source& source) {
  ExpressionWriter writer(source);
  std::string inputs;
  std::string others;
  for (const VariableId id : source.protocol.variables.ids()) {
    const Variable& variable = source.protocol.variables[id];
    if (variable.is_local) continue;
    std::string value =
        variable.initial ? writer.expression(*variable.initial) : "inputs->" + source.member(id);
    if (!variable.initial && variable.type == FieldType::floating)
      value = concat("gt_finite(&overflowed, ", value, ")");
    std::string& text = variable.initial ? others : inputs;
    text += writer.take_definitions();
    if (variable.type == FieldType::string)
      text += concat("  if (", value, ".size > ", source.code->string_capacity(),
                     ") overflowed = true;\n");
    text +=
        concat("  ", source.set_held(variable.type, "m->vars." + source.member(id), value), "\n");
  }
  return concat("  const ", source.detail("observed"),
                " none = {0}, *event = &none;\n  (void)event;\n", "  bool overflowed = false;\n",
                inputs, others, "  m->fits = !overflowed;\n");
}

void fill_init(Source& source) {
  const bool has_inputs = source.code != nullptr && source.code->has_inputs();
  const std::string& p = source.prefix;
  std::string body = source.code != nullptr ? first_values(source) : "";
  if (is_timed(source.protocol)) body += first_times(source);
  if (has_inputs) {
    body += concat("  return m->fits && ", source.detail("act"), "(", source.code->assumed(),
                   ", m, event, NULL) == GT_DONE;\n");
  }
  source.holes.text("first_values", body);
  source.holes.text("init", has_inputs ? "bool " : "void ", p, "_init(", p, "_monitor* m",
                    has_inputs ? concat(", const ", p, "_inputs* inputs)") : ")");
  source.holes.text("init_comment", "/// Starts a conversation.",
                    has_inputs ? " Returns whether the inputs fit, and meet the assumptions." : "");
}

void fill_saved(Source& source) {
  std::string saves;
  std::string loads;
  const auto add = [&](FieldType type, const std::string& member) {
    saves += concat("  ", source.save(type, "&at", Source::read_held(type, "m->" + member)), "\n");
    loads += concat(
        "  ", source.set_held(type, "read." + member, source.load(type, "&at", "&is_valid")), "\n");
  };
  const bool is_sealed = source.expressions.collection_count() > 0;
  if (is_sealed) {
    saves += "  uint8_t* checksum = at;\n  at += 8;\n";
    loads += "  if (gt_load_word(&at) != gt_checksum(saved, size)) return false;\n";
  }
  if (source.code != nullptr && source.code->saves_values()) {
    add(FieldType::boolean, "fits");
  } else if (source.code != nullptr) {
    loads += "  read.fits = true;\n";
  }
  for (const VariableId id : source.protocol.variables.ids())
    add(source.protocol.variables[id].type, "vars." + source.member(id));
  for (const CollectionId id : source.expressions.collections()) {
    if (source.expressions[id].part) continue;
    const std::string type = rows_type(source, id);
    saves += concat("  ", type, "_save(&m->vars.", source.member(id), ", &at);\n");
    loads += concat("  ", type, "_load(&read.vars.", source.member(id), ", &at, &is_valid);\n");
  }
  if (is_timed(source.protocol)) add(FieldType::integer, "now");
  for (std::size_t slot = 0; slot < cpp::timer_slots(source.protocol); ++slot)
    add(FieldType::integer, concat("dues[", slot, "]"));
  if (is_sealed)
    saves +=
        concat("  gt_save_word(&checksum, gt_checksum(saved, ", source.prefix, "_saved_size));\n");
  source.holes.text("format",
                    is_sealed ? gt::detail::collections_format : gt::detail::saved_format);
  source.holes.text("saves", saves);
  source.holes.text("loads", loads);
}

}  // namespace

void fill_variables(Source& source) {
  const bool has_code = source.code != nullptr;
  source.holes.text("data_types");
  std::string members;
  if (has_code)
    members =
        "  /// False if a first value did not fit. Every event is then refused.\n  bool fits;\n" +
        fill_types(source);
  if (is_timed(source.protocol)) {
    members += concat("  int64_t now;\n  int64_t dues[",
                      std::max<std::size_t>(1, cpp::timer_slots(source.protocol)), "];\n");
  }
  source.holes.text("members", members);
  source.holes.text("fits", has_code && source.code->can_start_badly() ? "m->fits" : "true");
  fill_init(source);
  fill_saved(source);
}

}  // namespace gtc::c
