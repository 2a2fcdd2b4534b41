// Where the front end is in expanding loops and micro-protocols, and what that may still cost.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "compiler/frontend/gt/parser/tree.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

// Note [Unknown values]
//
// Whatever has failed, and has said why, is unknown. What depends on it is unknown too, and says
// nothing more. A micro-protocol that nobody calls is checked by the same means: a *trial* reads it
// once with all its arguments unknown, and makes no messages and no instances.

/// One role, or the members of a family, whose ids are consecutive.
struct RoleGroup {
  RoleId first;
  std::uint32_t size;
  bool is_family;
  /// Which of the roles and families it is, or is a member of.
  std::size_t declaration;
};

struct TypeArgument {
  TermId term;
  /// If it is the bare name of a family of messages, so that it can take an index.
  std::string_view family = {};
};

/// Of a loop's variable, a parameter or a `let`. Each kind has names of its own.
struct Binding {
  std::string_view name;
  /// In the order of tree::Parameter::Kind.
  std::variant<std::optional<RoleGroup>, std::optional<TypeArgument>, std::optional<Number>,
               std::optional<VariableId>>
      value;
};

using Bindings = llvm::SmallVector<Binding, 1>;

/// A round of a loop, an instance of a micro-protocol, or the body of a `let`. Null stands for the
/// top of the file.
struct Frame {
  const Frame* outer;
  InstanceId instance;
  bool is_trial;
  Bindings bindings;
};

/// What a new role, message or definition weighs, for all that later passes do with it.
inline constexpr std::size_t steps_per_declaration = 8;
inline constexpr std::size_t bytes_per_step = 32;

class Context {
 public:
  Context(Sources& sources, FileId root, const tree::Gaps& gaps, Diagnostics& diagnostics)
      : sources_(sources), root_(root), gaps_(gaps), diagnostics_(diagnostics) {}

  /// A frame lasts as long as the context, so reading can go back to it.
  const Frame* frame() const { return frame_; }
  void resume(const Frame* frame) { frame_ = frame; }
  const Frame* add_frame(const Frame* outer, Instance instance, Bindings bindings);
  void begin_trial(Bindings unknown);
  /// Adds a name within the present instance.
  void begin_scope(const Binding& binding);
  bool is_trial() const { return frame_ != nullptr && frame_->is_trial; }

  /// The same text, in the instance that is being read.
  Span here(Span span) const {
    span.instance = frame_ != nullptr ? frame_->instance : InstanceId::none;
    return span;
  }

  /// Null if no loop or parameter has this name and kind.
  template <class Value>
  const std::optional<Value>* bound(std::string_view name) {
    for (const Frame* frame = frame_; frame != nullptr; frame = frame->outer) {
      for (const Binding& binding : frame->bindings) {
        ++passed_;
        const auto* value = std::get_if<std::optional<Value>>(&binding.value);
        if (value != nullptr && binding.name == name) return value;
      }
    }
    return nullptr;
  }

  template <class Value>
  void add_bound_names(std::vector<std::string>& names) const {
    for (const Frame* frame = frame_; frame != nullptr; frame = frame->outer) {
      for (const Binding& binding : frame->bindings) {
        if (std::holds_alternative<std::optional<Value>>(binding.value))
          names.emplace_back(binding.name);
      }
    }
  }

  /// Throws TooLarge past `max_expansion_steps`.
  void spend(std::size_t steps, Span span);
  /// For reading or copying `text`. Outside every frame it is read only once, and is free.
  void spend_on(std::string_view text, Span span);

  /// These place a bare span in the current instance, and leave marks as they are.
  void report(Code code, std::string message, Span span, std::string help);
  void report(Diagnostic diagnostic) { diagnostics_.report(std::move(diagnostic)); }
  void report_duplicate(std::string message, Span first, Span second, std::string help);
  /// Once for each name. `help` may search every declaration, so it runs only if it will be shown.
  void report_undefined(std::string_view what, std::string_view name, Span use,
                        llvm::function_ref<std::string()> help);
  /// Nothing that is imported need be used.
  void report_unused(std::string_view what, std::string_view name, Span span, std::string help);

  FileId root() const { return root_; }
  bool is_imported(Span span) const { return span.file != root_; }
  bool wants(Code code) const { return diagnostics_.wants(code); }
  const tree::Gaps& gaps() const { return gaps_; }
  std::string_view text(Span span) const { return sources_[span.file].text(span); }

 private:
  Sources& sources_;
  FileId root_;
  const tree::Gaps& gaps_;
  Diagnostics& diagnostics_;
  std::deque<Frame> frames_;
  const Frame* frame_ = nullptr;
  std::size_t steps_ = 0;
  /// The bindings that lookups have gone through.
  std::size_t passed_ = 0;
  llvm::StringSet<> reported_;
};

}  // namespace gtc::gt_frontend
