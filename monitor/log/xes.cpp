#include "monitor/log/xes.h"

#include <expat.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <charconv>
#include <cmath>
#include <exception>
#include <memory>
#include <new>

#include "compiler/support/text.h"
#include "monitor/checkpoint/coding.h"

namespace gtc::monitor {
namespace {

// Expat 2.9 deprecates these for functions that earlier versions lack.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
XML_Index byte_index(XML_Parser parser) { return XML_GetCurrentByteIndex(parser); }
int byte_count(XML_Parser parser) { return XML_GetCurrentByteCount(parser); }
#pragma GCC diagnostic pop

/// Expat remembers each name of an element or an attribute for good, so their size needs a limit.
constexpr std::size_t most_name_bytes = std::size_t{64} << 10U;
constexpr std::size_t most_offered_keys = 1000;

/// An attribute of a trace or an event, kept because it fills a slot.
struct XesValue {
  const Source* source;
  Cell::Kind kind;
  std::string text = {};
};

std::string_view xml_attribute(const XML_Char** attributes, std::string_view name) {
  for (; *attributes != nullptr; attributes += 2) {
    if (*attributes == name) return attributes[1];
  }
  return {};
}

/// An `int` or a `float`. Some tools write a missing value as NaN.
XesValue xes_number(const Source& source, llvm::StringRef written) {
  llvm::StringRef text = written.trim();
  text.consume_front("+");
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (text.empty() || std::isnan(number)) return {&source, Cell::Kind::absent};
  if (error != std::errc() || end != text.end() || std::isinf(number)) {
    return {&source, Cell::Kind::unreadable,
            concat(ticked(source.name), " is ", ticked(written), ", which is no finite number")};
  }
  text.consume_back(".0");  // so that 7.0 names the same conversation as 7
  return {&source, Cell::Kind::number, text.str()};
}

XesValue xes_value(const Source& source, std::string_view type, llvm::StringRef text) {
  if (type == "int" || type == "float") return xes_number(source, text);
  if (type == "list") return {&source, Cell::Kind::list};
  if (type == "container") return {&source, Cell::Kind::object};
  if (type != "boolean") return {&source, Cell::Kind::string, text.str()};
  if (text == "1" || text.equals_insensitive("true")) return {&source, Cell::Kind::boolean, "true"};
  if (text == "0" || text.equals_insensitive("false"))
    return {&source, Cell::Kind::boolean, "false"};
  return {&source, Cell::Kind::unreadable,
          concat(ticked(source.name), " is ", ticked(text), ", which is neither true nor false")};
}

/// Expat calls this for each tag. The input's window always starts at or before the open event, so
/// that the event's text is at hand when it ends.
class XesReader {
 public:
  explicit XesReader(Log& log)
      : log_(log),
        input_(log.input()),
        parser_(XML_ParserCreate(input_.encoding().empty() ? nullptr : "UTF-8"), XML_ParserFree) {
    if (!parser_) throw std::bad_alloc();
    const auto add = [&](std::string_view name, const Source& source) {
      const bool is_of_trace = name.starts_with("case:");
      event_sources_[name].push_back(&source);
      if (is_of_trace) trace_sources_[name.substr(5)].push_back(&source);
    };
    for (const Source& source : log.mapping().sources()) {
      add(source.xes_name().empty() ? source.name : source.xes_name(), source);
      if (source.name == "conversation" && !source.xes_name().empty()) conversation_ = &source;
    }
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const XML_Char* name, const XML_Char** attributes) {
          guarded(self, [&](XesReader& reader) { reader.open(name, attributes); });
        },
        [](void* self, const XML_Char* /*name*/) {
          guarded(self, [](XesReader& reader) { reader.close(); });
        });
    // An entity can expand a few bytes to gigabytes, and one that is not declared here is dropped.
    XML_SetStartDoctypeDeclHandler(
        parser_.get(), [](void* self, const XML_Char*, const XML_Char*, const XML_Char*, int) {
          guarded(self, [](XesReader& reader) { reader.stop("XES has no DOCTYPE"); });
        });
  }

  void read() {
    std::uint64_t parsed = start_;
    for (bool is_last = false;; is_last = !read_more(parsed)) {
      const std::string_view text = input_.window().substr(parsed - input_.position().offset);
      parsed += text.size();
      if (is_last) log_.note_cut();
      const XML_Status status =
          XML_Parse(parser_.get(), text.data(), static_cast<int>(text.size()), is_last ? 1 : 0);
      if (failure_) std::rethrow_exception(failure_);
      if (status == XML_STATUS_ERROR) {
        report_error();
        return;
      }
      if (!event_depth_) consume_up_to(last_tag_);
      if (is_last) return;
      if (input_.window().size() > max_record_bytes) {
        log_.reject(oversized_message() + ", so the rest of the XML is not read");
        return;
      }
    }
  }

