// <gtc/gtc.h>, in terms of <gtc/gtc.hpp>.
#include <gtc/gtc.h>

#include <atomic>
#include <deque>
#include <future>
#include <gtc/gtc.hpp>
#include <mutex>
#include <span>
#include <utility>

// This header uses <utility>, and does not include it.
#include <llvm/Support/thread.h>

namespace gtc::c_interface {
namespace {

std::string_view view_of(gt_text text) { return {text.data, text.size}; }
gt_text text_of(std::string_view text) { return gt_bytes(text.data(), text.size()); }

gt::Value scalar_from_c(const gt_value& value) {
  if (value.type == GT_BOOLEAN) return value.as.integer != 0;
  if (value.type == GT_INTEGER) return value.as.integer;
  if (value.type == GT_FLOATING) return value.as.floating;
  return value.type == GT_STRING ? gt::Value(view_of(value.as.string)) : gt::Value();
}

gt_value scalar_to_c(const gt::Value& value) {
  using Type = gt::Value::Type;
  if (value.type() == Type::boolean) return gt_boolean(value.integer() != 0);
  if (value.type() == Type::integer) return gt_integer(value.integer());
  if (value.type() == Type::floating) return gt_floating(value.floating());
  return value.type() == Type::string ? gt_string(text_of(value.string())) : gt_absent();
}

LoadOptions options_from_c(const gtc_load_options* given) {
  const auto strings = [](gtc_texts texts) {
    std::vector<std::string> all;
    all.reserve(texts.count);
    for (const gt_text each : std::span(texts.items, texts.count)) all.emplace_back(view_of(each));
    return all;
  };
  if (given == nullptr) return {};
  return {strings(given->settings), strings(given->import_folders),
          std::string(view_of(given->protocol))};
}

}  // namespace

/// Owns some strings, and a gtc_texts that refers to them.
class TextList {
 public:
  const gtc_texts* assign(std::vector<std::string> texts) {
    texts_ = std::move(texts);
    items_.clear();
    for (const std::string& each : texts_) items_.push_back(text_of(each));
    all_ = {items_.data(), items_.size()};
    return &all_;
  }

 private:
  std::vector<std::string> texts_;
  std::vector<gt_text> items_;
  gtc_texts all_{};
};

/// Owns the arrays of the last event that it has converted.
class EventFromC {
 public:
  const std::vector<gt::Field>& fields(std::span<const gt_field> given) {
    fields_.clear();
    arrays_.clear();
    for (const auto& [name, value] : given) fields_.push_back({view_of(name), converted(value)});
    return fields_;
  }

  gt::Event event(const gt_event& given) {
    receivers_.clear();
    for (const gt_text each : std::span(given.receivers, given.receiver_count))
      receivers_.push_back(view_of(each));
    return {view_of(given.label), view_of(given.from),
            view_of(given.to),    view_of(given.performative),
            receivers_,           fields({given.fields, given.field_count})};
  }

 private:
  gt::Value converted(const gt_value& value) {
    if (value.type != GT_ARRAY) return scalar_from_c(value);
    std::vector<gt::Value>& items = arrays_.emplace_back();
    for (const gt_value& each : std::span(value.as.array.items, value.as.array.size))
      items.push_back(scalar_from_c(each));
    return gt::View<gt::Value>(items);
  }

  std::vector<std::string_view> receivers_;
  std::vector<gt::Field> fields_;
  /// Moving one of these leaves its items where they are.
  std::vector<std::vector<gt::Value>> arrays_;
};

}  // namespace gtc::c_interface

using namespace gtc::c_interface;  // NOLINT(google-build-using-namespace)

// NOLINTBEGIN(readability-identifier-naming)
struct gtc_report {
  explicit gtc_report(gtc::Report whole) : report(std::move(whole)) {
    for (const gtc::Finding& each : report.findings) {
      findings.push_back({text_of(each.code), each.is_error, text_of(each.message),
                          text_of(each.place), *traces.emplace_back().assign(each.trace)});
    }
  }

