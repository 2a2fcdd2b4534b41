#include "compiler/bspl/query.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

using llvm::StringRef;
using Spellings = std::initializer_list<StringRef>;

bool is_word_byte(char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); }

/// The length of the word, string, comment or sign at the start of `text`.
std::size_t token_size(StringRef text) {
  const auto through = [&](StringRef close, std::size_t from) {
    return std::min(text.find(close, from), text.size() - close.size()) + close.size();
  };
  if (text.startswith("--") || text.startswith("//")) return through("\n", 2);
  if (text.startswith("/*")) return through("*/", 2);
  if (StringRef("'\"`").contains(text.front())) return through(text.take_front(), 1);
  if (text.front() == '[') return through("]", 1);
  return std::max<std::size_t>(1, text.take_while(is_word_byte).size());
}

class QueryReader {
 public:
  QueryReader(const Protocol& protocol, const Schema& schema)
      : protocol_(protocol),
        schema_(schema),
        attachment_(schema.query.value()),
        scope_(protocol.scopes[attachment_.scope]),
        query_{attachment_.text} {}

  Query run() && {
    read_tokens();
    if (tokens_.empty() || !is_one_of(0, {"select"}))
      fail(tokens_.empty() ? 0 : tokens_.front().begin, "a query starts with `select`",
           "it may only read");
    if (const std::size_t at = clause({"union", "intersect", "except"}); at < tokens_.size())
      fail(tokens_[at].begin, "a query is one `select`", "put the others into a subquery");
    columns_end_ = clause({"from", "where", "group", "having", "window", "order", "limit"});
    read_columns();
    read_functions();
    add_tables();
    write_statements();
    return std::move(query_);
  }

 private:
  struct Token {
    /// In lower case, and a name without its quotes.
    std::string text;
    std::size_t begin;
    std::size_t end;
    /// The brackets around it.
    int depth;
    std::optional<ParameterId> argument = {};
    bool is_quoted = false;
  };

  [[noreturn]] void fail(std::size_t offset, std::string message, std::string help) const {
    throw Failure(query_error(attachment_, offset, std::move(message), std::move(help)));
  }

  /// A name may have hyphens, so this takes the longest that fits.
  Token read_argument(std::size_t begin, int depth) {
    constexpr std::size_t prefix = std::string_view("this.").size();
    const StringRef rest = StringRef(attachment_.text).substr(begin + prefix);
    const bool is_quoted = rest.startswith("\"");
    StringRef name = is_quoted
                         ? rest.take_front(token_size(rest)).trim('"')
                         : rest.take_while([](char c) { return is_word_byte(c) || c == '-'; });
    while (!is_quoted && name.contains('-') && !scope_.parameters.contains(name.str()))
      name = name.rsplit('-').first;
    const auto found = scope_.parameters.find(name.str());
    if (found == scope_.parameters.end() || !schema_.carries(found->second)) {
      std::vector<std::string> names;
      for (const auto& [own, id] : scope_.parameters) {
        if (schema_.carries(id)) names.push_back(own);
      }
      fail(begin + prefix, concat(schema_.name, " has no parameter ", ticked(name)),
           suggest(name, names, "`this` has " + abridged(names, 20)));
    }
    std::vector<ParameterId>& arguments = query_.arguments;
    if (!llvm::is_contained(arguments, found->second)) arguments.push_back(found->second);
    std::string mark = concat("?", 1 + (llvm::find(arguments, found->second) - arguments.begin()));
    mark.resize(prefix + name.size() + (is_quoted && rest.count('"') > 1 ? 2 : 0), ' ');
    query_.written.replace(begin, mark.size(), mark);
    return {"?", begin, begin + mark.size(), depth, found->second};
  }

  void read_tokens() {
    const StringRef text = attachment_.text;
    int depth = 0;
    for (std::size_t at = 0; at < text.size();) {
      if (text.substr(at).startswith_insensitive("this.")) {
        at = tokens_.emplace_back(read_argument(at, depth)).end;
        continue;
      }
      const StringRef token = text.substr(at, token_size(text.substr(at)));
      const bool is_quoted = StringRef("\"`[").contains(token.front());
      if (StringRef("?:@$").contains(token.front()))
        fail(at, "a query has no variables", "write `this.x` for the message's own x");
      if (llvm::isSpace(token.front()) || token.startswith("--") || token.startswith("//") ||
          token.startswith("/*")) {
        query_.written.replace(at, token.size(), token.size(), ' ');
      } else {
        depth -= token == ")" ? 1 : 0;
        tokens_.push_back({(is_quoted ? token.trim("\"`[]") : token).lower(), at, at + token.size(),
                           depth, std::nullopt, is_quoted});
        depth += token == "(" ? 1 : 0;
      }
      at += token.size();
    }
  }

  bool is_one_of(std::size_t at, Spellings words) const {
    return at < tokens_.size() && !tokens_[at].is_quoted &&
           llvm::is_contained(words, tokens_[at].text);
  }

  /// The first of these at `depth`, or the end.
  std::size_t clause(Spellings words, std::size_t from = 0, int depth = 0) const {
    while (from < tokens_.size() && (tokens_[from].depth != depth || !is_one_of(from, words)))
      ++from;
    return std::min(from, tokens_.size());
  }