 private:
  using Sources = llvm::StringMap<llvm::SmallVector<const Source*, 1>>;

  /// No exception may pass through Expat, which is C. It may go on calling after it was stopped.
  template <class Work>
  static void guarded(void* self, Work work) {
    auto& reader = *static_cast<XesReader*>(self);
    if (reader.failure_ || !reader.fault_.empty()) return;
    try {
      work(reader);
    } catch (...) {
      reader.failure_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  /// Expat scans an unfinished tag anew with each piece. So a long one gets pieces that double.
  bool read_more(std::uint64_t parsed) {
    constexpr std::size_t long_tag = 4096;
    const std::uint64_t unfinished = parsed - last_tag_;
    bool has_more = input_.read_more();
    while (has_more && unfinished > long_tag && input_.bytes_read() - parsed < unfinished)
      has_more = input_.read_more();
    return input_.bytes_read() > parsed;
  }

  /// The offset in the input of the tag that Expat is at.
  std::uint64_t offset() const {
    return start_ + static_cast<std::uint64_t>(byte_index(parser_.get()));
  }
  void consume_up_to(std::uint64_t offset) {
    offset = std::clamp(offset, input_.position().offset, input_.bytes_read());
    input_.consume(offset - input_.position().offset);
  }

  void stop(std::string fault) {
    fault_ = std::move(fault);
    XML_StopParser(parser_.get(), XML_FALSE);
  }

  void report_error() {
    const XML_Error error = XML_GetErrorCode(parser_.get());
    if (error == XML_ERROR_NO_MEMORY) throw std::bad_alloc();
    consume_up_to(offset());
    if (error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN ||
        error == XML_ERROR_PARTIAL_CHAR) {
      if (input_.fault().empty()) log_.reject("the XML ends too soon: is the log cut short?");
      return;
    }
    const bool may_be_encoding = error == XML_ERROR_UNKNOWN_ENCODING ||
                                 (error == XML_ERROR_INVALID_TOKEN && !input_.window().empty() &&
                                  !llvm::isASCII(input_.window().front()));
    log_.reject(concat("the XML cannot be read past here (",
                       fault_.empty() ? XML_ErrorString(error) : fault_, ")",
                       may_be_encoding ? concat(": ", encoding_remedy) : ""));
  }

  bool has_room_for_names(llvm::StringRef tag, const XML_Char** attributes) {
    const auto note = [&](llvm::StringRef name) {
      if (name != "key" && name != "value" && name != "string" && name != "date" && name != "event")
        name_bytes_ += other_names_.insert(name).second ? name.size() : 0;
    };
    note(tag);
    for (; *attributes != nullptr; attributes += 2) note(*attributes);
    return name_bytes_ <= most_name_bytes;
  }

  void open(llvm::StringRef tag, const XML_Char** attributes) {
    const std::string_view type = tag.substr(tag.find(':') + 1);  // without its namespace
    last_tag_ = offset();
    if (!has_room_for_names(tag, attributes)) {
      stop("it has too many names that XES lacks");
      return;
    }
    if (++depth_ > max_record_depth) {
      stop(concat("it nests more than ", with_commas(max_record_depth), " deep"));
      return;
    }
    if (depth_ == 1) {
      if (type != "log") stop(concat("XES starts with `log`, not with ", ticked(type)));
    } else if (type == "event" && depth_ == (is_in_trace_ ? 3 : 2)) {
      event_depth_ = depth_;
      consume_up_to(last_tag_);
    } else if (type == "event" || (type == "trace" && depth_ > 2)) {
      stop(concat(ticked(type), " cannot be inside this element"));
    } else if (type == "trace") {
      open_trace();
    } else if (event_depth_ || is_in_trace_) {
      add_attribute(type, attributes);
    }
  }

  void open_trace() {
    consume_up_to(last_tag_);
    is_in_trace_ = true;
    has_event_ = false;
    trace_line_ = input_.line_number();
  }

  void add_attribute(std::string_view type, const XML_Char** attributes) {
    std::vector<XesValue>& values = event_depth_ ? event_values_ : trace_values_;
    const std::size_t level = depth_ - event_depth_.value_or(2);
    if (level > 1) {
      // The items of a list are inside `values` since XES 2.0 became IEEE 1849.
      if (level == 2) is_in_values_ = type == "values";
      if (level == 2 && is_in_values_) forget_items(values);
      if (level == (is_in_values_ ? 3 : 2)) add_item(values, type, attributes);
      return;
    }
    const std::string_view key = xml_attribute(attributes, "key");
    if (!log_.mapping().knows_offered() && offered_.size() < most_offered_keys)
      offered_.push_back(concat(event_depth_ ? "" : "case:", shortened(key, 200)));
    first_of_attribute_ = values.size();
    const Sources& sources = event_depth_ ? event_sources_ : trace_sources_;
    const auto found = sources.find(key);
    if (found == sources.end()) return;
    if (!event_depth_ && has_event_) {
      stop(concat("the trace has ", ticked(key), " only after an event that needs it"));
      return;
    }
    for (const Source* source : found->second) {
      const auto earlier = std::ranges::find(values, source, &XesValue::source);
      XesValue value = xes_value(*source, type, xml_attribute(attributes, "value"));
      if (earlier == values.end()) {
        values.push_back(std::move(value));
      } else if (earlier->text != value.text || value.kind == Cell::Kind::list) {
        *earlier = {source, Cell::Kind::unreadable,
                    concat("there are two values for ", ticked(key))};
      }
    }
  }

  /// What came before `values` were attributes of the list itself.
  void forget_items(std::vector<XesValue>& values) const {
    for (XesValue& list : llvm::drop_begin(values, first_of_attribute_)) {
      if (list.kind == Cell::Kind::list) list.text.clear();
    }
  }

  void add_item(std::vector<XesValue>& values, std::string_view type, const XML_Char** attributes) {
    for (XesValue& list : llvm::drop_begin(values, first_of_attribute_)) {
      if (list.kind != Cell::Kind::list) continue;
      XesValue item = xes_value(*list.source, type, xml_attribute(attributes, "value"));
      if (list.text.size() > max_record_bytes) {
        stop(oversized_message());
        return;
      }
      if (item.kind < Cell::Kind::list) {
        append_item(list.text, {item.kind, item.text}, *list.source);
      } else {
        list = item.kind == Cell::Kind::list ? XesValue{list.source, Cell::Kind::object} : item;
      }
    }
  }

  void close() {
    if (event_depth_ == depth_) {
      deliver_event();
      event_depth_.reset();
      event_values_.clear();
    } else if (depth_ == 2) {
      if (is_in_trace_ && !has_event_) deliver_empty_trace();
      is_in_trace_ = false;
      trace_values_.clear();
      offered_.clear();
    }
    --depth_;
  }

  /// Each trace is a conversation of its own, even if it has no name or that of an earlier one.
  void name_trace() {
    auto name = std::ranges::find(trace_values_, conversation_, &XesValue::source);
    if (name == trace_values_.end())
      name = trace_values_.insert(name, {conversation_, Cell::Kind::absent});
    if (name->kind >= Cell::Kind::list) return;
    name->kind = Cell::Kind::string;
    if (name->text.empty()) name->text = concat(input_.name(), ":", trace_line_);
    // The name with its number may be that of another trace, too.
    while (const std::uint32_t earlier = name_uses_[digest(name->text) >> 1U]++)
      name->text += concat(" #", earlier + 1);
  }

  void deliver_empty_trace() {
    consume_up_to(offset());
    if (conversation_ == nullptr) {
      log_.skip();
      return;
    }
    name_trace();
    const XesValue& name = *std::ranges::find(trace_values_, conversation_, &XesValue::source);
    log_.skip(conversation_->slot, name.kind == Cell::Kind::string ? name.text : "");
  }

  void deliver_event() {
    if (is_in_trace_ && !std::exchange(has_event_, true) && conversation_ != nullptr) name_trace();
    const std::uint64_t end = offset() + static_cast<unsigned>(byte_count(parser_.get()));
    if (!log_.begin(input_.window().substr(0, end - input_.position().offset))) return;
    for (const auto* values : {&trace_values_, &event_values_}) {
      for (const auto& [source, kind, text] : *values)
        log_.record().fill(source->slot, log_.copy_of({kind, text}));
    }
    if (!log_.mapping().knows_offered()) log_.mapping().note_offered(std::move(offered_));
    log_.deliver();
  }

  Log& log_;
  Input& input_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  /// The sources that each key fills.
  Sources event_sources_;
  Sources trace_sources_;
  /// Null if `--map` says what the conversations are.
  const Source* conversation_ = nullptr;
  /// How many traces have had each name, by its digest.
  llvm::DenseMap<Digest, std::uint32_t> name_uses_;
  std::vector<std::string> offered_;
  llvm::StringSet<> other_names_;
  std::size_t name_bytes_ = 0;

  /// The offsets in the input of the first byte that Expat was given, and of the latest start tag.
  const std::uint64_t start_ = input_.position().offset;
  std::uint64_t last_tag_ = start_;
  /// The number of open elements, and that number just inside the open event.
  std::size_t depth_ = 0;
  std::optional<std::size_t> event_depth_;
  bool is_in_values_ = false;

  bool is_in_trace_ = false;
  bool has_event_ = false;
  std::uint64_t trace_line_ = 0;
  std::vector<XesValue> trace_values_;
  std::vector<XesValue> event_values_;
  /// Where in those the values of the latest attribute start.
  std::size_t first_of_attribute_ = 0;

  std::string fault_;
  std::exception_ptr failure_;
};

}  // namespace

void read_xes(Log& log) { XesReader(log).read(); }

}  // namespace gtc::monitor
