// <gtc/gtc.h> from C99. The tests of the Python package cover its verdicts.
#include <gtc/gtc.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void check(bool holds, const char* condition, int line) {
  if (!holds) failures += printf("line %d: %s\n", line, condition) > 0;
}
#define CHECK(condition) check(condition, #condition, __LINE__)

static bool is(gt_text text, const char* expected) {
  return text.size == strlen(expected) && strcmp(text.data, expected) == 0;
}

static void test_failures(void) {
  CHECK(gtc_spec_load(gt_text_of("main = a;"), "theirs", NULL) == NULL);
  const gtc_finding* finding = gtc_report_finding(gtc_last_error(), 0);
  CHECK(is(finding->code, "undefined") && is(finding->place, "theirs:1:8"));
  CHECK(!gtc_report_ok(gtc_last_error()) && gtc_report_finding(gtc_last_error(), 1) == NULL);
  CHECK(gtc_spec_load_file("no such file", NULL) == NULL);
  CHECK(strstr(gtc_report_text(gtc_last_error()), "no such file") != NULL);
  gtc_spec_free(NULL);
  gtc_monitor_free(NULL);
}

static void test_monitor(void) {
  const gt_text setting = gt_text_of("Least=2");
  const gtc_load_options options = {.settings = {&setting, 1}};
  gtc_spec* spec = gtc_spec_load(
      gt_text_of("const Least = 0; var most: int; assume most > 5; var seen: set<int>;"
                 "message put(ns: list<int>) where size(ns) >= Least and size(ns) <= most"
                 "  do for n in ns { seen += n };"
                 "message end_; deadline end_ within 1s after put; main = put : end_;"),
      NULL, &options);
  CHECK(gtc_report_ok(gtc_spec_check(spec)) && gtc_monitor_new(spec, NULL, 0) == NULL);
  const gt_field most = {gt_text_of("most"), gt_integer(9)};
  gtc_monitor* monitor = gtc_monitor_new(spec, &most, 1);
  gtc_spec_free(spec);

  const gt_value items[] = {gt_integer(7), gt_floating(3.0)};
  gt_field field = {gt_text_of("ns"), gt_array(items, 1)};
  const gt_event put = {.label = gt_text_of("put"), .fields = &field, .field_count = 1};
  CHECK(gtc_monitor_step(monitor, &put) == GT_CONDITION);
  CHECK(strstr(gtc_monitor_explanation(monitor)->message.data, "size(ns)") != NULL);
  field.value = gt_array(items, 2);
  CHECK(gtc_monitor_allows(monitor, &put) == 1 && gtc_monitor_step(monitor, &put) == GT_ACCEPTED);
  CHECK(is(gtc_monitor_expected(monitor)->items[0], "end_") && gtc_monitor_can_end(monitor) == 0);
  CHECK(is(gtc_monitor_fields(monitor)->items[0], "ns"));
  CHECK(gtc_monitor_value(monitor, most.name)->as.integer == 9);
  const gt_value* seen = gtc_monitor_elements(monitor, gt_text_of("seen"));
  CHECK(seen->as.array.size == 2 && seen->as.array.items[0].as.array.items[0].as.integer == 3);

  int64_t due = 0;
  gtc_monitor* copy = gtc_monitor_copy(monitor);
  CHECK(gtc_monitor_needs_time(copy) == 1 && gtc_monitor_next_due(copy, &due) == 1);
  CHECK(gtc_monitor_advance(copy, due + 1000) == GT_DEADLINE && !gtc_monitor_next_due(copy, &due));
  CHECK(gtc_monitor_restore(copy, gt_text_of("junk")) == 0);
  CHECK(gtc_monitor_restore(copy, *gtc_monitor_save(monitor)) == 1);
  CHECK(gtc_monitor_next_due(copy, &due) == 1 && due == 1000000000);
  gtc_monitor_free(copy);
  gtc_monitor_free(monitor);
}

int main(void) {
  CHECK(gtc_interface_version() == GTC_INTERFACE_VERSION && strchr(gtc_version(), '.') != NULL);
  test_failures();
  test_monitor();
  return failures;
}
