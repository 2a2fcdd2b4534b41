#include "compiler/frontend/gt/read.h"

#include <llvm/Support/Path.h>

#include <deque>
#include <set>
#include <utility>
#include <vector>

#include "compiler/frontend/gt/checks/each.h"
#include "compiler/frontend/gt/checks/locals.h"
#include "compiler/frontend/gt/checks/patterns.h"
#include "compiler/frontend/gt/data/declarations.h"
#include "compiler/frontend/gt/imports.h"
#include "compiler/frontend/gt/parser/parse.h"
#include "compiler/frontend/gt/rules.h"
#include "compiler/frontend/gt/traces.h"
#include "compiler/frontend/gt/types.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

/// Builds a Protocol from a spec's declarations, which may come in any order. It evaluates the
/// constants first. Then one pass unrolls the loops and declares the names, and a second reads the
/// bodies.
class SpecReader {
 public:
  SpecReader(Sources& sources, FileId root, Linked linked, Diagnostics& diagnostics,
             Protocol earlier)
      : sources_(sources),
        diagnostics_(diagnostics),
        linked_(std::move(linked)),
        protocol_(std::move(earlier)),
        context_(sources, root, linked_.gaps, diagnostics) {
    protocol_.name = valid_utf8(llvm::sys::path::stem(sources[root].name()));
    protocol_.imports = std::move(linked_.paths);
  }

  std::optional<Protocol> read(const Inputs& inputs) && {
    for (const tree::Declaration& declaration : linked_.declarations) {
      if (const auto* constant = std::get_if<tree::Constant>(&declaration.form))
        numbers_.declare(*constant);
    }
    for (const std::string& setting : inputs.settings) apply(setting, inputs);
    numbers_.evaluate_constants();

    for (const tree::Declaration& declaration : linked_.declarations) declare(declaration);
    // Every use of a name that could not be declared would be another error.
    if (has_gaps_ || scope_.has_gaps()) return std::nullopt;
    for (const tree::Declaration& declaration : linked_.declarations) {
      if (const auto* key = std::get_if<tree::Key>(&declaration.form))
        keys_.declare(*key, declaration.description);
    }
    data_.read();
    read_messages_and_rules();
    read_types();

    const std::optional<DefinitionId> main = scope_.main();
    if (!main) return std::nullopt;
    protocol_.main = types_.reference(*main, protocol_.definitions[*main].span);
    const KeysAround around = keys_around(protocol_);
    assign_keys(protocol_, around);
    read_durations_and_traces();
    if (!diagnostics_.stopped()) keys_.report_unmentioned();
    if (diagnostics_.stopped()) return std::nullopt;
    protocol_.families = scope_.families();
    check_each(protocol_, around, diagnostics_);
    if (!diagnostics_.stopped()) check_locals(protocol_, diagnostics_);
    check_patterns(protocol_, diagnostics_);
    if (diagnostics_.stopped()) return std::nullopt;
    roles_.report_unused();
    variables_.report_unused();
    scope_.report_unused();
    return std::move(protocol_);
  }

 private:
  /// A declaration that the first pass has seen, with the frame in which to read its body.
  template <class Id, class Form>
  struct Pending {
    Id id;
    const Form* form;
    const Frame* frame;
  };

  /// Applies one `-D` option. It is added to the sources as a file of one line, so that errors can
  /// point into it.
  void apply(const std::string& setting, const Inputs& inputs) {
    const std::string option = "-D ";
    const FileId file = sources_.add(SourceFile("command-line", option + printable(setting)));
    const Span span{file, static_cast<std::uint32_t>(option.size()),
                    static_cast<std::uint32_t>(sources_[file].text().size())};
    if (data_.take_setting(span, linked_.declarations)) return;
    if (std::optional<tree::Constant> parsed = parse_setting(sources_, span, diagnostics_)) {
      if (inputs.on_unknown_setting && !numbers_.has_constant(parsed->name.text)) {
        inputs.on_unknown_setting(setting);
      } else {
        numbers_.override_with(settings_.emplace_back(std::move(*parsed)));
      }
    } else {
      context_.report(Code::usage,
                      "`-D` takes a constant's name, `=` and a whole number or a duration", span,
                      "write, say, `-D N=10` or `-D T=30s`");
    }
  }

