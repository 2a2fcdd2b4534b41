// The library's interface for C99, and for any language that can call C. It wraps <gtc/gtc.hpp>,
// whose comments have the details. Link to `gtc::gtc`.
//
// A function that fails returns null or GTC_FAILED, and `gtc_last_error` then says why. No
// exception leaves a function. Threads may share a spec, but not a monitor.
#ifndef GTC_GTC_H
#define GTC_GTC_H
// NOLINTBEGIN(modernize-*, readability-identifier-naming)

#include <gt/event.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/// It changes when a declaration in this file or in <gt/event.h> does, and not when one is added.
#define GTC_INTERFACE_VERSION 1
/// That of the library which the program has loaded.
int gtc_interface_version(void);
/// The release, such as "0.1.0".
const char* gtc_version(void);

#define GTC_FAILED (-1)

typedef struct gtc_report gtc_report;
typedef struct gtc_spec gtc_spec;
typedef struct gtc_monitor gtc_monitor;

/// Some texts. Those that the library returns also end in a zero.
typedef struct gtc_texts {
  const gt_text* items;
  size_t count;
} gtc_texts;

// ---- Reports. What is read from one lasts as long as it does. ----

typedef struct gtc_finding {
  /// Such as "syntax" or "stuck".
  gt_text code;
  bool is_error;
  gt_text message;
  /// "name:line:column", or empty.
  gt_text place;
  /// The names of the symbols that lead to the fault.
  gtc_texts trace;
} gtc_finding;

/// Why this thread's last call failed. It lasts until another one does. Null if none has.
const gtc_report* gtc_last_error(void);
bool gtc_report_ok(const gtc_report* report);
/// All the findings, as `gtc check` prints them.
const char* gtc_report_text(const gtc_report* report);
/// Null past the last. The errors come first.
const gtc_finding* gtc_report_finding(const gtc_report* report, size_t position);

// ---- Specs ----

/// What the options `-D`, `-I` and `--protocol` give. Zeros, or a null pointer, give none.
typedef struct gtc_load_options {
  gtc_texts settings;
  gtc_texts import_folders;
  gt_text protocol;
} gtc_load_options;

/// The extension of `name` tells the notation. The text may import only the built-in library.
gtc_spec* gtc_spec_load(gt_text text, const char* name, const gtc_load_options* options);
/// `path` may also name a file of the built-in library.
gtc_spec* gtc_spec_load_file(const char* path, const gtc_load_options* options);
/// The report belongs to the spec.
const gtc_report* gtc_spec_check(const gtc_spec* spec);
/// Its monitors may outlive it. Like `gtc_monitor_free`, this does nothing with null.
void gtc_spec_free(gtc_spec* spec);

// ---- Monitors. What is read from one lasts until the next call with it. ----

gtc_monitor* gtc_monitor_new(const gtc_spec* spec, const gt_field* inputs, size_t input_count);
gtc_monitor* gtc_monitor_copy(const gtc_monitor* monitor);
void gtc_monitor_free(gtc_monitor* monitor);

/// These two return a gt_reason. `now` is in nanoseconds from any start, and not negative. A
/// monitor's time is 0 until it is given one.
int gtc_monitor_step(gtc_monitor* monitor, const gt_event* event);
int gtc_monitor_advance(gtc_monitor* monitor, int64_t now);

typedef struct gtc_explanation {
  gt_text message;
  gtc_texts notes;
  /// The messages that could have come instead.
  gtc_texts expected;
} gtc_explanation;
/// Why the last step or advance was refused. It is empty if that was not.
const gtc_explanation* gtc_monitor_explanation(gtc_monitor* monitor);

/// These return 1 for yes and 0 for no.
int gtc_monitor_allows(gtc_monitor* monitor, const gt_event* event);
int gtc_monitor_can_end(gtc_monitor* monitor);
int gtc_monitor_needs_time(gtc_monitor* monitor);
/// Whether a timer is pending. If so, this sets the time after which it fires.
int gtc_monitor_next_due(gtc_monitor* monitor, int64_t* due);

/// The names of the symbols that may come next, and those of the fields that the spec reads.
const gtc_texts* gtc_monitor_expected(gtc_monitor* monitor);
const gtc_texts* gtc_monitor_fields(gtc_monitor* monitor);
/// A variable's value, which is absent if there is no such variable.
const gt_value* gtc_monitor_value(gtc_monitor* monitor, gt_text variable);
/// An array of a collection's elements, each of which is an array of its parts. It is absent if
/// the spec declares no such name.
const gt_value* gtc_monitor_elements(gtc_monitor* monitor, gt_text collection);

/// The state as bytes. `restore` returns 0, and changes nothing, if they are not of this spec.
const gt_text* gtc_monitor_save(gtc_monitor* monitor);
int gtc_monitor_restore(gtc_monitor* monitor, gt_text saved);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

// NOLINTEND(modernize-*, readability-identifier-naming)
#endif