  gtc::Report report;
  std::deque<TextList> traces;
  std::vector<gtc_finding> findings;
};

struct gtc_spec {
  gtc::Spec spec;
  mutable std::atomic<bool> is_compiled = false;
  mutable std::once_flag is_checked = {};
  mutable std::optional<gtc_report> report = {};
};

struct gtc_monitor {
  gtc::Monitor monitor;
  EventFromC events = {};
  // What the last call has returned.
  TextList texts = {};
  TextList notes = {};
  gtc_explanation explanation = {};
  std::vector<std::vector<gt_value>> arrays = {};
  gt_value value = {};
  gtc::Monitor::Saved saved = {};
  gt_text saved_text = {};
};
// NOLINTEND(readability-identifier-naming)

namespace {

const gtc_report& out_of_memory() {
  static const gtc_report report(
      {false, false, {{"too-large", true, "out of memory", "", {}, {}, ""}}, "out of memory"});
  return report;
}

/// It is empty if there was no memory for it.
thread_local std::optional<gtc_report> last_error;
thread_local bool has_failed = false;

void note_error() noexcept try {
  has_failed = true;
  last_error.reset();
  try {
    throw;
  } catch (const gtc::Error& error) {
    last_error.emplace(error.report());
  } catch (const std::bad_alloc&) {
    return;
  } catch (const std::exception& error) {
    last_error.emplace(gtc::Report{
        false, false, {{"internal", true, error.what(), "", {}, {}, ""}}, error.what()});
  }
} catch (...) {
  last_error.reset();
}

/// The result of `work()`, which is a pointer or an int, unless that throws.
template <class Work>
auto guarded(Work work) noexcept -> decltype(work()) {
  try {
    return work();
  } catch (...) {
    note_error();
  }
  if constexpr (std::is_pointer_v<decltype(work())>) {
    return nullptr;
  } else {
    return GTC_FAILED;
  }
}

/// The same for work that recurses along a spec. It gets a thread, since that of the caller may
/// have a small stack.
template <class Work>
auto guarded_on_deep_stack(Work work) noexcept {
  return guarded([&] {
    std::packaged_task<decltype(work())()> task(work);
    llvm::thread(std::optional<unsigned>(8U << 20U), [&] { task(); }).join();
    return task.get_future().get();
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-unhandled-exception-at-new): `guarded` handles them
extern "C" {

int gtc_interface_version() { return GTC_INTERFACE_VERSION; }
const char* gtc_version() { return GTC_VERSION; }

const gtc_report* gtc_last_error() {
  if (!has_failed) return nullptr;
  return last_error ? &*last_error : guarded([] { return &out_of_memory(); });
}
bool gtc_report_ok(const gtc_report* report) { return report->report.ok; }
const char* gtc_report_text(const gtc_report* report) { return report->report.text.c_str(); }
const gtc_finding* gtc_report_finding(const gtc_report* report, size_t position) {
  return position < report->findings.size() ? &report->findings[position] : nullptr;
}

gtc_spec* gtc_spec_load(gt_text text, const char* name, const gtc_load_options* options) {
  return guarded_on_deep_stack([&] {
    return new gtc_spec{gtc::Spec::load(std::string(view_of(text)), name != nullptr ? name : "spec",
                                        options_from_c(options))};
  });
}

gtc_spec* gtc_spec_load_file(const char* path, const gtc_load_options* options) {
  return guarded_on_deep_stack(
      [&] { return new gtc_spec{gtc::Spec::load_file(path, options_from_c(options))}; });
}

const gtc_report* gtc_spec_check(const gtc_spec* spec) {
  return guarded_on_deep_stack([&]() -> const gtc_report* {
    const gtc::Report& report = spec->spec.check();
    std::call_once(spec->is_checked, [&] { spec->report.emplace(report); });
    return &spec->report.value();
  });
}

void gtc_spec_free(gtc_spec* spec) { delete spec; }

gtc_monitor* gtc_monitor_new(const gtc_spec* spec, const gt_field* inputs, size_t input_count) {
  const auto make = [&] {
    gtc::Monitor monitor(spec->spec, EventFromC().fields({inputs, input_count}));
    spec->is_compiled = true;
    return new gtc_monitor{std::move(monitor)};
  };
  return spec->is_compiled ? guarded(make) : guarded_on_deep_stack(make);
}

gtc_monitor* gtc_monitor_copy(const gtc_monitor* monitor) {
  return guarded([&] { return new gtc_monitor{monitor->monitor}; });
}

void gtc_monitor_free(gtc_monitor* monitor) { delete monitor; }

int gtc_monitor_step(gtc_monitor* monitor, const gt_event* event) {
  return guarded([&] {
    return static_cast<int>(monitor->monitor.step(monitor->events.event(*event)).reason);
  });
}

int gtc_monitor_advance(gtc_monitor* monitor, int64_t now) {
  return guarded([&] {
    return static_cast<int>(monitor->monitor.advance(std::chrono::nanoseconds(now)).reason);
  });
}

const gtc_explanation* gtc_monitor_explanation(gtc_monitor* monitor) {
  return guarded([&] {
    const gtc::Explanation& why = monitor->monitor.explanation();
    return &(monitor->explanation = {text_of(why.message), *monitor->notes.assign(why.notes),
                                     *monitor->texts.assign(why.expected)});
  });
}

int gtc_monitor_allows(gtc_monitor* monitor, const gt_event* event) {
  return guarded(
      [&] { return static_cast<int>(monitor->monitor.allows(monitor->events.event(*event))); });
}

int gtc_monitor_can_end(gtc_monitor* monitor) {
  return guarded([&] { return static_cast<int>(monitor->monitor.can_end()); });
}

int gtc_monitor_needs_time(gtc_monitor* monitor) {
  return static_cast<int>(monitor->monitor.needs_time());
}

int gtc_monitor_next_due(gtc_monitor* monitor, int64_t* due) {
  return guarded([&] {
    const std::optional<std::chrono::nanoseconds> next = monitor->monitor.next_due();
    if (next) *due = next->count();
    return static_cast<int>(next.has_value());
  });
}

const gtc_texts* gtc_monitor_expected(gtc_monitor* monitor) {
  return guarded([&] { return monitor->texts.assign(monitor->monitor.expected()); });
}

const gtc_texts* gtc_monitor_fields(gtc_monitor* monitor) {
  return guarded([&] { return monitor->texts.assign(monitor->monitor.fields()); });
}

const gt_value* gtc_monitor_value(gtc_monitor* monitor, gt_text variable) {
  return guarded(
      [&] { return &(monitor->value = scalar_to_c(monitor->monitor.value(view_of(variable)))); });
}

const gt_value* gtc_monitor_elements(gtc_monitor* monitor, gt_text collection) {
  return guarded([&] {
    if (!monitor->monitor.declares(view_of(collection))) return &(monitor->value = gt_absent());
    monitor->arrays.assign(1, {});
    for (const std::vector<gt::Value>& element : monitor->monitor.elements(view_of(collection))) {
      std::vector<gt_value>& parts = monitor->arrays.emplace_back();
      for (const gt::Value& each : element) parts.push_back(scalar_to_c(each));
      monitor->arrays.front().push_back(gt_array(parts.data(), parts.size()));
    }
    const std::vector<gt_value>& all = monitor->arrays.front();
    return &(monitor->value = gt_array(all.data(), all.size()));
  });
}

const gt_text* gtc_monitor_save(gtc_monitor* monitor) {
  return guarded([&] {
    monitor->saved = monitor->monitor.save();
    return &(monitor->saved_text = gt_bytes(reinterpret_cast<const char*>(monitor->saved.data()),
                                            monitor->saved.size()));
  });
}

int gtc_monitor_restore(gtc_monitor* monitor, gt_text saved) {
  return guarded([&] {
    return static_cast<int>(monitor->monitor.restore({saved.data, saved.data + saved.size}));
  });
}

}  // extern "C"
// NOLINTEND(bugprone-unhandled-exception-at-new)
