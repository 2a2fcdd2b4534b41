#include "monitor/simulate/given_values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <optional>
#include <vector>

#include "compiler/data/elements.h"
#include "compiler/model/items.h"
#include "compiler/model/notation.h"
#include "compiler/support/diagnostic.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"
#include "monitor/engine/classifier.h"

namespace gtc::monitor {
namespace {

class GivenValueReader {
 public:
  GivenValueReader(const Protocol& protocol, llvm::ArrayRef<MessageId> messages,
                   const std::set<ExprId>& read)
      : protocol_(protocol), messages_(messages), read_(read) {}

  /// Returns false if no part has that name and takes that value.
  bool add(llvm::StringRef name, llvm::StringRef written, bool is_quoted) {
    const std::string field = field_of(name);
    const bool is_absent = written.empty() && !is_quoted && has(EventPart::Kind::has_field, field);
    const bool is_untyped = has(EventPart::Kind::has_integer, field);
    std::int64_t number = 0;
    const bool is_integer = !is_quoted && !written.getAsInteger(10, number);
    bool is_taken = is_absent;
    for (const ExprId leaf : read_) {
      const EventPart& part = part_of(leaf);
      if (part.name != field || part.kind == EventPart::Kind::symbol) continue;
      std::optional<Literal> value;
      if (part.kind == EventPart::Kind::has_field) {
        value = !is_absent;
      } else if (part.kind == EventPart::Kind::has_integer) {
        value = is_integer;
      } else if (is_absent || (is_untyped && is_integer != (part.type == FieldType::integer))) {
        value = zero_of(part.type);
      } else {
        value = is_packed(part) ? items(leaf, written) : scalar(part.type, written);
      }
      if (!value) continue;
      equations_.push_back(expressions_.make(Op::equal, {leaf, expressions_.literal(*value)}));
      is_taken |= part.kind != EventPart::Kind::has_field || is_only_tested(field);
    }
    return is_taken;
  }

  ExprId condition() const { return expressions_.all(equations_); }

  /// "amount (an int)" for each part that can be given.
  std::vector<std::string> known() const {
    std::vector<std::string> texts;
    for (const ExprId leaf : read_) {
      const EventPart& part = part_of(leaf);
      std::string type = is_packed(part) ? "an array" : with_article(part.type);
      if (has(EventPart::Kind::has_integer, part.name)) type = "an int or a string";
      if (part.kind == EventPart::Kind::has_field) type = "or nothing";
      const std::string text = concat(part.name, " (", type, ")");
      if (part.kind != EventPart::Kind::symbol && !llvm::is_contained(texts, text) &&
          (part.kind != EventPart::Kind::has_field || is_only_tested(part.name)))
        texts.push_back(text);
    }
    return texts;
  }

 private:
  const EventPart& part_of(ExprId leaf) const {
    return expressions_[id_at<PartId>(expressions_[leaf].number)];
  }

  bool has(EventPart::Kind kind, std::string_view field) const {
    return llvm::any_of(read_, [&](ExprId leaf) {
      return part_of(leaf).kind == kind && part_of(leaf).name == field;
    });
  }

  /// Whether conditions ask only if the field is there.
  bool is_only_tested(std::string_view field) const {
    return !has(EventPart::Kind::field, field) && !has(EventPart::Kind::items, field);
  }

  /// The name of a key stands for the place that has its value, unless it is a field's too.
  std::string field_of(llvm::StringRef name) const {
    for (const MessageId message : messages_) {
      for (const Mention& mention : protocol_.messages[message].mentions) {
        if (protocol_.keys[mention.key].name == name && is_only_tested(name)) return mention.field;
      }
    }
    return name.str();
  }

  static std::optional<Literal> scalar(FieldType type, llvm::StringRef written) {
    const std::optional<gt::Value> value = value_of({Cell::Kind::text, written}, ',', type);
    return value ? std::optional(to_literal(*value, type)) : std::nullopt;
  }

  std::optional<Literal> items(ExprId leaf, llvm::StringRef written) const {
    const FieldType type = item_type(expressions_, id_at<PartId>(expressions_[leaf].number));
    llvm::SmallVector<llvm::StringRef> texts;
    written.ltrim("[{").rtrim("]}").split(texts, ',', -1, /*KeepEmpty=*/false);
    Literals found;
    for (const llvm::StringRef text : texts) {
      const std::optional<Literal> item = scalar(type, text.trim());
      if (!item) return std::nullopt;
      found.push_back(*item);
    }
    return pack_items(part_of(leaf).kind == EventPart::Kind::receivers ? sorted_set(found) : found);
  }

  const Protocol& protocol_;
  Expressions& expressions_ = protocol_.expressions;
  llvm::ArrayRef<MessageId> messages_;
  const std::set<ExprId>& read_;
  llvm::SmallVector<ExprId> equations_;
};

/// Takes a word from `text`, with quotes and backslashes as in a shell. Returns it without those,
/// and whether its value, which follows the `=`, was in quotes.
std::pair<std::string, bool> take_shell_word(llvm::StringRef& text) {
  std::string word;
  bool is_quoted = false;
  for (char quote = 0; !text.empty() && (quote != 0 || !llvm::isSpace(text.front()));
       text = text.drop_front()) {
    if (text.front() == quote) {
      quote = 0;
    } else if (quote == 0 && (text.front() == '"' || text.front() == '\'')) {
      quote = text.front();
      is_quoted = word.ends_with('=');
    } else {
      if (text.front() == '\\' && text.size() > 1) text = text.drop_front();
      word += text.front();
    }
  }
  return {word, is_quoted};
}

}  // namespace

ExprId read_given_values(const Protocol& protocol, llvm::ArrayRef<MessageId> messages,
                         const std::set<ExprId>& read, const std::string& name,
                         llvm::StringRef text) {
  GivenValueReader reader(protocol, messages, read);
  for (text = text.ltrim(); !text.empty(); text = text.ltrim()) {
    const auto [plain, is_quoted] = take_shell_word(text);
    const llvm::StringRef word = plain;
    const auto [field, written] = word.split('=');
    if (word.contains('=') && is_utf8(word) && reader.add(field, written, is_quoted)) continue;
    const std::vector<std::string> known = reader.known();
    throw Failure(Code::usage,
                  concat(ticked(word), " is no FIELD=VALUE of ", name, ", whose conditions read ",
                         known.empty() ? "none" : listed(known, "and")));
  }
  return reader.condition();
}

}  // namespace gtc::monitor
