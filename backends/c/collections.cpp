// Fills in the type and the functions of each collection of a conversation.
#include "backends/c/expressions.h"
#include "compiler/model/actions/collection_plan.h"
#include "runtime/gt/fixed_rows.hpp"

namespace gtc::c {
namespace {

/// The code of one collection that differs from column to column. In it, `a` and `b` are cells.
class Columns {
 public:
  Columns(const Source& source, const Collection& collection) : source_(source) {
    for (std::size_t column = 0; column < collection.columns.size(); ++column) {
      const FieldType type = collection.columns[column];
      const std::string name = concat("column_", column);
      add(type, name);
      if (column < collection.key_columns) {
        add_key(type, "a." + name, "b." + name);
      } else if (column < collection.key_columns + collection.sparse_columns) {
        zeros_.push_back(type == FieldType::string ? concat("a.", name, ".size == 0")
                                                   : concat("a.", name, " == 0"));
      }
    }
  }

  void fill(cpp::Holes& holes) const {
    holes.text("stored_columns", stored_);
    holes.text("cell_columns", cells_);
    holes.text("read_columns", llvm::join(reads_, ", "));
    holes.text("write_columns", writes_);
    holes.text("save_columns", saves_);
    holes.text("load_columns", loads_);
    holes.text("is_too_long", lengths_.empty() ? "false" : llvm::join(lengths_, " || "));
    holes.text("is_blank", zeros_.empty() ? "false" : llvm::join(zeros_, " && "));
    holes.text("same_keys", llvm::join(equalities_, " && "));
    holes.text("hash", hash_);
    holes.text("compare_keys", comparisons_);
  }

 private:
  void add(FieldType type, const std::string& name) {
    const std::string value = "a." + name;
    stored_ += concat("  ", source_.held_type(type), " ", name, ";\n");
    cells_ += concat("  ", c_type(type), " ", name, ";\n");
    reads_.push_back(Source::read_held(type, "row->" + name));
    const std::string held = type == FieldType::floating ? value + " + 0.0" : value;  // never -0
    writes_ += concat("  ", source_.set_held(type, "row->" + name, held), "\n");
    saves_ += concat("    ", source_.save(type, "at", value), "\n");
    loads_ += concat("    ", value, " = ", source_.load(type, "at", "is_valid"), ";\n");
    if (type == FieldType::string)
      lengths_.push_back(concat(value, ".size > ", source_.code->string_capacity()));
  }

  void add_key(FieldType type, const std::string& a, const std::string& b) {
    const bool is_string = type == FieldType::string;
    equalities_.push_back(are_equal(type, a, b));
    const char* word = type == FieldType::floating ? "gt_key_word(" : "(uint64_t)(";
    hash_ = is_string ? concat("gt_hash_text(", hash_, ", ", a, ")")
                      : concat("gt_hash_word(", hash_, ", ", word, a, "))");
    comparisons_ += concat(
        "  if (!(", equalities_.back(), ")) return ",
        is_string ? concat("gt_compare_texts(", a, ", ", b, ") < 0") : concat(a, " < ", b), ";\n");
  }

  const Source& source_;
  std::string stored_;
  std::string cells_;
  std::string writes_;
  std::string saves_;
  std::string loads_;
  std::string comparisons_;
  std::string hash_ = "0";
  std::vector<std::string> reads_;
  std::vector<std::string> lengths_;
  std::vector<std::string> zeros_;
  std::vector<std::string> equalities_;
};

void fill_collection(Source& source, CollectionId id) {
  const Collection& collection = source.expressions[id];
  cpp::Holes& holes = source.holes;
  const std::string type = rows_type(source, id);
  const std::size_t capacity = source.code->capacity_of(id);
  const bool is_list = collection.kind == Collection::Kind::list;
  const auto draft = source.draft_adds.find(id);
  const bool has_draft = draft != source.draft_adds.end();
  Columns(source, collection).fill(holes);
  holes.text("r", type);
  holes.text("collection", "The ", cpp::shape_kind(collection.kind), " ", source.member(id));
  holes.text("link", link_type(source, id));
  holes.text("capacity", capacity);
  holes.text("room", has_draft ? std::max(capacity, draft->second) : capacity);
  holes.text("bucket_count",
             is_list ? 1 : gt::detail::fixed_bucket_count(static_cast<std::uint32_t>(capacity)));
  holes.text("is_list", truth(is_list));
  holes.text("is_set", truth(collection.kind == Collection::Kind::set));
  holes.text("is_ordered", truth(collection.is_ordered));
  const std::string due = concat(".column_", collection.key_columns);
  holes.text("precedes", collection.is_ordered ? concat("a", due, " != b", due, " ? a", due, " < b",
                                                        due, " : ", type, "_has_lower_key(a, b)")
                                               : "false");
  holes.nested("draft", has_draft ? cpp::template_text("draft.h.in") : "");
}

}  // namespace

void fill_collections(Source& source) {
  llvm::raw_ostream& types = source.holes.stream("collection_types");
  llvm::raw_ostream& functions = source.holes.stream("collections");
  if (source.code == nullptr) return;
  source.code->collections().check_size(CollectionPlan(source.protocol));
  types << "/// A string in a monitor. It need not end in a zero.\ntypedef struct " << source.prefix
        << "_string {\n  size_t size;\n  char data[" << source.code->string_capacity() << "];\n} "
        << source.prefix << "_string;\n\n";
  for (const CollectionId id : source.expressions.collections()) {
    if (source.expressions[id].part) continue;
    fill_collection(source, id);
    types << source.holes.fill("rows_type.h.in");
    functions << source.holes.fill("rows.h.in");
  }
}

}  // namespace gtc::c
