// The files of a Scribble protocol, and the lookup of the protocol that a `do` names.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/frontend/inputs.h"
#include "compiler/frontend/scribble/parse.h"

namespace gtc::scribble {

/// One parsed file.
struct Module {
  /// The file must have passed `check_is_text`. Throws Failure.
  Module(const Sources& sources, FileId source);

  /// Whether `written` names this module in its own text. The full name and the last part always
  /// do. Another end of the full name does unless an import has that name.
  bool is_named(const std::string& written) const;

  FileId file;
  Syntax syntax;
  Tree::FileContext* tree;
  /// The full name, such as `a.b.C`, or "" if the file declares none.
  std::string name;
  std::map<std::string_view, Tree::ProtocolContext*> protocols;
  /// Each import, under its alias or else under its full name.
  std::multimap<std::string, Tree::ImportingContext*> imports;
  /// Whether a pragma asks that a message's sender, or its receivers, know all that its refinements
  /// read.
  bool senders_validate;
  bool receivers_validate;
};

struct Callee {
  const Module* module;
  Tree::ProtocolContext* node;
};

/// A file and those that it imports. An import is read only once a `do` needs it, since many are
/// there for payload types alone, whose files a user of gtc need not have. Imports may form cycles.
class Modules {
 public:
  /// Parses `root`, which must have passed `check_is_text`. Throws Failure.
  Modules(Sources& sources, FileId root, const Inputs& inputs);

  const Module& root() const { return modules_.front(); }
  const std::vector<std::string>& imported_paths() const { return paths_; }

  /// The protocol that `path` names in `caller`. Throws Failure, at `place` if there is none.
  Callee find(const Module& caller, Tree::PathContext* path, Span place);

 private:
  const Module& imported_as(const Module& caller, const std::string& name, Span place);
  const Module& load(const Module& importer, Tree::PathContext* path);
  std::vector<std::filesystem::path> folders_for(const Module& importer) const;
  const Module& read(const std::string& path, std::uint64_t size, Span imported_at);

  Sources& sources_;
  const Inputs& inputs_;
  std::deque<Module> modules_;
  std::map<std::string, const Module*> by_name_;
  std::vector<std::string> paths_;
  std::uint64_t bytes_;
};

}  // namespace gtc::scribble
