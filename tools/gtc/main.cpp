// The command line: the name and help of each command and option, and the member of commands.h that
// it sets. This is the only file that includes CLI11, which takes long to compile.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <limits>
#include <new>
#include <sstream>

#include "backends/cpp/data/capacities.h"
#include "compiler/support/render.h"
#include "compiler/support/text.h"
#include "tools/gtc/command_texts.h"
#include "tools/gtc/commands.h"
#include "tools/gtc/console.h"
#include "tools/gtc/out_of_memory.h"

namespace gtc::tool {
namespace {

Duration parse_positive_duration(const char* option, const std::string& text) {
  const Duration duration = parse_duration(text).value_or(Duration());
  if (duration > Duration()) return duration;
  throw Failure(Code::usage, concat(ticked(option), " cannot read the duration ", ticked(text)),
                "write a positive number and ms, s, min, h or d, as in `30s`");
}

std::optional<Duration> parse_duration_if_any(const char* option, const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(parse_positive_duration(option, text));
}

service::StreamPartition parse_partition(const char* option, const std::string& text) {
  const auto [number, count] = llvm::StringRef(text).split('/');
  service::StreamPartition partition{};
  if (number.getAsInteger(10, partition.number) || count.getAsInteger(10, partition.count) ||
      partition.number >= partition.count)
    throw Failure(Code::usage, concat(ticked(option), " takes K/N, not ", ticked(text)),
                  "K is from 0 to N - 1, so two partitions are `0/2` and `1/2`");
  return partition;
}

double parse_share(const char* option, const std::string& text) {
  double share = 0;
  if (llvm::to_float(text, share) && !text.empty() && share >= 0 && share < 1) return share;
  throw Failure(Code::usage,
                concat(ticked(option), " takes a share from 0 to below 1, not ", ticked(text)),
                "for one conversation in twenty, write `0.05`");
}

std::string parse_encoding(const char* /*option*/, const std::string& name) {
  monitor::transcoding_filter(name);
  return name;
}

std::string parse_records(const char* /*option*/, const std::string& pointer) {
  service::check_records_pointer(pointer);
  return pointer;
}

std::string from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The check for an option that an unset variable of the shell must not turn off.
std::string refuse_empty(const std::string& text) { return text.empty() ? "it is empty" : ""; }

std::vector<std::string> spellings_of(const CLI::Option& option) {
  std::vector<std::string> all =
      texts_of(option.get_snames(), [](const auto& name) { return "-" + name; });
  for (const std::string& name : option.get_lnames()) all.push_back("--" + name);
  return all;
}

/// One command while it is declared. There is a function for each kind of option, which binds the
/// option to `target`.
class Command {
 public:
  Command(CLI::App& app, const char* name, const char* help, std::function<Outcome()> run,
          Outcome& outcome)
      : app_(app.add_subcommand(name, help)) {
    app_->callback([parsers = parsers_, action = std::move(run), &outcome] {
      for (const std::function<void()>& parse : *parsers) parse();
      outcome = action();
    });
  }

  /// Lists the following options under this heading in the help.
  void group(const char* heading) { app_->option_defaults()->group(heading); }

  template <class Target>
  CLI::Option* argument(const char* name, Target& target, const char* help) {
    return app_->add_option(name, target, help);
  }

  CLI::Option* flag(const char* name, bool& target, const char* help) {
    return app_->add_flag(name, target, help);
  }

  template <class Target>
  CLI::Option* text(const char* name, const char* type, Target& target, const std::string& help) {
    return app_->add_option(name, target, help)->type_name(type);
  }

  CLI::Option* repeatable(const char* name, const char* type, std::vector<std::string>& target,
                          const std::string& help) {
    // CLI11 would split an argument in brackets into a list, as `[a,b]`, if it took several.
    return text(name, type, target, help)->allow_extra_args(false);
  }

  /// `parse(name, text)` gives the value, or throws Failure. It is called just before the command
  /// runs, so that a bad value does not get in the way of `--help`.
  template <class Target, class Parse>
  CLI::Option* parsed(const char* name, const std::string& type, Target& target, Parse parse,
                      const std::string& help) {
    const auto defer = [parsers = parsers_, name, parse = std::move(parse),
                        &target](const std::string& given) {
      parsers->emplace_back([name, parse, given, &target] { target = parse(name, given); });
    };
    return app_->add_option_function<std::string>(name, defer, help)->type_name(type);
  }

