#include "compiler/support/diagnostic_json.h"

#include "compiler/support/text.h"

namespace gtc {
namespace {

llvm::json::Value text_or_null(const std::string& text) {
  return text.empty() ? llvm::json::Value(nullptr) : llvm::json::Value(valid_utf8(text));
}

void write_json_place(llvm::json::OStream& json, const Sources& sources, Span span) {
  span = sources.origin(span);
  const auto [line, column] = sources[span.file].position(span.begin);
  json.attribute("file", valid_utf8(sources[span.file].name()));
  json.attribute("line", line);
  json.attribute("column", column);
}

void write_json_instances(llvm::json::OStream& json, const Sources& sources, Span span) {
  json.attributeArray("instances", [&] {
    for (const InstanceId id : sources.instances_around(span)) {
      json.object([&] {
        json.attribute("name", valid_utf8(sources[id].name));
        write_json_place(json, sources, sources[id].made_at);
      });
    }
  });
}

void write_json_diagnostic(llvm::json::OStream& json, const std::string& file,
                           const Sources& sources, const Diagnostic& diagnostic, bool is_error) {
  json.attribute("severity", is_error ? "error" : "warning");
  json.attribute("code", std::string(name(diagnostic.code)));
  if (diagnostic.marks.empty()) {
    json.attribute("file", valid_utf8(file));
    json.attribute("line", nullptr);
    json.attribute("column", nullptr);
  } else {
    write_json_place(json, sources, diagnostic.marks.front().span);
  }
  json.attribute("message", valid_utf8(diagnostic.message));
  json.attribute("trace", diagnostic.trace ? llvm::json::Value(*diagnostic.trace)
                                           : llvm::json::Value(nullptr));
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
        write_json_place(json, sources, mark.span);
        json.attribute("label", text_or_null(mark.label));
        if (mark.span.instance != InstanceId::none) write_json_instances(json, sources, mark.span);
      });
    }
  });
}

}  // namespace

void write_diagnostics(llvm::json::OStream& json, const Diagnostics& diagnostics,
                       const Sources& sources, const std::string& file) {
  json.attributeArray("diagnostics", [&] {
    for (const Diagnostic& each : diagnostics.sorted())
      json.object(
          [&] { write_json_diagnostic(json, file, sources, each, diagnostics.is_error(each)); });
  });
  if (diagnostics.omitted() > 0) json.attribute("omitted", diagnostics.omitted());
}

}  // namespace gtc
