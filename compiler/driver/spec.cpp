#include "compiler/driver/spec.h"

#include <utility>

#include "compiler/driver/as_type.h"
#include "compiler/driver/bspl.h"
#include "compiler/driver/net.h"
#include "compiler/support/text.h"

namespace gtc::driver {
namespace {

template <class Model>
std::shared_ptr<const Spec> as_spec(std::optional<Model> model) {
  return model ? std::make_shared<const Spec>(Spec{std::move(*model)}) : nullptr;
}

void check_importable(const Sources& sources, FileId file, const std::vector<FileId>& importers) {
  const std::string& name = sources[file].name();
  // One file can have several paths, but only one text.
  if (llvm::any_of(importers,
                   [&](FileId each) { return sources[each].text() == sources[file].text(); }))
    throw Failure(Code::invalid, name + " imports itself",
                  "move what the files share into one that imports none of them");
  if (importers.size() > max_frame_nesting)
    throw TooLarge(concat("imports of other notations nest more than ", max_frame_nesting, " deep"),
                   "import the files side by side");
  if (const std::vector<std::string> names = protocols_in(sources, file); names.size() > 1)
    throw Failure(Code::unsupported, concat(name, " has several protocols: ", abridged(names, 8)),
                  "write one as .gt with `gtc export --to gt --protocol NAME`, and import that");
}

/// `importers` has the files in other notations whose imports have led to this one.
std::shared_ptr<const Spec> load_within(std::vector<FileId> importers, Sources& sources,
                                        FileId file, Inputs inputs, Diagnostics& diagnostics) try {
  const Notation notation = notation_of(sources[file].name());
  if (notation == Notation::bspl) return as_spec(bspl::load(sources, file, inputs, diagnostics));
  if (notation == Notation::pnml) return as_spec(load_net(sources, file, inputs, diagnostics));

  importers.push_back(file);
  std::vector<std::string> further_imports;
  std::map<std::string, std::string> imported_names;
  inputs.translate_import = [&](FileId imported) -> std::optional<Translation> {
    check_importable(sources, imported, importers);
    Diagnostics own;
    const std::shared_ptr<const Spec> spec =
        load_within(importers, sources, imported,
                    {.import_folders = inputs.import_folders, .files = inputs.files}, own);
    std::optional<Translation> text = spec ? as_import(*spec, imported_names, own) : std::nullopt;
    if (text) llvm::append_range(further_imports, spec->imports());
    if (!text) diagnostics.merge(own);
    return text;
  };
  std::optional<Protocol> protocol = read_protocol(sources, file, inputs, diagnostics);
  if (!protocol) return nullptr;
  llvm::append_range(protocol->imports, further_imports);
  return as_spec(std::optional(GlobalType{std::make_shared<const Protocol>(std::move(*protocol))}));
} catch (const Failure& failure) {
  diagnostics.report(failure.diagnostic());
  return nullptr;
}

}  // namespace

const std::string& Spec::name() const {
  if (const auto* type = as<GlobalType>()) return type->protocol->name;
  if (const auto* net = as<PetriNet>()) return net->net.name;
  return std::get<bspl::InformationProtocol>(model).protocol.name;
}

Span Spec::span() const {
  if (const auto* type = as<GlobalType>()) return type->span();
  if (const auto* net = as<PetriNet>()) return net->net.span;
  return std::get<bspl::InformationProtocol>(model).protocol.span;
}

std::vector<std::string> Spec::imports() const {
  const auto* type = as<GlobalType>();
  return type != nullptr ? type->protocol->imports : std::vector<std::string>();
}

std::shared_ptr<const Spec> load(Sources& sources, FileId file, const Inputs& inputs,
                                 Diagnostics& diagnostics) {
  return load_within({}, sources, file, inputs, diagnostics);
}

}  // namespace gtc::driver