  template <class Target>
  CLI::Option* duration(const char* name, Target& target, const char* help) {
    return parsed(name, "DURATION", target, parse_positive_duration, help);
  }

  /// The option takes one of several words, each of which stands for a value.
  template <class Target>
  CLI::Option* choice(const char* name, const std::vector<std::pair<std::string, Target>>& choices,
                      Target& target, const char* help) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& each : choices) words.push_back(each.first);
    const auto value_of = [choices](const char* /*option*/, const std::string& word) {
      return std::ranges::find(choices, word, &std::pair<std::string, Target>::first)->second;
    };
    return parsed(name, llvm::join(words, "|"), target, value_of, help)
        ->check(CLI::IsMember(words).description(""));
  }

  /// CLI::Range would take `010` for 8, and name C++ types in its message.
  template <class Target>
  CLI::Option* number(const char* name, std::size_t least, std::size_t most, Target& target,
                      const std::string& help) {
    const auto check = [=](const std::string& given) {
      std::size_t value = 0;
      const bool is_valid =
          !llvm::StringRef(given).getAsInteger(10, value) && given == std::to_string(value);
      if (is_valid && value >= least && value <= most) return std::string();
      return concat(ticked(given), " is not a whole number from ", least, " to ", most);
    };
    return text(name, "N", target, help)->check(check);
  }

 private:
  using Parsers = std::vector<std::function<void()>>;