  void declare(const tree::Declaration& declaration) {
    const auto& form = declaration.form;
    const Frame* frame = context_.frame();
    context_.spend_on(declaration.description, declaration.span);
    if (const auto* message = std::get_if<tree::Message>(&form)) {
      pending_messages_.push_back({declare_message(message->name, declaration), message, frame});
    } else if (const auto* definition = std::get_if<tree::Definition>(&form)) {
      declare_definition(*definition, declaration);
    } else if (const auto* constraint = std::get_if<tree::Constraint>(&form)) {
      constraints_.emplace_back(constraint, frame);
    } else if (const auto* variable = std::get_if<tree::Variable>(&form)) {
      has_gaps_ |= !data_.declare(*variable, declaration.description);
    } else if (const auto* claim = std::get_if<tree::Claim>(&form)) {
      data_.declare(*claim);
    } else if (const auto* assertion = std::get_if<tree::Assertion>(&form)) {
      assertions_.push_back({context_.here(declaration.span), assertion, frame});
    } else if (const auto* trace = std::get_if<tree::Trace>(&form)) {
      pending_traces_.push_back({context_.here(declaration.span), trace, frame});
    } else if (const auto* timer = std::get_if<tree::Timer>(&form)) {
      declare_timer(*timer, declaration);
    } else if (const auto* loop = std::get_if<tree::Loop>(&form)) {
      const bool is_known = numbers_.repeat(loop->range, [&] {
        for (const tree::Declaration& inner : loop->body) declare(inner);
      });
      has_gaps_ |= !is_known;
    } else if (const auto* roles = std::get_if<tree::Roles>(&form)) {
      for (const tree::Role& role : roles->roles) has_gaps_ |= !roles_.declare(role);
    } else if (frame != nullptr) {
      context_.report(Code::invalid, "this declaration cannot be in a loop", declaration.span,
                      "move it out of the `for`");
    } else if (const auto* title = std::get_if<tree::Title>(&form)) {
      name_protocol(title->name, declaration.description);
    } else if (const auto* allowed = std::get_if<tree::Allow>(&form)) {
      for (const tree::Name& code : allowed->codes) allow(code);
    }
  }

  MessageId declare_message(const tree::Member& name, const tree::Declaration& declaration) {
    const MessageId id = scope_.declare_message(name);
    protocol_.messages[id].description = declaration.description;
    return id;
  }

  void declare_definition(const tree::Definition& definition,
                          const tree::Declaration& declaration) {
    if (!definition.parameters.empty()) {
      micro_protocols_.declare(declaration);
      return;
    }
    definitions_.push_back(
        {scope_.declare_definition(definition.name), &definition.body, context_.frame()});
    add_doc_comment(declaration);
  }

  void add_doc_comment(const tree::Declaration& declaration) {
    if (declaration.description.empty() || !documented_.insert(&declaration).second) return;
    const Span signature = std::get<tree::Definition>(declaration.form).signature;
    protocol_.doc_comments.push_back(
        {on_one_line(context_.text(signature)), declaration.description});
  }

  void declare_timer(const tree::Timer& timer, const tree::Declaration& declaration) {
    if (!timer.name) {
      deadlines_.push_back({context_.here(declaration.span), &timer, context_.frame()});
      return;
    }
    const MessageId message = declare_message(*timer.name, declaration);
    const TimerId id = protocol_.timers.add({context_.here(declaration.span), {}, {}, message});
    protocol_.messages[message].timer = id;
    timers_.push_back({id, &timer, context_.frame()});
  }

  void name_protocol(const tree::Word& name, const std::string& description) {
    if (named_at_)
      context_.report_duplicate("the protocol is named twice", *named_at_, name.span,
                                "a file holds one protocol");
    named_at_ = name.span;
    protocol_.name = numbers_.nonempty_text(name).value_or("");
    protocol_.description = description;
  }

  void allow(const tree::Name& written) {
    if (const std::optional<Code> code = allowable_code(written.text)) {
      diagnostics_.allow(*code);
      return;
    }
    const std::vector<std::string> names = allowable_names();
    context_.report(Code::invalid, concat(ticked(written.text), " cannot be allowed"), written.span,
                    suggest(written.text, names, concat("`allow` takes ", listed(names, "and"))));
  }