  /// The tokens [first, last).
  std::string text(std::size_t first, std::size_t last) const {
    if (first >= last) return "";
    return query_.written.substr(tokens_[first].begin,
                                 tokens_[last - 1].end - tokens_[first].begin);
  }

  void read_columns() {
    for (std::size_t at = is_one_of(1, {"distinct", "all"}) ? 2 : 1; at < columns_end_;) {
      const std::size_t end = std::min(clause({","}, at), columns_end_);
      const std::optional<ParameterId> own = tokens_[at].argument;
      if (own && is_one_of(at + 1, {"="})) {
        query_.assigned.push_back(*own);
        extra_columns_ += ", " + text(at + (is_one_of(at + 2, {"="}) ? 3 : 2), end);
      }
      at = end + 1;
    }
  }

  /// What is not known to pick among the rows of one table may add them up.
  void read_functions() {
    std::set<std::string> extremes;
    const std::size_t from_end =
        clause({"where", "group", "having", "order", "limit"}, columns_end_);
    bool picks = clause({",", "("}, columns_end_) >= from_end;
    for (std::size_t at = 1; at < tokens_.size(); ++at) {
      picks &= !is_one_of(at, {"select", "join", "having", "over", "filter", "limit"});
      if (!is_one_of(at + 1, {"("})) {
        picks &= !is_one_of(at, {"in"});
        continue;
      }
      if (llvm::is_contained(Spellings{"random", "randomblob"}, tokens_[at].text))
        fail(tokens_[at].begin, "a query must give the same answer each time", "leave chance out");
      has_default_ |=
          at < columns_end_ && is_one_of(at, {"avg", "coalesce", "count", "group_concat", "ifnull",
                                              "max", "min", "sum", "total"});
      if (is_one_of(at, {"max", "min"})) {
        const std::size_t close = clause({")"}, at, tokens_[at].depth);
        if (close < tokens_.size() && clause({","}, at, tokens_[at].depth + 1) > close)
          extremes.insert(text(at, close + 1));
      } else if (llvm::isAlpha(tokens_[at].text.empty() ? 'a' : tokens_[at].text.front())) {
        picks &=
            is_one_of(at, {"abs",    "and",    "cast",  "coalesce", "else",   "ifnull", "iif",
                           "in",     "length", "lower", "not",      "nullif", "or",     "round",
                           "substr", "then",   "trim",  "upper",    "when",   "where"});
      }
    }
    if (!picks) return;
    query_.deciding_rows = std::max<std::size_t>(1, extremes.size());
    query_.has_extreme = extremes.size() == 1;
    if (query_.has_extreme) extra_columns_ += ", " + *extremes.begin();
  }

  void add_tables() {
    std::set<std::string> words;
    for (const Token& token : tokens_) words.insert(token.text);
    std::map<ParameterId, std::string> names;
    for (const auto& [name, id] : scope_.parameters) names.try_emplace(id, name);
    for (SchemaId id = scope_.begin; id != scope_.end; id = id_at<SchemaId>(index(id) + 1)) {
      const Schema& schema = protocol_.schemas[id];
      if (!words.contains(StringRef(schema.name).lower())) continue;
      auto table = std::ranges::find(query_.tables, schema.name, &Query::Table::name);
      if (table == query_.tables.end()) table = query_.tables.insert(table, {schema.name});
      std::map<std::size_t, ParameterId>& cells = table->schemas[id];
      for (const Use& use : schema.uses) {
        const Parameter& parameter = protocol_.parameters[use.parameter];
        const std::string& name = names.try_emplace(use.parameter, parameter.field).first->second;
        const auto column =
            static_cast<std::size_t>(llvm::find(table->columns, name) - table->columns.begin());
        if (column == table->columns.size() && parameter.is_key) table->keys.push_back(name);
        if (column == table->columns.size()) table->columns.push_back(name);
        if (use.is_carried()) cells[column] = use.parameter;
      }
    }
  }

  void write_statements() {
    const std::string head = text(0, columns_end_) + extra_columns_;
    query_.extended = concat(head, " ", text(columns_end_, tokens_.size()));
    if (!has_default_) return;
    // An aggregate makes SQLite give a row even so.
    const std::size_t end = clause({"where", "group", "having", "order", "limit"}, columns_end_);
    query_.of_nothing = concat(head, ", count(*) ", text(columns_end_, end), " where 0");
  }

  const Protocol& protocol_;
  const Schema& schema_;
  const Attachment& attachment_;
  const Scope& scope_;
  Query query_;
  std::vector<Token> tokens_;
  std::size_t columns_end_ = 0;
  std::string extra_columns_;
  bool has_default_ = false;
};

}  // namespace

Query read_query(const Protocol& protocol, const Schema& schema) {
  return QueryReader(protocol, schema).run();
}

Diagnostic query_error(const Attachment& attachment, std::size_t offset, std::string message,
                       std::string help) {
  const StringRef rest = StringRef(attachment.text).substr(offset).ltrim();
  Span span = attachment.span;
  span.begin = span.end - static_cast<std::uint32_t>(rest.size());
  span.end = span.begin + static_cast<std::uint32_t>(rest.empty() ? 1 : token_size(rest));
  return {.code = Code::invalid,
          .message = std::move(message),
          .marks = {{span}},
          .help = std::move(help)};
}

}  // namespace gtc::bspl
