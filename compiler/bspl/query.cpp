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
  if (text.starts_with("--") || text.starts_with("//")) return through("\n", 2);
  if (text.starts_with("/*")) return through("*/", 2);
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
    tables_end_ = clause({"where", "group", "having", "window", "order", "limit"});
    refuse_nondeterminism();
    add_tables();
    read_columns();
    read_picks();
    read_matches();
    write_statements();
    return std::move(query_);
  }

 private:
  struct Token {
    /// The token in lower case, and without its quotes if it is a quoted name.
    std::string text;
    std::size_t begin;
    std::size_t end;
    /// The number of parentheses that enclose it.
    int depth;
    /// The parameter, if the token is a `this.x`.
    std::optional<ParameterId> argument = {};
    bool is_quoted = false;
  };

  [[noreturn]] void fail(std::size_t offset, std::string message, std::string help) const {
    throw Failure(query_error(attachment_, offset, std::move(message), std::move(help)));
  }

  /// Reads the `this.x` at `begin`, and replaces it by `?N` in Query::written. A hyphen may be part
  /// of the name or a minus sign, so this takes the longest name that is a parameter.
  Token read_argument(std::size_t begin, int depth) {
    constexpr std::size_t prefix = std::string_view("this.").size();
    const StringRef rest = StringRef(attachment_.text).substr(begin + prefix);
    const bool is_quoted = rest.starts_with("\"");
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
      if (text.substr(at).starts_with_insensitive("this.")) {
        at = tokens_.emplace_back(read_argument(at, depth)).end;
        continue;
      }
      const StringRef token = text.substr(at, token_size(text.substr(at)));
      const bool is_quoted = StringRef("\"`[").contains(token.front());
      if (StringRef("?:@$").contains(token.front()))
        fail(at, "a query has no variables", "write `this.x` for the message's own x");
      if (llvm::isSpace(token.front()) || token.starts_with("--") || token.starts_with("//") ||
          token.starts_with("/*")) {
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

  /// Returns the position of the first token from `from` on that is one of `words` and is at
  /// `depth`, or the number of tokens if there is none.
  std::size_t clause(Spellings words, std::size_t from = 0, int depth = 0) const {
    while (from < tokens_.size() && (tokens_[from].depth != depth || !is_one_of(from, words)))
      ++from;
    return std::min(from, tokens_.size());
  }

  /// Returns the SQL of the tokens [first, last).
  std::string text(std::size_t first, std::size_t last) const {
    if (first >= last) return "";
    return query_.written.substr(tokens_[first].begin,
                                 tokens_[last - 1].end - tokens_[first].begin);
  }

  /// If the tokens [first, last) are `this.x = e` or `e = this.x`, adds x to Query::assigned and e
  /// to the extra columns.
  void read_assignment(std::size_t first, std::size_t last) {
    if (last < first + 3) return;
    const std::optional<ParameterId> left = tokens_[first].argument;
    const std::optional<ParameterId> right = tokens_[last - 1].argument;
    if (left && is_one_of(first + 1, {"="})) {
      query_.assigned.push_back(*left);
      extra_columns_ += ", " + text(first + (is_one_of(first + 2, {"="}) ? 3 : 2), last);
    } else if (right && is_one_of(last - 2, {"="}) && !is_one_of(last - 3, {"<", ">", "!"})) {
      query_.assigned.push_back(*right);
      extra_columns_ += ", " + text(first, last - (is_one_of(last - 3, {"="}) ? 3 : 2));
    }
  }

  /// Looks for assignments in each column, and in each operand of a column that is a plain `and`.
  void read_columns() {
    for (std::size_t at = is_one_of(1, {"distinct", "all"}) ? 2 : 1; at < columns_end_;) {
      const std::size_t end = std::min(clause({","}, at), columns_end_);
      const bool is_conjunction = clause({"or", "between", "case"}, at) >= end;
      while (at < end) {
        const std::size_t last = is_conjunction ? std::min(clause({"and"}, at), end) : end;
        read_assignment(at, last);
        at = last + 1;
      }
      at = end + 1;
    }
  }

  /// Rejects functions that read the clock or give random numbers.
  void refuse_nondeterminism() const {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const bool is_call = is_one_of(at + 1, {"("});
      const bool is_clock =
          is_one_of(at, {"date", "datetime", "julianday", "strftime", "time", "unixepoch"}) &&
          is_call &&
          (is_one_of(at + 2, {")"}) ||
           clause({"'now'"}, at, tokens_[at].depth + 1) < clause({")"}, at, tokens_[at].depth));
      if (is_clock || is_one_of(at, {"current_date", "current_time", "current_timestamp"}) ||
          (is_call && llvm::is_contained(Spellings{"random", "randomblob"}, tokens_[at].text)))
        fail(tokens_[at].begin, "a query must give the same answer each time",
             "leave out chance and the time of day");
    }
  }

  /// Returns the calls of `max` and `min` that are aggregates, which are those with one argument.
  std::set<std::string> extremes() const {
    std::set<std::string> calls;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (!is_one_of(at, {"max", "min"}) || !is_one_of(at + 1, {"("})) continue;
      const std::size_t close = clause({")"}, at, tokens_[at].depth);
      if (close < tokens_.size() && clause({","}, at, tokens_[at].depth + 1) > close)
        calls.insert(text(at, close + 1));
    }
    return calls;
  }

  /// Whether the query reads one table, and uses nothing that might combine several rows, such as
  /// `sum`, a join or a subquery.
  bool only_picks() const {
    if (clause({",", "("}, columns_end_) < tables_end_) return false;
    for (std::size_t at = 1; at < tokens_.size(); ++at) {
      const bool is_call = is_one_of(at + 1, {"("});
      if (is_one_of(at, {"select", "join", "having", "over", "filter", "offset"}) ||
          (is_one_of(at, {"in"}) && !is_call))
        return false;
      if (is_call && (tokens_[at].is_quoted || is_word_byte(tokens_[at].text.front())) &&
          !is_one_of(at, {"abs",    "and",   "cast", "coalesce", "else", "ifnull", "iif", "in",
                          "length", "lower", "max",  "min",      "not",  "nullif", "or",  "round",
                          "substr", "then",  "trim", "upper",    "when", "where"}))
        return false;
    }
    return true;
  }

  /// Returns the column of the `order by`, if that is a single column directly before the `limit`
  /// at position `limit`. Otherwise the set is empty.
  std::set<std::string> sole_order(std::size_t limit) const {
    const std::size_t term = clause({"order"}) + 2;
    const bool is_alone = term + (is_one_of(term + 1, {"asc", "desc"}) ? 2 : 1) == limit;
    const auto has_it = [&](const Query::Table& table) {
      return llvm::any_of(table.columns, [&](StringRef each) {
        return each.equals_insensitive(tokens_[term].text);
      });
    };
    if (!is_alone || llvm::none_of(query_.tables, has_it)) return {};
    return {text(term, term + 1)};
  }

  /// Sets Query::deciding_rows and Query::has_extreme.
  void read_picks() {
    std::set<std::string> criteria = extremes();
    const std::size_t limit = clause({"limit"});
    const bool is_limited = limit < tokens_.size();
    const bool is_grouped =
        !criteria.empty() || is_one_of(1, {"distinct"}) || clause({"group"}) < tokens_.size();
    if (!only_picks() || (is_limited && (is_grouped || limit + 2 != tokens_.size()))) return;
    if (is_limited) criteria = sole_order(limit);
    query_.deciding_rows = std::max<std::size_t>(1, criteria.size());
    query_.has_extreme = criteria.size() == 1;
    if (query_.has_extreme) extra_columns_ += ", " + *criteria.begin();
  }

  /// Whether the tokens at `column` and `argument` are `x` and `this.x`, for a column x of the
  /// table.
  bool is_own_column(std::size_t column, std::size_t argument) const {
    const Query::Table& table = query_.tables.front();
    const auto found = llvm::find_if(table.columns, [&](StringRef each) {
      return each.equals_insensitive(tokens_[column].text);
    });
    return llvm::all_of(table.schemas, [&](const auto& schema) {
      const auto cell = schema.second.find(static_cast<std::size_t>(found - table.columns.begin()));
      return cell != schema.second.end() && cell->second == tokens_[argument].argument;
    });
  }

  /// Sets Query::matched from the operands of a `where` that is a plain `and`.
  void read_matches() {
    const std::size_t end = clause({"group", "having", "window", "order", "limit"}, tables_end_);
    if (query_.tables.size() != 1 || clause({",", "(", "join"}, columns_end_) < tables_end_ ||
        clause({"or", "between", "case"}, tables_end_) < end)
      return;
    for (std::size_t at = 1; at < tokens_.size(); ++at) {
      if (is_one_of(at, {"select"}) || (is_one_of(at, {"in"}) && !is_one_of(at + 1, {"("}))) return;
    }
    std::set<ParameterId> matched;
    for (std::size_t at = tables_end_ + 1, last = 0; at < end; at = last + 1) {
      last = std::min(clause({"and"}, at), end);
      if (last != at + 3 || !is_one_of(at + 1, {"="})) continue;
      if (is_own_column(at, at + 2)) matched.insert(*tokens_[at + 2].argument);
      if (is_own_column(at + 2, at)) matched.insert(*tokens_[at].argument);
    }
    query_.matched.assign(matched.begin(), matched.end());
  }

  /// Adds a table for each message in scope whose name occurs in the query.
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
    bool has_aggregate = !extremes().empty();
    for (std::size_t at = 1; at < columns_end_; ++at)
      has_aggregate |= is_one_of(at, {"avg", "count", "group_concat", "sum", "total"}) &&
                       is_one_of(at + 1, {"("});
    // The added `count(*)` makes SQLite give one row although no row meets `where 0`.
    if (has_aggregate && clause({"group"}) < tokens_.size() &&
        clause({"having", "window"}) == tokens_.size())
      query_.of_nothing = concat(head, ", count(*) ", text(columns_end_, tables_end_), " where 0");
  }

  const Protocol& protocol_;
  const Schema& schema_;
  const Attachment& attachment_;
  const Scope& scope_;
  Query query_;
  std::vector<Token> tokens_;
  /// The positions of the first token after the list of columns, and after the `from` clause.
  std::size_t columns_end_ = 0;
  std::size_t tables_end_ = 0;
  std::string extra_columns_;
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