  void read_messages_and_rules() {
    for (const auto& [id, message, frame] : pending_messages_) {
      context_.resume(frame);
      messages_.read(id, *message);
    }
    for (const auto& [constraint, frame] : constraints_) {
      context_.resume(frame);
      rules_.read(*constraint);
    }
    for (const auto& [span, deadline, frame] : deadlines_)
      timers_.push_back({protocol_.timers.add({span, {}, {}}), deadline, frame});
    for (const auto& [id, timer, frame] : timers_) {
      context_.resume(frame);
      rules_.read(id, *timer);
    }
  }

  void read_types() {
    const auto read_body = [&](const PendingDefinition& pending) {
      context_.resume(pending.frame);
      const TermId body = types_.read(*pending.body);  // which may add definitions
      protocol_.definitions[pending.id].body = body;
    };
    for (const PendingDefinition& definition : definitions_) read_body(definition);
    for (const auto& [span, assertion, frame] : assertions_) {
      context_.resume(frame);
      protocol_.assertions.push_back(
          {assertion->kind, span, scope_.messages(assertion->first),
           scope_.messages(assertion->second),
           assertion->pattern ? std::optional(types_.read(*assertion->pattern)) : std::nullopt});
    }
    while (const std::optional<PendingDefinition> instance = micro_protocols_.next_pending())
      read_body(*instance);

    for (const MicroProtocols::MicroProtocol& each : micro_protocols_.all()) {
      if (each.is_called) {
        add_doc_comment(*each.declaration);
        continue;
      }
      Bindings arguments;
      for (const tree::Parameter& parameter : each.definition().parameters)
        arguments.push_back(unknown(parameter));
      context_.resume(each.frame);
      context_.begin_trial(std::move(arguments));
      types_.read(each.definition().body);
    }
    context_.resume(nullptr);
    messages_.finish();
  }

  /// These come last. A duration may read the keys of a timeout, and a trace may name an inline
  /// message.
  void read_durations_and_traces() {
    for (const auto& [id, timer, frame] : timers_) {
      context_.resume(frame);
      rules_.read_computed_duration(id, *timer);
    }
    for (const auto& [span, trace, frame] : pending_traces_) {
      context_.resume(frame);
      traces_.read(*trace, span);
    }
    context_.resume(nullptr);
  }

  Sources& sources_;
  Diagnostics& diagnostics_;
  Linked linked_;
  std::deque<tree::Constant> settings_;
  Protocol protocol_;

  Context context_;
  Numbers numbers_{context_};
  Roles roles_{context_, numbers_, protocol_};
  Scope scope_{context_, numbers_, roles_, protocol_};
  Variables variables_{context_, numbers_, protocol_};
  KeyTable keys_{context_, numbers_, roles_, variables_, protocol_};
  Reader base_{context_, numbers_, roles_, scope_, variables_, keys_, protocol_};
  FormulaReader formulas_{base_};
  DataReader data_{base_, formulas_};
  MessageReader messages_{base_, formulas_};
  RuleReader rules_{base_, formulas_};
  TraceReader traces_{base_};
  MicroProtocols micro_protocols_{base_};
  TypeReader types_{base_, formulas_, messages_, micro_protocols_};

  std::optional<Span> named_at_;
  bool has_gaps_ = false;
  std::set<const tree::Declaration*> documented_;
  std::vector<Pending<MessageId, tree::Message>> pending_messages_;
  std::vector<Pending<TimerId, tree::Timer>> timers_;
  /// Deadlines wait here, since their timers are numbered after those of all the timeouts.
  std::vector<Pending<Span, tree::Timer>> deadlines_;
  std::vector<std::pair<const tree::Constraint*, const Frame*>> constraints_;
  std::vector<Pending<Span, tree::Assertion>> assertions_;
  std::vector<Pending<Span, tree::Trace>> pending_traces_;
  std::vector<PendingDefinition> definitions_;
};

}  // namespace

std::optional<Protocol> read(Sources& sources, FileId file, const Inputs& inputs,
                             Diagnostics& diagnostics, Protocol earlier) {
  std::optional<Linked> linked = link(sources, file, inputs, diagnostics);
  if (!linked) return std::nullopt;
  return SpecReader(sources, file, std::move(*linked), diagnostics, std::move(earlier))
      .read(inputs);
}

}  // namespace gtc::gt_frontend
