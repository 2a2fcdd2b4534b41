#include "monitor/learn/survey.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>

#include <utility>

#include "compiler/support/text.h"
#include "monitor/engine/cell_values.h"

namespace gtc::learn {
namespace {

/// The start of a log, as text.
struct LogHead {
  std::string name;
  std::string text;
};

std::vector<LogHead> heads_of(const service::Options& options, OpenLogs& logs) {
  std::vector<LogHead> heads;
  logs.resize(options.logs.size());
  for (std::size_t i = 0; i < std::min(logs.size(), max_surveyed_logs); ++i) {
    logs[i] = open_log(options.logs[i], options);
    monitor::Input& input = *logs[i];
    while (input.window().size() <= max_surveyed_bytes && input.read_more()) continue;
    std::string_view text = input.window();
    if (text.size() > max_surveyed_bytes) {
      // A line that is cut short could pass for a record with other values.
      const std::size_t last = text.rfind('\n', max_surveyed_bytes);
      text = text.substr(0, last == std::string_view::npos ? max_surveyed_bytes : last + 1);
    }
    heads.push_back({input.name(), std::string(text)});
  }
  return heads;
}

/// Passes the events of a log's head to a function.
class HeadReader final : public monitor::RecordSink {
 public:
  explicit HeadReader(llvm::function_ref<void(const monitor::Record&)> use) : use_(use) {}

  void read(const LogHead& head, monitor::Mapping& mapping, const service::Options& options) try {
    monitor::Input input(head.name);
    input.assign(head.text, {});
    monitor::Log log(input, mapping, *this, std::nullopt);
    read_log(log, options.log_format, options.records);
  } catch (const Failure&) {
    return;  // the real reading meets the same fault, unless that is the want of a label
  }

  void preview(std::span<monitor::Record> /*records*/) const override {}
  void take(std::span<const monitor::Record> records) override {
    for (const monitor::Record& record : records) {
      if (record.kind == monitor::Record::Kind::event) use_(record);
    }
  }

 private:
  llvm::function_ref<void(const monitor::Record&)> use_;
};

/// Whether a message could not have a field of this name, or it means something else to gtc.
bool is_reserved_column(llvm::StringRef name) {
  return name.empty() || name.size() > max_label_bytes || monitor::is_standard_name(name.lower()) ||
         name == "concept:name" || name == "case:concept:name" || name == "time:timestamp" ||
         (name.starts_with("/") && name.count('/') == 1);
}

void add_column(Survey& found, Column column) {
  if (found.find(column.name) == nullptr && found.columns.size() < max_surveyed_names)
    found.columns.push_back(std::move(column));
}

/// The first pass, which gives the columns their names. Returns whether a label is in sight.
bool name_columns(const std::vector<LogHead>& heads, const service::Options& options,
                  Survey& found) {
  for (const char* name : {"label", "conversation", "time"})
    add_column(found, {.name = name, .is_taken = true});
  for (const llvm::StringRef map : options.maps) {
    const std::string name = valid_utf8(map.split('=').first);
    if (!is_reserved_column(name)) add_column(found, {.name = name, .is_defined = true});
  }
  bool has_label = false;
  for (const LogHead& head : heads) {
    monitor::Mapping mapping(options.maps, options.regexes);
    const monitor::SlotId label = mapping.want("label", "every event needs");
    mapping.collect_offered(max_surveyed_names);
    has_label |= mapping.is_mapped("label");
    const auto use = [&](const monitor::Record& record) {
      has_label |= !record.cells[label].is_absent();
    };
    HeadReader(use).read(head, mapping, options);
    for (const monitor::Source& source : mapping.sources()) {
      if (source.is_group && !source.is_in_map && !is_reserved_column(source.name))
        add_column(found, {.name = source.name, .is_defined = true});
    }
    for (const std::string& name : mapping.offered()) {
      if (is_reserved_column(name)) continue;
      const monitor::Source* source = mapping.source_for_key(name);
      add_column(found, {.name = name,
                         .is_taken = source != nullptr && source->is_in_map,
                         .is_defined = llvm::is_contained(options.loop.converted, name)});
    }
    if (found.offer.empty()) found.offer = mapping.offer();
    if (found.nesting_advice.empty()) found.nesting_advice = mapping.nesting_advice();
  }
  return has_label;
}

}  // namespace

const Column* Survey::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

Survey survey(const service::Options& options, OpenLogs& logs) {
  const std::vector<LogHead> heads = heads_of(options, logs);
  Survey found;
  const bool has_label = name_columns(heads, options, found);

  // A table is known by the column of its labels, so without one, any other stands in.
  std::vector<std::string> maps = options.maps;
  const auto spare = llvm::find_if(
      found.columns, [](const Column& each) { return !each.is_taken && !each.is_defined; });
  if (!has_label && spare != found.columns.end()) maps.push_back("label=" + spare->name);
  monitor::Mapping mapping(maps, options.regexes);
  mapping.keep_unreadable();
  std::vector<monitor::SlotId> slots;
  slots.reserve(found.columns.size());
  for (const Column& column : found.columns) slots.push_back(mapping.want_shown(column.name));

  constexpr std::size_t most_kept_events = 5000;
  std::size_t room = 0;
  const auto use = [&](const monitor::Record& record) {
    ++found.event_count;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const monitor::Cell cell = i > 0 || has_label ? record.cells[slots[i]] : monitor::Cell();
      if (room > 0)
        found.columns[i].values.emplace_back(cell.is_scalar() ? cell.text.substr(0, 100) : "");
      if (!is_left_out(cell)) ++found.columns[i].count;
    }
    if (room > 0) --room;
  };
  for (const LogHead& head : heads) {
    room = most_kept_events / heads.size();
    HeadReader(use).read(head, mapping, options);
  }
  return found;
}

FieldChoice choose_fields(const Survey& survey) {
  constexpr std::size_t few_labels = 3;
  llvm::StringSet<> labels;
  for (const std::string& label : survey.find("label")->values) labels.insert(label);
  FieldChoice choice;
  for (const Column& column : survey.columns) {
    if (column.is_taken || (column.count == 0 && !column.is_defined)) continue;
    // XES's attributes of a whole trace start with `case:`.
    const bool is_common = column.name.starts_with("case:") ||
                           (labels.size() > few_labels && column.count == survey.event_count);
    (is_common && !column.is_defined ? choice.common : choice.declared).push_back(column.name);
  }
  return choice;
}

}  // namespace gtc::learn
