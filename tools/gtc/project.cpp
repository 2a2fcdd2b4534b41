// gtc project: can the roles follow the protocol, each on its own?
#include "compiler/driver/project.h"

#include "compiler/support/text.h"
#include "tools/gtc/roles.h"

namespace gtc::tool {
namespace {

using Verdict = Implementability::Verdict;

struct Projection {
  struct Role {
    std::string name;
    std::size_t states;
    std::size_t transitions;
    bool is_agent;
  };

  struct Step {
    std::string role;
    bool is_send;
    std::string symbol;
  };

  std::string protocol;
  Implementability answer;
  std::vector<Role> roles = {};
  /// Those of the answer's execution.
  std::vector<Step> steps = {};
};

const char* name(Order order) { return order == Order::strict ? "strict" : "causal"; }

const char* name(Verdict verdict) {
  if (verdict == Verdict::implementable) return "implementable";
  return verdict == Verdict::bounded ? "bounded" : "unimplementable";
}

std::string as_text(const std::string& spec, const Projection& found, Order order) {
  const Channels& channels = found.answer.channels;
  const char* kind = channels.keep_order ? "FIFO" : "unordered";
  std::string line = concat(display_name(spec), ": ", name(found.answer.verdict), ": ");
  if (found.answer.verdict == Verdict::implementable) {
    line += concat("the roles follow ", found.protocol, " in the ", name(order), " order, over ",
                   kind, " channels of any size");
  } else {
    line +=
        concat("no violation of ", found.protocol, " in the ", name(order), " order with up to ",
               counted(channels.bound, "message"), " in each ", kind, " channel",
               order == Order::causal
                   ? concat(" and no role over ", channels.most_ahead(), " events ahead")
                   : "",
               "; that is no proof");
  }
  std::string text = printable(line) + "\n";
  for (const Projection::Role& role : found.roles) {
    text +=
        concat("  ", printable(role.name), role.is_agent ? " (an agent)" : "", ": ",
               counted(role.states, "state"), ", ", counted(role.transitions, "transition"), "\n");
  }
  return text;
}

void write_keys(llvm::json::OStream& json, const Projection& found, Order order) {
  const auto& [verdict, is_by_exact_check, channels, execution] = found.answer;
  json.attribute("verdict", name(verdict));
  json.attribute("order", name(order));
  json.attribute("method", is_by_exact_check ? "exact" : "search");
  json.attribute("channels", channels.keep_order ? "fifo" : "unordered");
  json.attribute("bound",
                 verdict == Verdict::bounded ? llvm::json::Value(channels.bound) : nullptr);
  json.attributeObject("roles", [&] {
    for (const Projection::Role& role : found.roles) {
      json.attributeObject(role.name, [&] {
        json.attribute("states", role.states);
        json.attribute("transitions", role.transitions);
        json.attribute("agent", role.is_agent);
      });
    }
  });
  llvm::json::Array sends;
  llvm::json::Array steps;
  for (const auto& [role, is_send, symbol] : found.steps) {
    if (is_send) sends.push_back(symbol);
    steps.push_back(llvm::json::Object{
        {"role", role}, {"action", is_send ? "send" : "receive"}, {"symbol", symbol}});
  }
  const bool has_failed = verdict == Verdict::unimplementable;
  json.attribute("trace", has_failed ? llvm::json::Value(std::move(sends)) : nullptr);
  json.attribute("execution", has_failed ? llvm::json::Value(std::move(steps)) : nullptr);
}

}  // namespace

Outcome run_project(const SharedOptions& shared, const std::string& spec,
                    const RoleOptions& options) {
  const bool is_strict =
      options.order.empty() ? notation_of(spec) == Notation::gt : options.order == "strict";
  const Order order = is_strict ? Order::strict : Order::causal;
  const Deepening deepening = options.bound == 0 ? Deepening::on : Deepening::off;
  Job job(shared, spec);
  std::optional<Projection> found;
  const bool has_bad_agent =
      run_deployed(job, options, [&](const Deployment& deployment, WorkBudget& work) {
        found = {deployment.protocol().name,
                 check_implementable(deployment, order, options.channels(), deepening, work,
                                     job.diagnostics())};
        for (const RoleId role : deployment.protocol().roles.ids()) {
          const Automaton& local = deployment.network().locals[role];
          found->roles.push_back({deployment.name(role), local.state_count(), local.edge_count(),
                                  deployment.is_agent(role)});
        }
        for (const auto [role, label] : found->answer.execution)
          found->steps.push_back({deployment.name(role),
                                  deployment.network().routes[label].from == role,
                                  deployment.name(label)});
        // `--werror` rejects every `bounded` verdict, whose line says how far the search went.
        const bool has_line = job.is_accepted() || (found->answer.verdict == Verdict::bounded &&
                                                    !job.diagnostics().stopped());
        if (has_line && !shared.is_json()) job.write(standard_stream, as_text(spec, *found, order));
      });
  const Outcome outcome = job.report("", [&](llvm::json::OStream& json) {
    if (found) {
      write_keys(json, *found, order);
    } else {
      json.attribute("verdict", nullptr);
    }
  });
  return has_bad_agent ? Outcome::bad_call : outcome;
}

}  // namespace gtc::tool
