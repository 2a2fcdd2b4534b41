#include "compiler/driver/as_type.h"

#include "compiler/model/notation.h"
#include "compiler/printer/names.h"
#include "compiler/printer/source_text.h"
#include "compiler/structure/type_of.h"
#include "compiler/support/text.h"

namespace gtc::driver {

WrittenSpec as_written(const Spec& spec, const Dfa* dfa, const Diagnostics& diagnostics,
                       WritingOptions options) {
  const auto* type = spec.as<GlobalType>();
  if (type != nullptr) {
    llvm::copy_if(
        allowable_names(), std::back_inserter(options.allowed),
        [&](const std::string& each) { return diagnostics.allows(allowable_code(each).value()); });
    return written_spec(*type->protocol, options);
  }
  Protocol protocol = type_of(*dfa);
  if (spec.as<bspl::InformationProtocol>() != nullptr) {
    protocol.description =
        concat(protocol.description, protocol.description.empty() ? "" : "\n\n",
               "This is the order of the messages in one enactment. It ignores their values.");
  }
  return written_spec(protocol, options);
}

std::optional<Translation> as_import(const Spec& spec, std::map<std::string, std::string>& taken,
                                     Diagnostics& diagnostics) {
  CheckResult result;
  if (spec.as<GlobalType>() == nullptr) {
    result = check(spec, Budget(), diagnostics);
    add_dfa(result, "", Budget(), diagnostics);
    if (diagnostics.stopped()) return std::nullopt;
  }
  const WrittenSpec written =
      as_written(spec, result.dfa.get(), diagnostics,
                 {.main = type_name_from(spec.name()), .has_examples = false, .taken = taken});
  for (const Message& each : written.protocol.messages)
    taken.try_emplace(each.name, to_text(written.protocol, each));
  for (const WrittenDefinition& each : written.definitions)
    taken.try_emplace(written.protocol.definitions[each.id].name);
  return laid_out(written);
}

void check_readable(const std::string& name, std::string_view text, Span whole) {
  Sources sources;
  Diagnostics found;
  if (load(sources, sources.add(SourceFile(name, text)), {.files = nullptr}, found)) return;
  for (const Diagnostic& each : found.sorted()) {
    if (!found.is_error(each)) continue;
    const Span place = each.marks.empty() ? Span() : sources.origin(each.marks.front().span);
    const SourceFile& source = sources[place.file];
    throw Failure(
        {.code = each.code == Code::too_large ? each.code : Code::unsupported,
         .message = "gtc cannot write this protocol so that it can be read back: " + each.message,
         .marks = {{whole}},
         .note = concat("that is in ", ticked(on_one_line(source.text(source.line_of(place)))))});
  }
}

}  // namespace gtc::driver
