// gtc::Spec: loading, composing and checking.
#include <utility>

#include "api/shared_program.h"
#include "compiler/driver/check.h"
#include "compiler/frontend/gt/library.h"
#include "compiler/support/render.h"

namespace gtc {
namespace {

bool is_in_gt(const Composition& composition) {
  return composition.kind || notation_of(composition.name) == Notation::gt;
}

[[noreturn]] void throw_error(const Diagnostic& fault) {
  Diagnostics diagnostics;
  diagnostics.report(fault);
  throw Error(report_of(diagnostics, Sources()));
}

SpecTexts texts_of_one(std::string text, std::string name, LoadOptions options) {
  return {std::make_shared<const Composition>(
              Composition{.name = std::move(name), .text = std::move(text)}),
          std::move(options)};
}

SpecTexts composed(Term::Kind kind, const SpecTexts& first, const SpecTexts& second) {
  if (!first.is_composable() || !second.is_composable()) {
    throw_error(
        {.code = Code::unsupported,
         .message = "a spec that was loaded with options or with imported files cannot be composed",
         .help = "compose the parts in a .gt file that imports them"});
  }
  return {std::make_shared<const Composition>(
      Composition{kind, first.composition, second.composition})};
}

/// Null if the spec has imported no file.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> copy_of_imports(const driver::Spec& spec) {
  if (spec.imports().empty()) return nullptr;
  auto copy = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  if (const llvm::ErrorOr<std::string> folder = disk().getCurrentWorkingDirectory())
    std::ignore = copy->setCurrentWorkingDirectory(*folder);
  for (const std::string& path : spec.imports()) {
    if (const auto bytes = disk().getBufferForFile(path))
      copy->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy((*bytes)->getBuffer()));
  }
  return copy;
}

Report check_composition(const SpecTexts& texts, bool are_parts_checked) {
  Sources sources;
  Diagnostics diagnostics;
  std::optional<Composed> sequence;
  if (are_parts_checked) sequence = read_composition(*texts.composition, sources, diagnostics);
  const driver::Spec spec =
      sequence ? driver::Spec{driver::GlobalType{std::make_shared<Protocol>(sequence->protocol)}}
               : *read_spec(texts, sources, diagnostics);
  // The text may come from another party, and must not waive what its receiver relies on.
  for (const Code code : {Code::deadlock, Code::stuck, Code::assertion, Code::undecided})
    diagnostics.forbid(code);
  if (sequence && meets_obligation(std::move(*sequence), {}, diagnostics))
    return {true, true, {}, ""};
  driver::check(spec, {}, diagnostics);
  return report_of(diagnostics, sources);
}

}  // namespace

std::shared_ptr<const driver::Spec> read_spec(const SpecTexts& texts, Sources& sources,
                                              Diagnostics& diagnostics) {
  const Composition& composition = *texts.composition;
  std::shared_ptr<const driver::Spec> spec;
  if (composition.kind && !(is_in_gt(*composition.first) && is_in_gt(*composition.second))) {
    diagnostics.report({.code = Code::unsupported,
                        .message = "only protocols in gtc's own language can be composed"});
  } else if (!is_in_gt(composition) || !texts.is_composable()) {
    const auto& [settings, import_folders, protocol] = texts.options;
    spec = driver::load(sources, sources.add(SourceFile(composition.name, composition.text)),
                        {settings, import_folders, texts.imported.get(), protocol}, diagnostics);
  } else if (std::optional<Composed> read = read_composition(composition, sources, diagnostics)) {
    spec = std::make_shared<driver::Spec>(
        driver::Spec{driver::GlobalType{std::make_shared<Protocol>(std::move(read->protocol))}});
  }
  if (!spec) throw Error(report_of(diagnostics, sources));
  return spec;
}

Report report_of(const Diagnostics& diagnostics, const Sources& sources) {
  Report report{diagnostics.outcome() == Outcome::accepted, false, {}, ""};
  for (const Diagnostic& each : diagnostics.sorted()) {
    report.findings.push_back(
        {std::string(name(each.code)), diagnostics.is_error(each), each.message,
         each.marks.empty() ? "" : sources.place(each.marks.front().span),
         each.trace.value_or(std::vector<std::string>()), each.run, each.inputs});
  }
  llvm::raw_string_ostream out(report.text);
  render(diagnostics, sources, out);
  return report;
}

Error::Error(Report report)
    : std::runtime_error(report.text), report_(std::make_shared<const Report>(std::move(report))) {}

Spec::Node::Node(SpecTexts given, std::optional<Spec> before, std::optional<Spec> after)
    : texts(std::move(given)), first(std::move(before)), second(std::move(after)) {
  Sources sources;
  Diagnostics diagnostics;
  read_spec(texts, sources, diagnostics);
}

Spec::Spec(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

Spec Spec::load(std::string text, std::string name) {
  return load(std::move(text), std::move(name), {});
}

Spec Spec::load(std::string text, std::string name, LoadOptions options) {
  return Spec(
      std::make_shared<Node>(texts_of_one(std::move(text), std::move(name), std::move(options))));
}

Spec Spec::load_file(const std::string& path, LoadOptions options) {
  if (path == standard_stream) throw_error({.code = Code::usage, .message = "`-` is no file"});
  Sources sources;
  Diagnostics diagnostics;
  const std::optional<FileId> file =
      gt_frontend::read_source_or_built_in(path, sources, diagnostics);
  if (!file) throw Error(report_of(diagnostics, sources));
  SpecTexts texts =
      texts_of_one(std::string(sources[*file].text()), sources[*file].name(), std::move(options));
  texts.imported = &disk();
  sources = {};
  texts.imported = copy_of_imports(*read_spec(texts, sources, diagnostics));
  return Spec(std::make_shared<Node>(std::move(texts)));
}

Spec Spec::sequence(const Spec& first, const Spec& second) {
  return Spec(std::make_shared<Node>(
      composed(Term::Kind::sequence, first.node_->texts, second.node_->texts), first, second));
}

Spec Spec::choice(const Spec& first, const Spec& second) {
  return Spec(std::make_shared<Node>(
      composed(Term::Kind::choice, first.node_->texts, second.node_->texts)));
}

Spec Spec::parallel(const Spec& first, const Spec& second) {
  return Spec(
      std::make_shared<Node>(composed(Term::Kind::fork, first.node_->texts, second.node_->texts)));
}

const Report& Spec::check() const {
  std::call_once(node_->is_checked, [&] {
    node_->report = check_composition(
        node_->texts, node_->first && node_->first->check() && node_->second->check());
  });
  return node_->report;
}

}  // namespace gtc
