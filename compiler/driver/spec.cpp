#include "compiler/driver/spec.h"

#include <utility>

#include "compiler/driver/bspl.h"
#include "compiler/driver/net.h"

namespace gtc::driver {
namespace {

std::optional<GlobalType> load_global_type(Sources& sources, FileId file, const Inputs& inputs,
                                           Diagnostics& diagnostics) {
  std::optional<Protocol> protocol = read_protocol(sources, file, inputs, diagnostics);
  if (!protocol) return std::nullopt;
  return GlobalType{std::make_shared<const Protocol>(std::move(*protocol))};
}

template <class Model>
std::shared_ptr<const Spec> as_spec(std::optional<Model> model) {
  return model ? std::make_shared<const Spec>(Spec{std::move(*model)}) : nullptr;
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
                                 Diagnostics& diagnostics) try {
  const Notation notation = notation_of(sources[file].name());
  if (notation == Notation::bspl) return as_spec(bspl::load(sources, file, inputs, diagnostics));
  if (notation == Notation::pnml) return as_spec(load_net(sources, file, inputs, diagnostics));
  return as_spec(load_global_type(sources, file, inputs, diagnostics));
} catch (const Failure& failure) {
  diagnostics.report(failure.diagnostic());
  return nullptr;
}

}  // namespace gtc::driver
