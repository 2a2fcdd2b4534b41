// The state that the readers of a .gt file share while they expand loops and micro-protocols: the
// names that are bound, the work spent so far, and error reporting.
//
// A *micro-protocol* is a definition with parameters. A *family* is a group of roles, messages or
// variables that share a name and differ in their indices.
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
// When something cannot be evaluated or resolved, its error is reported once and its result is
// *unknown*, which is usually an empty optional. Whatever depends on an unknown value is unknown
// too, and reports nothing. So one mistake gives one error.
//
// A micro-protocol that is never called is checked by the same means: a *trial* reads it once with
// all its arguments unknown, and makes no messages and no instances.

/// One role, or the members of a family, whose ids are consecutive.
struct RoleGroup {
  RoleId first;
  std::uint32_t size;
  bool is_family;
  /// The index, within Roles, of the declaration that it comes from.
  std::size_t declaration;
  /// Set if a key was passed for a `role` parameter. The group then has no declared role.
  std::optional<KeyId> key = {};
};

/// What a `var` declares.
using Storage = std::variant<VariableId, CollectionId>;

/// The argument for a `type` parameter.
struct TypeArgument {
  TermId term;
  /// If the argument is the bare name of a family of messages, that name. The parameter can then
  /// take an index.
  std::string_view family = {};
};

/// The value of a loop variable, a parameter or a `let`. Each kind of value has its own namespace.
struct Binding {
  std::string_view name;
  /// The alternatives are in the order of tree::Parameter::Kind. An empty optional is unknown.
  std::variant<std::optional<RoleGroup>, std::optional<TypeArgument>, std::optional<Number>,
               std::optional<Storage>>
      value;
};

using Bindings = llvm::SmallVector<Binding, 1>;

/// The names that are bound in one iteration of a loop, one instance of a micro-protocol, or the
/// body of a `let`. A null frame is the top level of the file.
struct Frame {
  const Frame* outer;
  InstanceId instance;
  bool is_trial;
  Bindings bindings;
};

/// Costs that count towards `max_expansion_steps`. A declaration costs several steps, since later
/// passes do more work for it than for a name.
inline constexpr std::size_t steps_per_declaration = 8;
inline constexpr std::size_t bytes_per_step = 32;

/// The frame that is being read, and the services that depend on it.
class Context {
 public:
  Context(Sources& sources, FileId root, const tree::Gaps& gaps, Diagnostics& diagnostics)
      : sources_(sources), root_(root), gaps_(gaps), diagnostics_(diagnostics) {}

  /// Frames live as long as the context, so a reader can keep one and `resume` it later.
  const Frame* frame() const { return frame_; }
  void resume(const Frame* frame) { frame_ = frame; }
  /// Makes a frame for a new instance, without entering it.
  const Frame* add_frame(const Frame* outer, Instance instance, Bindings bindings);
  /// Enters a frame for a trial. See Note [Unknown values].
  void begin_trial(Bindings unknown);
  /// Enters a frame that adds one binding to the current instance.
  void begin_scope(const Binding& binding);
  bool is_trial() const { return frame_ != nullptr && frame_->is_trial; }

  /// `span`, marked with the instance that is being read.
  Span here(Span span) const {
    span.instance = frame_ != nullptr ? frame_->instance : InstanceId::none;
    return span;
  }

  /// The innermost binding of this name and kind, or null if there is none.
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

  /// Counts work done at `span`. Throws TooLarge past `max_expansion_steps`.
  void spend(std::size_t steps, Span span);
  /// Counts the work of reading or copying `text`. That is free at the top level, which is read
  /// only once.
  void spend_on(std::string_view text, Span span);

  /// Reports an error at `span` in the current instance.
  void report(Code code, std::string message, Span span, std::string help);
  /// Reports that something occurs twice. The spans must already have their instances.
  void report_duplicate(std::string message, Span first, Span second, std::string help);
  /// Reports an undefined name, once for each name. `help` may search every declaration, so it is
  /// called only if the error will be shown.
  void report_undefined(std::string_view what, std::string_view name, Span use,
                        llvm::function_ref<std::string()> help);
  /// Warns of an unused declaration, unless it is imported.
  void report_unused(std::string_view what, std::string_view name, Span span, std::string help);

  /// For an error whose marks already have their instances.
  Diagnostics& diagnostics() { return diagnostics_; }
  const Sources& sources() const { return sources_; }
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
  /// How many bindings all lookups have examined. This counts towards the limit on steps.
  std::size_t passed_ = 0;
  llvm::StringSet<> reported_;
};

}  // namespace gtc::gt_frontend
