#include "compiler/frontend/scribble/modules.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <algorithm>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::scribble {

Module::Module(const Sources& sources, FileId source)
    : file(source),
      syntax(sources, source),
      tree(syntax.parse_file()),
      senders_validate(syntax.has_pragma("SenderValidateRefinements")),
      receivers_validate(syntax.has_pragma("ReceiverValidateRefinements")) {
  for (Tree::ModuleContext* each : tree->module()) name = each->path()->getText();
  for (Tree::ImportingContext* each : tree->importing())
    imports.emplace(each->AS() != nullptr ? each->name()->getText() : each->path()->getText(),
                    each);
  for (Tree::ProtocolContext* each : tree->protocol()) {
    const std::string_view own = syntax.text(each->own);
    if (!protocols.emplace(own, each).second) {
      throw Failure(Code::duplicate, concat("the protocol ", ticked(own), " is declared twice"),
                    {{syntax.span(each->own)}}, "rename one of them");
    }
  }
}

bool Module::is_named(const std::string& written) const {
  if (written == name) return true;
  return name.ends_with("." + written) &&
         (written.find('.') == std::string::npos || !imports.contains(written));
}

Modules::Modules(Sources& sources, FileId root, const Inputs& inputs)
    : sources_(sources), inputs_(inputs), bytes_(sources[root].text().size()) {
  const Module& module = modules_.emplace_back(sources, root);
  by_name_[module.name] = &module;
}

Callee Modules::find(const Module& caller, Tree::PathContext* path, Span place) {
  const std::string whole = path->getText();
  const std::size_t dot = whole.rfind('.');
  const bool is_own = dot == std::string::npos || caller.is_named(whole.substr(0, dot));
  const Module& module = is_own ? caller : imported_as(caller, whole.substr(0, dot), place);
  const std::string_view name = caller.syntax.text(path->name().back());
  const auto found = module.protocols.find(name);
  if (found != module.protocols.end()) return {&module, found->second};
  const std::string file = &module == &caller ? "this file" : sources_[module.file].name();
  throw Failure(Code::undefined, concat("there is no protocol named ", ticked(name)), {{place}},
                suggest(name, texts_of(llvm::make_first_range(module.protocols), std::identity()),
                        "declare it in " + file));
}

/// An import is visible only under the name that the `import` gives it.
const Module& Modules::imported_as(const Module& caller, const std::string& name, Span place) {
  const auto imports = llvm::make_range(caller.imports.equal_range(name));
  if (imports.empty()) {
    throw Failure(Code::undefined, concat("no module is imported as ", ticked(name)), {{place}},
                  suggest(name, texts_of(llvm::make_first_range(caller.imports), std::identity()),
                          concat("add `import ", name, ";`")));
  }
  if (std::next(imports.begin()) != imports.end()) {
    throw Failure(Code::duplicate, concat(ticked(name), " is imported twice"),
                  {{caller.syntax.span(std::next(imports.begin())->second)},
                   {caller.syntax.span(imports.begin()->second), "this is the first"}},
                  "remove one, or give it another name with `as`");
  }
  return load(caller, imports.begin()->second->path());
}

/// The folders under which `a.b.C` is looked for as `a/b/C.scr`. The first is the top of the
/// importer's own tree of packages, if its file lies where its name says.
std::vector<std::filesystem::path> Modules::folders_for(const Module& importer) const {
  if (inputs_.files == nullptr) return {};
  const std::filesystem::path own =
      std::filesystem::path(sources_[importer.file].name()).parent_path();
  llvm::SmallString<128> absolute((own / ".").string());
  std::vector<std::filesystem::path> folders;
  if (const std::size_t dot = importer.name.rfind('.');
      dot != std::string::npos && !inputs_.files->makeAbsolute(absolute)) {
    std::string package = importer.name.substr(0, dot);
    std::ranges::replace(package, '.', '/');
    const std::string folder = std::filesystem::path(absolute.c_str()).lexically_normal().string();
    if (folder.ends_with(concat("/", package, "/"))) {
      std::filesystem::path top = own;
      for (auto levels = std::ranges::count(package, '/'); levels >= 0; --levels) top /= "..";
      top = top.lexically_normal();
      folders.push_back(top == "." ? std::filesystem::path() : top);
    }
  }
  folders.push_back(own);
  llvm::append_range(folders, inputs_.import_folders);
  return folders;
}

const Module& Modules::load(const Module& importer, Tree::PathContext* path) {
  const std::string name = path->getText();
  if (const auto known = by_name_.find(name); known != by_name_.end()) return *known->second;
  const Span place = importer.syntax.span(path);
  std::string file = name;
  std::ranges::replace(file, '.', '/');
  file += ".scr";
  std::vector<std::string> searched;
  for (const std::filesystem::path& folder : folders_for(importer)) {
    searched.push_back(folder.empty() ? "the current folder" : folder.string());
    const std::string found = (folder / file).string();
    const llvm::ErrorOr<llvm::vfs::Status> status = inputs_.files->status(found);
    if (!status || !status->isRegularFile()) continue;
    const Module& module = read(found, status->getSize(), place);
    if (module.name != name) {
      throw Failure(Code::invalid, concat(found, " is not the module ", ticked(name)), {{place}},
                    concat("start that file with `module ", name, ";`"));
    }
    by_name_[name] = &module;
    return module;
  }
  throw Failure({.code = Code::undefined,
                 .message = concat("there is no file named ", ticked(file), " to import"),
                 .marks = {{place}},
                 .note = searched.empty() ? "" : "it is not in " + listed(searched, "or"),
                 .help = searched.empty() ? "a text that a program loads can import no file"
                                          : "add the folder that holds it with `-I`"});
}

const Module& Modules::read(const std::string& path, std::uint64_t size, Span imported_at) {
  bytes_ += size;
  if (bytes_ > max_source_bytes) {
    throw TooLarge(
        concat("with this file, the spec is larger than ", max_source_bytes / mebibyte, " MiB"),
        "check that it is a spec, and not a log", {{imported_at}});
  }
  const auto bytes = inputs_.files->getBufferForFile(path);
  if (!bytes) {
    throw Failure(Code::unreadable, concat("cannot read ", path, ": ", bytes.getError().message()),
                  {{imported_at}}, "");
  }
  paths_.push_back(path);
  const FileId file = sources_.add(SourceFile(path, (*bytes)->getBuffer()));
  if (Diagnostics errors; !check_is_text(sources_, file, errors))
    throw Failure(errors.sorted().front());
  return modules_.emplace_back(sources_, file);
}

}  // namespace gtc::scribble
