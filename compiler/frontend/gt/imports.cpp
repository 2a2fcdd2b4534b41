#include "compiler/frontend/gt/imports.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>
#include <set>
#include <utility>

#include "compiler/frontend/gt/library.h"
#include "compiler/frontend/gt/parser/parse.h"
#include "compiler/frontend/read.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

bool defines_main(const tree::Declaration& declaration) {
  const auto* definition = std::get_if<tree::Definition>(&declaration.form);
  return definition != nullptr && definition->name.name.text == "main";
}

void remove_examples(std::vector<tree::Declaration>& declarations) {
  std::erase_if(declarations, [](const tree::Declaration& declaration) {
    return std::holds_alternative<tree::Trace>(declaration.form);
  });
  for (tree::Declaration& declaration : declarations) {
    if (auto* loop = std::get_if<tree::Loop>(&declaration.form)) remove_examples(loop->body);
  }
}

/// Removes what an import leaves out: the file's `protocol`, its `main`, and the examples of that
/// `main`. In a file that has no `main`, the examples can only be meant for the importer's.
void remove_private_declarations(std::vector<tree::Declaration>& declarations) {
  if (llvm::any_of(declarations, defines_main)) remove_examples(declarations);
  std::erase_if(declarations, [](const tree::Declaration& declaration) {
    return std::holds_alternative<tree::Title>(declaration.form) || defines_main(declaration);
  });
}

/// Parses a file and, depth first, the files that it imports.
class Linker {
 public:
  Linker(Sources& sources, const Inputs& inputs, Diagnostics& diagnostics)
      : sources_(sources), inputs_(inputs), diagnostics_(diagnostics) {}

  std::optional<Linked> link(FileId root) && {
    bytes_ = sources_[root].text().size();
    if (!add_file(root, {identity_of(sources_[root].name()), {}, /*is_built_in=*/false}))
      return std::nullopt;
    if (!translated_.empty()) share_declarations();
    return std::move(linked_);
  }

 private:
  struct OpenFile {
    std::string identity;
    Span imported_at;
    bool is_built_in;
  };

  /// Returns a name for the file that is the same whichever path leads to it.
  std::string identity_of(const std::string& path) const {
    llvm::SmallString<128> real;
    return inputs_.files == nullptr || inputs_.files->getRealPath(path, real) ? path
                                                                              : std::string(real);
  }

  /// The size of the regular file at `path`, if there is one.
  std::optional<std::uint64_t> size_of(const std::string& path) const {
    const llvm::ErrorOr<llvm::vfs::Status> status = inputs_.files->status(path);
    return status && status->isRegularFile() ? std::optional(status->getSize()) : std::nullopt;
  }

  /// Parses the file, and adds its declarations and imports. Returns false if it is not text.
  bool add_file(FileId file, OpenFile opened) {
    std::optional<std::vector<tree::Declaration>> parsed =
        parse(sources_, file, linked_.gaps, diagnostics_);
    if (!parsed) return false;
    if (!open_.empty()) remove_private_declarations(*parsed);
    seen_.insert(opened.identity);
    open_.push_back(std::move(opened));
    for (tree::Declaration& declaration : *parsed) {
      if (const auto* import = std::get_if<tree::Import>(&declaration.form)) {
        if (!follow(import->path)) linked_.gaps.hide_all = true;
      } else {
        linked_.declarations.push_back(std::move(declaration));
      }
    }
    open_.pop_back();
    return true;
  }

  bool fail(Code code, std::string message, Span span, std::string help) {
    diagnostics_.report(code, std::move(message), {{span}}, std::move(help));
    return false;
  }

  /// The folders in which to look for an import. A built-in file imports only built-in files, so
  /// that no file on disk can replace a part of the library.
  std::vector<std::filesystem::path> folders_for(FileId importer) const {
    if (open_.back().is_built_in || inputs_.files == nullptr) return {};
    std::vector all{std::filesystem::path(sources_[importer].name()).parent_path()};
    llvm::append_range(all, inputs_.import_folders);
    return all;
  }

  /// Adds the file that an import names. Returns false if its declarations are missing.
  bool follow(const tree::Word& word) {
    const std::string& name = word.texts.front();
    if (!word.holes.empty() || name.find('\0') != std::string::npos)
      return fail(Code::invalid, "a file's name is plain text", word.span,
                  "write it out, with no `${...}`");
    if (open_.size() > max_nesting) {
      throw TooLarge(concat("imports nest more than ", max_nesting, " deep"),
                     "import the files side by side", {{word.span}});
    }
    for (const std::filesystem::path& folder : folders_for(word.span.file)) {
      const std::string path = (folder / name).string();
      if (!size_of(path)) continue;
      const OpenFile opened{identity_of(path), word.span, /*is_built_in=*/false};
      return seen_.contains(opened.identity) ? check_no_cycle(opened) : read(path, opened);
    }
    std::optional<SourceFile> file = built_in(name);
    if (!file) return report_missing(word);
    const OpenFile opened{file->name(), word.span, /*is_built_in=*/true};
    return seen_.contains(opened.identity) || add_file(sources_.add(std::move(*file)), opened);
  }

