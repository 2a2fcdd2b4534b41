#include "compiler/frontend/gt/context.h"

#include <utility>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {

const Frame* Context::add_frame(const Frame* outer, Instance instance, Bindings bindings) {
  return &frames_.emplace_back(
      Frame{outer, sources_.add(std::move(instance)), is_trial(), std::move(bindings)});
}

void Context::begin_trial(Bindings unknown) {
  frame_ = &frames_.emplace_back(Frame{frame_, here({}).instance, true, std::move(unknown)});
}

void Context::begin_scope(const Binding& binding) {
  frame_ = &frames_.emplace_back(Frame{frame_, here({}).instance, is_trial(), {binding}});
}

void Context::spend(std::size_t steps, Span span) {
  constexpr std::size_t bindings_per_step = 64;
  steps_ += steps;
  if (steps_ + (passed_ / bindings_per_step) <= max_expansion_steps) return;
  throw TooLarge(concat("loops, families and micro-protocols take more than ",
                        counted(max_expansion_steps, "step"), " to expand"),
                 "lower the bounds, or nest fewer loops",
                 {{here(span), "the limit is passed here"}});
}

void Context::spend_on(std::string_view text, Span span) {
  if (frame_ != nullptr) spend(1 + (text.size() / bytes_per_step), span);
}

void Context::report(Code code, std::string message, Span span, std::string help) {
  diagnostics_.report(code, std::move(message), {{here(span)}}, std::move(help));
}

void Context::report_duplicate(std::string message, Span first, Span second, std::string help) {
  diagnostics_.report(Code::duplicate, std::move(message),
                      {{second, "and again here"}, {first, "first here"}}, std::move(help));
}

void Context::report_undefined(std::string_view what, std::string_view name, Span use,
                               llvm::function_ref<std::string()> help) {
  const std::string_view written = text(use);
  if (gaps_.may_hide(written.substr(0, written.find('[')))) return;
  std::string message = concat("there is no ", what, " named ", ticked(name));
  if (!reported_.insert(message).second) return;
  report(Code::undefined, std::move(message), use, wants(Code::undefined) ? help() : "");
}

void Context::report_unused(std::string_view what, std::string_view name, Span span,
                            std::string help) {
  if (is_imported(span)) return;
  diagnostics_.report(Code::unused, concat("nothing uses the ", what, " ", ticked(name)), {{span}},
                      std::move(help));
}

}  // namespace gtc::gt_frontend
