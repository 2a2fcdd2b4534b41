#include <cassert>
#include <utility>

#include "backends/reports/reports.h"
#include "compiler/support/text.h"

namespace gtc::reports {
namespace {

using Verdict = Implementability::Verdict;

const char* order_name(Order order) { return order == Order::strict ? "strict" : "causal"; }

const char* verdict_name(Verdict verdict) {
  if (verdict == Verdict::implementable) return "implementable";
  return verdict == Verdict::bounded ? "bounded" : "unimplementable";
}

std::string explain_verdict(const Projection& projection) {
  const auto& [deployment, order, answer] = projection;
  assert(answer.verdict != Verdict::unimplementable && "a failure is shown as a diagnostic");
  const std::string subject =
      concat(deployment.protocol().name, " in the ", order_name(order), " order");
  const char* kind = answer.channels.keep_order ? "FIFO" : "unordered";
  if (answer.verdict == Verdict::implementable)
    return concat("the roles follow ", subject, ", over ", kind, " channels of any size");
  return concat("no violation of ", subject, " with up to ",
                counted(answer.channels.bound, "message"), " in each ", kind, " channel",
                order == Order::causal
                    ? concat(" and no role over ", answer.channels.most_ahead(), " events ahead")
                    : "",
                deployment.is_complete() ? "" : ", and a few values of each field, input and key",
                "; that is no proof");
}

}  // namespace

std::string projection_text(const std::string& file, const Projection& projection) {
  const Deployment& deployment = projection.deployment;
  const char* verdict = verdict_name(projection.answer.verdict);
  std::string text = printable(concat(file, ": ", verdict, ": ", explain_verdict(projection)));
  for (const RoleId role : deployment.roles()) {
    const ViewSize size = projection.answer.sizes[role];
    text += concat("\n  ", printable(deployment.name(role)),
                   deployment.is_agent(role) ? " (an agent)" : "", ": ",
                   counted(size.states, "state"), ", ", counted(size.transitions, "transition"));
  }
  return text + "\n";
}

void write_projection_keys(llvm::json::OStream& json, const Projection& projection) {
  using llvm::json::Value;
  const Deployment& deployment = projection.deployment;
  const auto& [verdict, is_by_exact_check, channels, execution, sizes] = projection.answer;
  json.attribute("verdict", verdict_name(verdict));
  json.attribute("order", order_name(projection.order));
  json.attribute("method", is_by_exact_check ? "exact" : "search");
  json.attribute("channels", channels.keep_order ? "fifo" : "unordered");
  json.attribute("bound", verdict == Verdict::bounded ? Value(channels.bound) : nullptr);
  json.attributeObject("roles", [&] {
    for (const RoleId role : deployment.roles()) {
      const ViewSize size = projection.answer.sizes[role];
      json.attributeObject(deployment.name(role), [&] {
        json.attribute("states", size.states);
        json.attribute("transitions", size.transitions);
        json.attribute("agent", deployment.is_agent(role));
      });
    }
  });
  llvm::json::Array sends;
  llvm::json::Array steps;
  for (const auto [role, label] : execution) {
    const bool is_send = deployment.network().routes[label].from == role;
    if (is_send) sends.push_back(deployment.name(label));
    const char* other = deployment.network().is_message(label) ? "receive" : "timeout";
    steps.push_back(llvm::json::Object{{"role", deployment.name(role)},
                                       {"action", is_send ? "send" : other},
                                       {"symbol", deployment.name(label)}});
  }
  const bool has_failed = verdict == Verdict::unimplementable;
  json.attribute("trace", has_failed ? Value(std::move(sends)) : nullptr);
  json.attribute("execution", has_failed ? Value(std::move(steps)) : nullptr);
}

}  // namespace gtc::reports
