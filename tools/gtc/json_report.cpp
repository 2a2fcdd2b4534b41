#include "tools/gtc/json_report.h"

#include "compiler/support/text.h"

namespace gtc::tool {
namespace {

using llvm::json::OStream;
using llvm::json::Value;

Value text_or_null(const std::string& text) {
  return text.empty() ? Value(nullptr) : Value(valid_utf8(text));
}

void write_place(OStream& json, const Sources& sources, Span span) {
  const auto [line, column] = sources[span.file].position(span.begin);
  json.attribute("file", valid_utf8(sources[span.file].name()));
  json.attribute("line", line);
  json.attribute("column", column);
}

void write_instances(OStream& json, const Sources& sources, Span span) {
  json.attributeArray("instances", [&] {
    for (const InstanceId id : sources.instances_around(span)) {
      json.object([&] {
        json.attribute("name", valid_utf8(sources[id].name));
        write_place(json, sources, sources[id].made_at);
      });
    }
  });
}

void write_diagnostic(OStream& json, const std::string& file, const Sources& sources,
                      const Diagnostic& diagnostic, bool is_error) {
  json.attribute("severity", is_error ? "error" : "warning");
  json.attribute("code", std::string(name(diagnostic.code)));
  if (diagnostic.marks.empty()) {
    json.attribute("file", valid_utf8(file));
    json.attribute("line", nullptr);
    json.attribute("column", nullptr);
  } else {
    write_place(json, sources, diagnostic.marks.front().span);
  }
  json.attribute("message", valid_utf8(diagnostic.message));
  json.attribute("trace", diagnostic.trace ? Value(*diagnostic.trace) : Value(nullptr));
  if (!diagnostic.inputs.empty()) json.attribute("inputs", diagnostic.inputs);
  if (!diagnostic.run.empty()) json.attribute("run", diagnostic.run);
  if (diagnostic.code == Code::unsafe || diagnostic.code == Code::not_live)
    json.attribute("enactment", diagnostic.enactment);
  if (!diagnostic.cycle.empty()) {
    json.attribute("lead_in", diagnostic.lead_in);
    json.attribute("cycle", diagnostic.cycle);
  }
  json.attribute("note", text_or_null(diagnostic.note));
  json.attribute("help", text_or_null(diagnostic.help));
  json.attributeArray("marks", [&] {
    for (const Mark& mark : diagnostic.marks) {
      json.object([&] {
        write_place(json, sources, mark.span);
        json.attribute("label", text_or_null(mark.label));
        if (mark.span.instance != InstanceId::none) write_instances(json, sources, mark.span);
      });
    }
  });
}

void write_verdicts(OStream& json, const driver::CheckResult& result) {
  const auto write = [&](const char* key, std::optional<bool> bspl::Verdicts::* member) {
    const std::optional<bool> verdict =
        result.information ? result.information->verdicts.*member : std::nullopt;
    json.attribute(key, verdict ? Value(*verdict) : nullptr);
  };
  write("safe", &bspl::Verdicts::is_safe);
  write("live", &bspl::Verdicts::is_live);
}

}  // namespace

std::string json_report(const std::string& file, const driver::Spec* spec,
                        const driver::CheckResult& result, const Diagnostics& diagnostics,
                        const Sources& sources, MoreKeys more) {
  const Automaton* automaton = result.dfa ? &result.dfa->automaton() : nullptr;
  std::string line;
  llvm::raw_string_ostream out(line);
  OStream json(out);
  json.object([&] {
    json.attribute("file", valid_utf8(file));
    json.attribute("protocol", spec != nullptr ? Value(spec->name()) : nullptr);
    if (result.dfa && result.dfa->role())
      json.attribute("role", result.dfa->protocol().roles[*result.dfa->role()].name);
    json.attribute("ok", diagnostics.outcome() == Outcome::accepted);
    json.attribute("states", automaton != nullptr ? Value(automaton->state_count()) : nullptr);
    json.attribute("transitions", automaton != nullptr ? Value(automaton->edge_count()) : nullptr);
    if (notation_of(file) == Notation::bspl) write_verdicts(json, result);
    if (more) more(json);
    json.attributeArray("diagnostics", [&] {
      for (const Diagnostic& each : diagnostics.sorted()) {
        json.object(
            [&] { write_diagnostic(json, file, sources, each, diagnostics.is_error(each)); });
      }
    });
    if (diagnostics.omitted() > 0) json.attribute("omitted", diagnostics.omitted());
  });
  out << '\n';
  return line;
}

}  // namespace gtc::tool