  bool read(const std::string& path, const OpenFile& opened) {
    bytes_ += size_of(path).value_or(0);
    if (bytes_ > max_source_bytes) {
      throw TooLarge(
          concat("with this file, the spec is larger than ", max_source_bytes / mebibyte, " MiB"),
          "check that it is a spec, and not a log", {{opened.imported_at}});
    }
    const auto bytes = inputs_.files->getBufferForFile(path);
    if (!bytes) {
      return fail(Code::unreadable, concat("cannot read ", path, ": ", bytes.getError().message()),
                  opened.imported_at, "");
    }
    linked_.paths.push_back(path);
    const FileId file = sources_.add(SourceFile(path, (*bytes)->getBuffer()));
    if (notation_of(path) == Notation::gt) return add_file(file, opened);
    try {
      std::optional<Translation> text = inputs_.translate_import(file);
      return text &&
             add_file(*translated_.insert(sources_.add(file, std::move(*text))).first, opened);
    } catch (const Failure& failure) {
      Diagnostic error = failure.diagnostic();
      error.marks.push_back({opened.imported_at});
      diagnostics_.report(std::move(error));
      return false;
    }
  }

  /// Other notations cannot take their roles and messages from a file that they share. So a role
  /// that is declared elsewhere is not declared again for them, nor is a message with the same
  /// text.
  void share_declarations() {
    std::set<std::string> roles;
    std::set<std::string> messages;
    const auto is_repeated = [&](tree::Declaration& declaration, bool is_translated) {
      if (translated_.contains(declaration.span.file) != is_translated) return false;
      if (auto* list = std::get_if<tree::Roles>(&declaration.form)) {
        std::erase_if(list->roles, [&](const tree::Role& each) {
          return !roles.insert(each.name.texts.front()).second && is_translated;
        });
      }
      return std::holds_alternative<tree::Message>(declaration.form) &&
             !messages.insert(on_one_line(sources_[declaration.span.file].text(declaration.span)))
                  .second &&
             is_translated;
    };
    for (const bool is_translated : {false, true}) {
      std::vector<tree::Declaration> kept;
      for (tree::Declaration& each : linked_.declarations) {
        if (!is_repeated(each, is_translated)) kept.push_back(std::move(each));
      }
      linked_.declarations = std::move(kept);
    }
  }

  /// Reports an error if a file that is imported again is still being read. Either way its
  /// declarations are not missing, so this returns true.
  bool check_no_cycle(const OpenFile& again) {
    const auto first = std::ranges::find(open_, again.identity, &OpenFile::identity);
    if (first == open_.end()) return true;
    Diagnostic error{.code = Code::invalid,
                     .marks = {{again.imported_at, "this closes the cycle"}},
                     .help = "move what the files share into one that imports none of them"};
    std::vector<std::string> names;
    for (const OpenFile& each : llvm::make_range(first + 1, open_.end())) {
      if (names.empty()) error.marks.push_back({each.imported_at, "and this opens it"});
      names.push_back(sources_[each.imported_at.file].name());
    }
    names.push_back(sources_[again.imported_at.file].name());
    names.push_back(names.front());
    error.message = concat(names.front(), " imports itself");
    if (names.size() > 2) error.note = "the cycle is " + abridged(names, 10, " -> ");
    diagnostics_.report(std::move(error));
    return true;
  }

  bool report_missing(const tree::Word& word) {
    const std::string& name = word.texts.front();
    std::vector<std::string> places;
    std::vector<std::string> candidates;
    for (const std::filesystem::path& folder : folders_for(word.span.file)) {
      places.push_back(folder.empty() ? "the current folder" : folder.string());
      if (size_of((folder / name).string() + ".gt")) candidates.push_back(name + ".gt");
    }
    places.emplace_back("the built-in library");
    for (const auto& [own, text] : embedded::library) candidates.emplace_back(own);
    const std::string spelt = name.ends_with(".gt") ? name : name + ".gt";
    diagnostics_.report(
        {.code = Code::undefined,
         .message = concat("there is no file named ", ticked(name), " to import"),
         .marks = {{word.span}},
         .note = "it is not in " + listed(places, "or"),
         .help = llvm::is_contained(candidates, spelt)
                     ? concat("did you mean ", ticked(spelt), "?")
                     : suggest(spelt, candidates,
                               concat(inputs_.files != nullptr
                                          ? "add its folder with `-I`"
                                          : "a text that a program loads can import no file",
                                      "; `gtc doc` lists the library"))});
    return false;
  }

  Sources& sources_;
  const Inputs& inputs_;
  Diagnostics& diagnostics_;
  Linked linked_;
  /// The chain of imports that leads to the file being read, with the root first.
  std::vector<OpenFile> open_;
  /// The identities of all the files that have been parsed.
  std::set<std::string> seen_;
  /// The imports that were made from other notations.
  std::set<FileId> translated_;
  std::size_t bytes_ = 0;
};

}  // namespace

std::optional<Linked> link(Sources& sources, FileId root, const Inputs& inputs,
                           Diagnostics& diagnostics) {
  return Linker(sources, inputs, diagnostics).link(root);
}

}  // namespace gtc::gt_frontend