  CLI::App* app_;
  std::shared_ptr<Parsers> parsers_ = std::make_shared<Parsers>();
};

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "gtc " GTC_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Exit status: 0 yes, 1 no, 2 bad call or unreadable input, 3 over a limit.");

    for (Command each : {add_check(), add_compare(), add_compile(), add_draw(), add_export(),
                         add_monitor(), add_simulate(), add_skeleton()}) {
      add_shared_options(each);
      each.text("--role", "ROLE", shared_.role, "Take only what this role sends and receives");
    }
    for (Command each : {add_project(), add_contract(), add_proxy(), add_test()})
      add_shared_options(each);
    add_doc();
    add_learn();
    add_descriptions();
  }

  Outcome run(int argc, char** argv) {
    try {
      std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
      if (llvm::any_of(arguments,
                       [](const std::string& each) { return each.starts_with("--config"); }))
        shared_.config.apply(arguments, option_shapes());
      std::ranges::reverse(arguments);  // as CLI11 wants them
      app_.parse(arguments);
      if (app_.get_subcommands().empty()) llvm::errs() << app_.help();
    } catch (const CLI::Success& request) {
      std::ostringstream text;
      app_.exit(request, text);
      if (!write_output(standard_stream, text.str())) outcome_ = Outcome::accepted;
    } catch (const std::bad_alloc&) {
      exit_out_of_memory();
    } catch (const CLI::ParseError& error) {
      print_error(usage_error(error.what(), argc > 1 ? argv[1] : ""));
    } catch (const Failure& failure) {
      print_error(failure.diagnostic());
    }
    return outcome_;
  }

 private:
  Command add_command(const char* name, const char* help, std::function<Outcome()> action) {
    names_.emplace_back(name);
    Command command(app_, name, help, std::move(action), outcome_);
    command.text("--config", "FILE", config_path_, "Take further options from this TOML file")
        ->check(refuse_empty);
    return command;
  }

  OptionShapes option_shapes() const {
    OptionShapes shapes;
    for (const std::string& command : names_) {
      for (const CLI::Option* option : app_.get_subcommand(command)->get_options()) {
        const std::string type = option->get_type_name();
        const OptionShape shape{.spellings = spellings_of(*option),
                                .is_flag = option->get_expected_max() == 0,
                                .is_repeatable = option->get_expected_max() > 1,
                                .is_path = type.starts_with("FILE") || type.starts_with("DIR")};
        const std::string name = option->get_single_name();
        if (option->nonpositional() && name != "help" && name != "config")
          shapes[command][name] = shape;
      }
    }
    return shapes;
  }

  Command add_check() {
    Command check = add_command("check", "Run every check and say what the automaton is like",
                                [this] { return run_check(shared_, check_); });
    const char* specs = "The specs, in any notation, or - for standard input";
    check.argument("SPEC", check_.specs, specs)->required();
    check.text("--witness", "FILE", check_.witness,
               "Write the run that shows an error as a log for `gtc monitor`");
    add_chart(check, "that run");
    add_engine(check);
    return check;
  }

  static void add_silence(Command& command, monitor::LoopOptions& loop) {
    command.parsed("--silence", "DURATION", loop.silence, parse_duration_if_any,
                   "Report a conversation that is silent this long, and keep it");
  }

  Command add_proxy() {
    Command command =
        add_command("proxy", "Stand between a JSON-RPC client and server, and judge both",
                    [this] { return run_proxy(shared_, proxy_); });
    command.argument("SPEC", shared_.spec, "The spec, whose roles are client and server")
        ->required();
    command.argument("COMMAND", proxy_.command, "After --: the server, with its arguments")
        ->required();
    command.choice("--framing", {{"lines", proxy::Framing::lines}, {"lsp", proxy::Framing::lsp}},
                   proxy_.relay.framing,
                   "A message on each line, or after a Content-Length; default: lines");
    command.flag("--enforce", proxy_.relay.enforces,
                 "Hold back an illegal message, and answer such a request with an error");
    command.text("--findings", "FILE", proxy_.findings, "Default: standard error")
        ->check(refuse_empty);
    command.text("--record", "FILE", proxy_.record, "Keep the messages as a log for `gtc monitor`")
        ->check(refuse_empty);
    monitor::LoopOptions& loop = proxy_.service.loop;
    command.flag("--ignore-unknown", proxy_.relay.ignores_unknown,
                 "Pass on the methods that the spec does not know, unjudged");
    command.repeatable("--agent", "ROLE=NAME", loop.agents,
                       "Say that client or server plays a role");
    add_silence(command, loop);
    return command;
  }

  /// The commands that describe the others. They take no `--config`.
  void add_descriptions() {
    const auto print = [this](CommandTexts* texts) {
      return write_output(standard_stream, texts(helps())) ? Outcome::bad_call : Outcome::accepted;
    };
    Command(
        app_, "completion", "Print the script with which a shell completes gtc's options",
        [=, this] { return print(completion_); }, outcome_)
        .choice("SHELL", {{"bash", bash_completion}, {"zsh", zsh_completion}}, completion_,
                "The shell")
        ->required();
    const Command manual(
        app_, "manual", "Print the manual page, for `man`", [=] { return print(manual_page); },
        outcome_);
  }

  std::vector<CommandHelp> helps() const {
    std::vector<CommandHelp> all;
    for (const CLI::App* command : app_.get_subcommands({})) {
      CommandHelp& help =
          all.emplace_back(CommandHelp{command->get_name(), command->get_description()});
      for (const CLI::Option* option : command->get_options()) {
        std::string value = llvm::StringRef(option->get_type_name()).split(':').first.str();
        if (option->get_expected_max() == 0) value.clear();
        if (!option->nonpositional() && value.find('|') == std::string::npos)
          value = option->get_name();
        help.options.push_back({spellings_of(*option), value, option->get_description()});
      }
    }
    return all;
  }

  Command add_compare() {
    Command compare =
        add_command("compare", "Say whether two protocols allow the same, with a trace if not",
                    [this] { return run_compare(shared_, compare_); });
    compare.argument("A", shared_.spec, "A spec, such as the old version")->required();
    compare.argument("B", compare_.other_spec, "Another")->required();
    compare.flag("--refines", compare_.asks_refinement,
                 "Ask only whether B allows all that A does");
    compare
        .text("--keeps", "ROLE", compare_.kept_role,
              "Ask whether an agent built for A can go on playing this role under B")
        ->check(refuse_empty);
    return compare;
  }

  Command add_compile() {
    Command compile = add_command("compile", "Write a header-only monitor in C++ or C",
                                  [this] { return run_compile(shared_, header_); });
    add_header_options(compile,
                       "In C, the start of each name; default: the protocol's, in snake_case");
    compile.choice<bool>("--language", {{"c++", false}, {"c", true}}, header_.is_c,
                         "C++17 or C99; default: c++");
    add_engine(compile);
    return compile;
  }

  Command add_contract() {
    Command contract =
        add_command("contract", "Say what a protocol needs of its variables, and leaves in them",
                    [this] { return run_contract(shared_, contract_); });
    add_spec(contract);
    contract.argument("DEFINITION", contract_.definition, "Default: main");
    return contract;
  }

  void add_doc() {
    Command doc = add_command("doc", "List the parts of a file, or of the built-in library",
                              [this] { return run_doc(shared_, doc_); });
    doc.argument("FILE", doc_.files,
                 "The .gt files, or names in the library; default: all of that");
    add_format(doc);
  }

  Command add_draw() {
    Command draw = add_command("draw", "Draw the minimal automaton, or a rejected spec's fault",
                               [this] { return run_draw(shared_, draw_); });
    add_paths(draw, "A .dot, .svg or .png file, or a .html page to step through");
    draw.text("--to", "dot|svg|png|html", draw_.format,
              "The format; default: by the output's extension");
    draw.flag("--raw", draw_.diagram.raw, "Draw the (type, DCS) states, before minimising");
    draw.flag("--flow", draw_.diagram.flow,
              "For BSPL and Splee: draw how information flows between messages");
    draw.number("--depth", 0, highest_max_states, draw_.diagram.depth,
                "Draw only the states within N events of the start");
    return draw;
  }

  Command add_export() {
    Command exporter =
        add_command("export", "Write the protocol in another notation, or its automaton",
                    [this] { return run_export(shared_, export_); });
    add_paths(exporter, "The file");
    exporter.text("--to", "FORMAT", export_.format,
                  "json (the default), aut, promela, bspl, gt, mermaid or plantuml");
    add_deployment(exporter, export_.deployment);
    return exporter;
  }

  void add_learn() {
    Command learn = add_command("learn", "Write a first spec from a log", [this] {
      learn_.service = service_;
      return run_learn(shared_, learn_);
    });
    learn.text("-o,--output", "FILE", shared_.output, "The .gt file; default: standard output")
        ->check(refuse_empty);
    learn.parsed("--noise", "F", learn_.noise, parse_share,
                 "Leave out rare behaviour, in up to this share of the conversations; default: 0");
    add_log_options(learn);
    add_agent_options(learn, service_.loop);
    learn.parsed("--idle", "DURATION", service_.loop.idle, parse_duration_if_any,
                 "End a conversation that is silent this long, such as 30s");
    add_order_options(learn, service_.loop);
    add_jobs(learn);
  }

  Command add_monitor() {
    Command command = add_command("monitor", "Check recorded or live events", [this] {
      // CLI11 cannot say that an option needs either of two others.
      for (const char* option : {"--checkpoint-every", "--fresh"}) {
        if (app_.get_subcommand("monitor")->count(option) > 0 && !service_.has_checkpoints())
          throw CLI::RequiresError(option, "--checkpoint or --nats");
      }
      if (service_.charted_conversation && shared_.chart.empty() && monitor_.page.empty())
        throw CLI::RequiresError("--conversation", "--chart or --report");
      return run_monitor(shared_, monitor_);
    });
    add_spec(command);
    add_log_options(command);
    add_loop_options(command, service_.loop);
    add_report_options(command);
    add_checkpoint_options(command);
    add_stream_options(command, service_.nats);
    command.group("Options");
    return command;
  }

  void add_log_options(Command& command) {
    using enum monitor::LogFormat;
    command.argument(
        "LOG", service_.logs,
        "JSON, CSV, logfmt, XES or text files, also as .gz or .zst; default: standard input");
    command.repeatable("--map", "NAME=SOURCE", service_.maps,
                       "Take a value from a key, column, JSON pointer or ${template}");
    command.repeatable("--regex", "RE", service_.regexes,
                       "Take values from groups (?P<name>...), and skip records that do not match");
    command.choice("--log-format",
                   {{"jsonl", json_lines},
                    {"json", json_array},
                    {"csv", csv},
                    {"tsv", tsv},
                    {"text", text},
                    {"logfmt", logfmt},
                    {"xes", xes},
                    {"otlp", otlp}},
                   service_.log_format, "Default: by the log's first lines");
    command
        .parsed("--encoding", "NAME", service_.encoding, parse_encoding,
                "Such as utf-16 or windows-1252; default: UTF-8")
        ->check(refuse_empty);
    command
        .parsed("--records", "POINTER", service_.records, parse_records,
                "Where each JSON object has the records, with * for the elements of an array")
        ->check(refuse_empty);
    command.repeatable("--convert", "NAME", service_.loop.converted,
                       "Read this JSON value as the type that the spec declares");
    command
        .text("--dedupe", "NAME", service_.loop.dedupe,
              "Drop repeated deliveries, which have the same NAME")
        ->check(refuse_empty);
  }

  static void add_agent_options(Command& command, monitor::LoopOptions& loop) {
    command.repeatable("--agent", "ROLE=NAME", loop.agents, "Say who plays a role");
    command.flag("--bind-roles", loop.binds_roles,
                 "Let each conversation's first use decide who plays a role");
  }

  static void add_order_options(Command& command, monitor::LoopOptions& loop) {
    command.text("--time-format", "FORMAT", loop.time.format,
                 "That of strptime, or days, s, ms, us or ns; default: ISO 8601 or seconds");
    command.choice(
        "--order", {{"time", monitor::Order::time}, {"given", monitor::Order::given}},
        loop.time.order,
        "time: merge and sort by time; given: the log's order is right, whatever its times");
    const char* wait = "With --order time on a pipe or stream: how long to wait for earlier events";
    command.duration("--lateness", loop.time.lateness, wait)->check(refuse_empty);
    command
        .text("--tiebreak", "NAME", loop.time.tiebreak,
              "With --order time: order equal times by NAME")
        ->check(refuse_empty);
  }

  void add_loop_options(Command& command, monitor::LoopOptions& loop) {
    using enum service::BsplDelivery;
    command.flag("--ignore-unknown", loop.ignores_unknown, "Skip events that match no message");
    add_agent_options(command, loop);
    command.text("--each", "NAME", loop.each,
                 "Follow each value of NAME apart within its conversation");
    command.choice("--start", {{"initial", false}, {"anywhere", true}}, loop.starts_anywhere,
                   "anywhere: a conversation may have begun before the log did");
    command.flag("--require-end", loop.requires_end,
                 "Fail if a conversation cannot end where the log does");
    command.flag("--reuse-keys", loop.reuses_keys,
                 "Free a finished conversation, so that its key starts a new one");
    command.parsed("--idle", "DURATION", loop.idle, parse_duration_if_any,
                   "Report and free a conversation that is silent this long, such as 30s");
    add_silence(command, loop);
    add_order_options(command, loop);
    command.choice("--clock", {{"log", false}, {"wall", true}}, loop.time.has_own_clock,
                   "Where time comes from; default: log");
    command.choice("--delivery", {{"any", any}, {"instant", instant}}, service_.delivery,
                   "For BSPL and Splee. instant: each message has arrived once it is logged");
  }

  void add_report_options(Command& command) {
    command.flag("--verdicts", service_.report.gives_verdicts,
                 "Answer every record at once on a line of its own");
    command.flag("--trace", service_.loop.traces,
                 "Print the type and DCS, or a net's markings, after each event");
    command.flag("--coverage", service_.shows_coverage,
                 "List the messages and transitions that the log never used");
    command.text("--report", "FILE", monitor_.page,
                 "Also write a .html page with the violations by kind, and their charts");
    add_chart(command, "the first violating conversation");
    const auto as_given = [](const char* /*option*/, const std::string& key) { return key; };
    command.parsed("--conversation", "KEY", service_.charted_conversation, as_given,
                   "Chart this one, in --chart or at the top of --report");
    const char* metrics = "Keep counters in this file, in Prometheus's text format";
    command.text("--metrics", "FILE", service_.metrics, metrics)->check(refuse_empty);
  }

  void add_checkpoint_options(Command& command) {
    using enum monitor::Resumption;
    command.group("Checkpoints");
    CLI::Option* file = command.text("--checkpoint", "FILE", service_.checkpoint,
                                     "Go on from this file, and keep it up to date");
    file->check(refuse_empty);
    command.duration("--checkpoint-every", service_.checkpoint_period, "Default: 1s");
    command.flag("--fresh", service_.is_fresh, "Start from nothing, and replace the checkpoint");
    command
        .choice("--resume-with", {{"whole", whole}, {"rest", rest}}, service_.resumption,
                "What the log has; default: whole for a file, rest for a pipe")
        ->needs(file);
  }

  static void add_stream_options(Command& command, service::StreamOptions& nats) {
    service::ServerAccess& server = nats.server;
    server.user = from_environment("NATS_USER");
    server.password = from_environment("NATS_PASSWORD");
    server.token = from_environment("NATS_TOKEN");
    command.group("NATS JetStream");
    CLI::Option* url = command.text("--nats", "URL", server.urls, "Read a stream of this server");
    url->check(refuse_empty)
        ->excludes("LOG", "--checkpoint", "--log-format", "--encoding", "--records");
    const auto with_url = [&](CLI::Option* each) { return each->check(refuse_empty)->needs(url); };
    const auto add = [&](const char* name, const char* type, std::string& text, const char* help) {
      return with_url(command.text(name, type, text, help));
    };
    url->needs(add("--stream", "NAME", nats.stream, "The stream"));
    add("--subject", "PATTERN", nats.subject, "Take only these subjects");
    add("--name", "NAME", nats.name, "Of this monitor; default: the protocol's");
    CLI::Option* drain = command.flag("--drain", nats.drains, "Stop once caught up")->needs(url);
    add("--findings", "SUBJECT", nats.findings, "Publish each finding too");
    with_url(command.parsed("--partition", "K/N", nats.partition, parse_partition,
                            "Own this partition, from 0 to N - 1"));
    with_url(
        command.duration("--lease", nats.lease, "How long a silent owner stays one; default: 10s"));
    add("--gate", "SUBJECT", nats.gate, "Store each request, and answer it with its verdict")
        ->excludes(drain);
    add("--nats-creds", "FILE", server.credentials, "A user's JWT and seed");
    add("--nats-ca", "FILE", server.authorities, "The certificate authorities to trust");
    CLI::Option* cert = add("--nats-cert", "FILE", server.certificate, "A client certificate");
    cert->needs(add("--nats-key", "FILE", server.key, "Its key")->needs(cert));
  }

  Command add_project() {
    Command project = add_command("project", "Say whether the roles can follow it, each on its own",
                                  [this] { return run_project(shared_, project_); });
    add_spec(project);
    project.choice("--order", {{"strict", Order::strict}, {"causal", Order::causal}},
                   project_.order,
                   "strict: the order of all sends counts; causal: only what each role sees; "
                   "default: causal for Scribble");
    add_deployment(project, project_.deployment);
    return project;
  }

  Command add_simulate() {
    Command simulate =
        add_command("simulate", "Step through a protocol by hand, or write random traces",
                    [this] { return run_simulate(shared_, simulate_); });
    constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
    monitor::RandomOptions& traces = simulate_.random;
    add_spec(simulate);
    CLI::Option* random = simulate.number("--random", 1, most, simulate_.count,
                                          "Write N conversations as JSON Lines");
    simulate
        .flag("--cover", simulate_.covers, "Write few conversations that take every transition")
        ->excludes(random);
    simulate.number("--seed", 0, most, traces.seed, "Default: 1")
        ->each([this](const std::string& /*seed*/) { simulate_.has_seed = true; });
    const char* length = "Head for an end after N events; default: 20";
    simulate.number("--length", 1, max_random_length, traces.length, length)->needs(random);
    simulate.flag("--fault", traces.plants_fault, "Put one refused event into each conversation")
        ->needs(random);
    add_chart(simulate, "the first conversation");
    return simulate;
  }

  Command add_skeleton() {
    Command skeleton = add_command("skeleton", "Write a C++ base class for one role's agent",
                                   [this] { return run_skeleton(shared_, header_); });
    add_header_options(skeleton, "Default: the protocol's name and the role's, in snake_case");
    return skeleton;
  }

  Command add_test() {
    using enum testing::Language;
    Command test = add_command("test", "Play one role against a real implementation of the others",
                               [this] { return run_test(shared_, test_); });
    constexpr std::size_t most = 1'000'000'000;
    testing::Options& own = test_.testing;
    test.argument("SPEC", shared_.spec, "The .gt or Scribble file")->required();
    test.argument("COMMAND", own.command, "After --: the implementation, or its adapter")
        ->required();
    test.text("--play", "ROLE", own.role, "The role whose events gtc sends")->required();
    test.choice("--speaks",
                {{"events", events}, {"turns", turns}, {"jsonrpc", jsonrpc}, {"lsp", lsp}},
                own.language, "What the command reads and writes; default: events");
    test.text("--examples", "FILE", own.examples, "Complete gtc's events with those in this file")
        ->check(refuse_empty);
    test.repeatable("--avoid", "NAME", own.avoided, "Never send an event of this message");
    test.flag("--ignore-unknown", own.ignores_unknown, "Skip events whose label no message has");
    test.number("--seed", 0, std::numeric_limits<std::size_t>::max(), own.seed, "Default: 1");
    test.number("--tries", 1, most, own.tries,
                "Try N times for each transition of the implementation's; default: 10");
    test.number("--random", 0, most, own.random_runs, "Add N runs of random moves");
    test.number("--max-events", 1, most, own.max_events, "Give up after N events; default: 10000");
    test.flag("--faults", own.sends_faults, "Also send illegal events, each in a run of its own");
    test.repeatable("--refusal", "NAME", own.refusals,
                    "Only such a message or label may answer an illegal event");
    test.duration("--quiet", own.quiet, "Listen this long before sending; default: 50ms");
    test.duration("--patience", own.patience, "The longest that gtc waits; default: 5s");
    test.duration("--startup", own.startup, "Wait this long for the implementation to start");
    test.duration("--shutdown", own.shutdown,
                  "Wait this long for it to end after its input; default: the patience");
    test.number("--exit-status", 0, 255, own.allowed_status,
                "The implementation may exit with N as well as with 0");
    test.text("--junit", "FILE", test_.junit, "Also write the result as JUnit XML")
        ->check(refuse_empty);
    test.text("--record", "FILE", test_.record, "Write the failing run as a log for `gtc monitor`")
        ->check(refuse_empty);
    return test;
  }

  // The options that more than one command has.

  void add_spec(Command& command) {
    const char* help = "The spec, in any notation, or - for standard input";
    command.argument("SPEC", shared_.spec, help)->required();
  }

  void add_paths(Command& command, const std::string& output) {
    add_spec(command);
    command.text("-o,--output", "FILE", shared_.output, output + "; default: standard output");
  }

  void add_header_options(Command& command, const char* namespace_help) {
    add_paths(command, "The header");
    command.text("--namespace", "NAME", header_.name_space, namespace_help);
    command.text("--depfile", "FILE", header_.depfile,
                 "Also write a Make rule that lists the inputs");
    command.number("--string-capacity", 1, max_string_capacity, header_.string_capacity,
                   concat("The bytes that a table monitor has for each string; default: ",
                          default_string_capacity));
    command.repeatable("--capacity", "[NAME=]N", header_.capacities,
                       concat("The branches or elements that a table monitor has for each key and "
                              "collection, or for one; default: ",
                              cpp::default_capacity));
  }

  static void add_deployment(Command& command, DeploymentOptions& options) {
    command.repeatable("--with", "ROLE=FILE", options.agents, "Put this agent in the role's place");
    command.choice("--channels", {{"fifo", true}, {"unordered", false}}, options.keeps_order,
                   "Default: fifo");
    command.number("--bound", 1, max_channel_bound, options.bound,
                   concat("The messages in each channel; default: from ", default_channel_bound,
                          " up, until there is a proof, a fault or no budget left"));
  }

  CLI::Option* add_chart(Command& command, const char* subject) {
    return command.text(
        "--chart", "FILE", shared_.chart,
        concat("Write a sequence chart of ", subject, ": .mmd for Mermaid, .puml for PlantUML"));
  }

  void add_engine(Command& command) {
    command.choice("--engine", {{"table", false}, {"lazy", true}}, shared_.is_lazy,
                   "lazy needs no finite automaton; default: table");
  }

  void add_format(Command& command) {
    command.choice("--format", {{"text", ReportFormat::text}, {"json", ReportFormat::json}},
                   shared_.format, "The form of the report");
  }

  void add_jobs(Command& command) {
    command.number("--jobs", 1, max_jobs, shared_.jobs,
                   concat("Use N threads; default: one for each core, up to ", max_default_jobs));
  }

  void add_shared_options(Command& command) {
    Inputs& inputs = shared_.inputs;
    command.repeatable("-D", "NAME=VALUE", inputs.settings,
                       "Give a constant another value, or an input its value");
    command.repeatable("-I", "DIR", inputs.import_folders, "Look for imports here too");
    command.text("--protocol", "NAME", inputs.protocol, "Which one, if the file has several");
    const std::vector<std::string> codes = allowable_names();
    command.repeatable("--allow", "CODE", shared_.allowed, concat("Accept ", listed(codes, "or")))
        ->check(CLI::IsMember(codes).description(""))
        ->delimiter(',');
    command.number("--max-states", 1, highest_max_states, shared_.max_states,
                   concat("Give up past N states; default: ", default_max_states));
    command.number(
        "--max-effort", 1, highest_max_effort, shared_.max_effort,
        concat("Give each check on data N million solver steps; default: ", default_max_effort));
    command.number("--set-size", 1, max_set_size, inputs.set_size,
                   "The members of each set in Splee; default: its subroles, and at least 2");
    add_jobs(command);
    add_format(command);
    command.flag("--werror", shared_.werror, "Reject a spec that has warnings");
  }

  /// `text` is CLI11's message, and `first_word` what was given as the command.
  Diagnostic usage_error(llvm::StringRef text, const std::string& first_word) const {
    Diagnostic error{.code = Code::usage,
                     .message = text.contains("://") ? without_credentials(text) : text.str(),
                     .help = "see `gtc --help`"};
    if (!app_.get_subcommands().empty()) {
      error.help = concat("see `gtc ", app_.get_subcommands().front()->get_name(), " --help`");
    } else if (!first_word.starts_with('-')) {
      error.message = concat("there is no command named ", ticked(first_word));
      error.help = suggest(first_word, names_, concat("the commands are ", listed(names_, "and")));
    }
    return error;
  }

  void print_error(Diagnostic error) const {
    if (error.note.empty()) error.note = shared_.config.note_for(error.message);
    Diagnostics diagnostics;
    diagnostics.report(std::move(error));
    render(diagnostics, {}, llvm::errs());
  }

  CLI::App app_{"gtc checks a protocol and compiles it to a minimal automaton.", "gtc"};
  std::vector<std::string> names_;
  std::string config_path_;
  SharedOptions shared_;
  CheckOptions check_;
  CompareOptions compare_;
  ContractOptions contract_;
  DocOptions doc_;
  DrawOptions draw_;
  ExportOptions export_;
  HeaderOptions header_;
  LearnOptions learn_;
  MonitorOptions monitor_;
  service::Options& service_ = monitor_.service;
  ProjectOptions project_;
  ProxyOptions proxy_;
  SimulateOptions simulate_;
  TestOptions test_;
  CommandTexts* completion_ = nullptr;
  Outcome outcome_ = Outcome::bad_call;
};

}  // namespace
}  // namespace gtc::tool

int main(int argc, char** argv) {
  gtc::tool::occupy_closed_streams();
  gtc::tool::handle_failed_allocations();
  llvm::errs().enable_colors(gtc::tool::wants_colour(llvm::errs()));
  const gtc::Outcome outcome = gtc::tool::CommandLine().run(argc, argv);
  // LLVM would otherwise replace the exit status if a message could not be written.
  llvm::errs().clear_error();
  return static_cast<int>(outcome);
}
