// The command line. This is the only file that includes CLI11, which takes long to compile.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <functional>
#include <limits>
#include <new>
#include <sstream>

#include "compiler/support/render.h"
#include "compiler/support/text.h"
#include "tools/gtc/commands.h"
#include "tools/gtc/out_of_memory.h"
#include "tools/gtc/standard_output.h"

namespace gtc::tool {
namespace {

Duration parse_positive_duration(const char* option, const std::string& text) {
  const Duration duration = parse_duration(text).value_or(Duration());
  if (duration > Duration()) return duration;
  throw Failure(Code::usage, concat(ticked(option), " cannot read the duration ", ticked(text)),
                "write a positive number and ms, s, min, h or d, as in `30s`");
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

std::string from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string refuse_empty(const std::string& text) { return text.empty() ? "it is empty" : ""; }

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "gtc " GTC_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Exit status: 0 yes, 1 no, 2 bad call or unreadable input, 3 over a limit.");

    for (CLI::App* each : {add_check(), add_compare(), add_compile(), add_draw(), add_export(),
                           add_monitor(), add_simulate(), add_skeleton()}) {
      add_shared_options(each);
      add_text(each, "--role", "ROLE", shared_.role, "Take only what this role sends and receives");
    }
    for (CLI::App* each : {add_project(), add_contract()}) add_shared_options(each);
    add_doc();
  }

  Outcome run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      std::ostringstream text;
      app_.exit(request, text);
      return write_output(standard_stream, text.str()) ? Outcome::bad_call : Outcome::accepted;
    } catch (const std::bad_alloc&) {
      exit_out_of_memory();
    } catch (const CLI::ParseError& error) {
      const bool quotes_url = llvm::StringRef(error.what()).contains("://");
      report_usage(quotes_url ? without_credentials(error.what()) : error.what(),
                   argc > 1 ? argv[1] : "");
      return Outcome::bad_call;
    } catch (const Failure& failure) {
      print_error(failure.diagnostic());
      return Outcome::bad_call;
    }
    if (app_.get_subcommands().empty()) llvm::errs() << app_.help();
    return outcome_;
  }

 private:
  template <class Run>
  CLI::App* command(const std::string& name, const std::string& description, Run run) {
    names_.push_back(name);
    return app_.add_subcommand(name, description)->callback([this, run] {
      for (const std::function<void()>& parse : deferred_) parse();
      outcome_ = run();
    });
  }

  CLI::App* add_check() {
    CLI::App* check = command("check", "Run every check and say what the automaton is like",
                              [this] { return run_check(shared_, specs_, witness_); });
    check
        ->add_option("SPEC", specs_,
                     "The .gt, Scribble, BSPL, Splee or PNML files, or - for standard input")
        ->required();
    add_text(check, "--witness", "FILE", witness_.log,
             "Write the run that shows an error as a log for `gtc monitor`");
    add_chart(check, witness_.chart, "that run");
    add_engine(check);
    return check;
  }

  CLI::App* add_compare() {
    CLI::App* app = command(
        "compare", "Say whether two protocols allow the same, with a trace if not",
        [this] { return run_compare(shared_, paths_.spec, other_spec_, asks_refinement_); });
    app->add_option("A", paths_.spec, "A spec, such as the old version")->required();
    app->add_option("B", other_spec_, "Another")->required();
    app->add_flag("--refines", asks_refinement_, "Ask only whether B allows all that A does");
    return app;
  }

  CLI::App* add_project() {
    CLI::App* app = command("project", "Say whether the roles can follow it, each on its own",
                            [this] { return run_project(shared_, paths_.spec, roles_); });
    add_spec(app);
    add_choice(app, "--order", {"strict", "causal"}, roles_.order,
               "strict: the order of all sends counts; causal: only what each role sees; default: "
               "causal for Scribble");
    add_deployment(app);
    return app;
  }

  void add_deployment(CLI::App* command) {
    add_repeatable(command, "--with", "ROLE=FILE", roles_.agents,
                   "Put this agent in the role's place");
    add_choice(command, "--channels", {"fifo", "unordered"}, roles_.channel_kind, "Default: fifo");
    add_number(command, "--bound", 1, max_channel_bound, roles_.bound,
               concat("The messages in each channel; default: from ", default_channel_bound,
                      " up, until there is a proof, a fault or no budget left"));
  }

  CLI::App* add_compile() {
    CLI::App* compile = command("compile", "Write a header-only C++ monitor",
                                [this] { return run_compile(shared_, paths_, compile_); });
    add_header_options(compile, "Default: the protocol's name in snake_case");
    add_number(compile, "--string-capacity", 1, max_string_capacity, compile_.string_capacity,
               concat("The bytes that a table monitor has for each string variable; default: ",
                      default_string_capacity));
    add_engine(compile);
    return compile;
  }

  CLI::App* add_contract() {
    CLI::App* app =
        command("contract", "Say what a protocol needs of its variables, and leaves in them",
                [this] { return run_contract(shared_, paths_.spec, definition_); });
    add_spec(app);
    app->add_option("DEFINITION", definition_, "Default: main");
    return app;
  }

  void add_doc() {
    CLI::App* doc = command("doc", "List the parts of a file, or of the built-in library",
                            [this] { return run_doc(shared_, specs_); });
    doc->add_option("FILE", specs_, "The .gt files, or names in the library; default: all of that");
    add_format(doc);
  }

  CLI::App* add_draw() {
    CLI::App* draw = command("draw", "Draw the minimal automaton, or a rejected spec's fault",
                             [this] { return run_draw(shared_, paths_, draw_, draw_format_); });
    add_paths(draw, "A .dot, .svg or .png file, or a .html page to step through");
    add_text(draw, "--to", "dot|svg|png|html", draw_format_,
             "The format; default: by the output's extension");
    draw->add_flag("--raw", draw_.raw, "Draw the (type, DCS) states, before minimising");
    draw->add_flag("--flow", draw_.flow,
                   "For BSPL and Splee: draw how information flows between messages");
    draw->add_option_function<std::size_t>(
            "--depth", [this](std::size_t depth) { draw_.depth = depth; },
            "Draw only the states within N events of the start")
        ->check(whole_number(0, highest_max_states))
        ->type_name("N");
    return draw;
  }

  CLI::App* add_export() {
    CLI::App* exporter = command("export", "Write the minimal automaton for other tools", [this] {
      return run_export(shared_, paths_, export_format_, roles_);
    });
    add_paths(exporter, "The file");
    add_text(exporter, "--to", "json|aut|promela|bspl", export_format_, "Default: json");
    add_deployment(exporter);
    return exporter;
  }

  /// CLI11 cannot say that an option needs either of two others.
  Outcome check_and_run_monitor() {
    for (const char* option : {"--checkpoint-every", "--fresh"}) {
      if (app_.get_subcommand("monitor")->count(option) > 0 && !service_.has_checkpoints())
        throw CLI::RequiresError(option, "--checkpoint or --nats");
    }
    return run_monitor(shared_, paths_.spec, monitor_);
  }

  CLI::App* add_monitor() {
    CLI::App* app = command("monitor", "Check recorded or live events",
                            [this] { return check_and_run_monitor(); });
    monitor::LoopOptions& loop = service_.loop;
    add_spec(app);
    app->add_option("LOG", service_.logs, "JSON, CSV, TSV or text files; default: standard input");
    add_repeatable(app, "--map", "NAME=SOURCE", service_.maps,
                   "Take a value from a key, column, JSON pointer or ${template}");
    add_repeatable(app, "--regex", "RE", service_.regexes,
                   "Take values from groups (?P<name>...), and skip records that do not match");
    using monitor::LogFormat;
    add_enum(app, "--log-format",
             {{"jsonl", LogFormat::json_lines},
              {"json", LogFormat::json_array},
              {"csv", LogFormat::csv},
              {"tsv", LogFormat::tsv},
              {"text", LogFormat::text}},
             service_.log_format, "Default: by the log's first lines");
    app->add_flag("--ignore-unknown", loop.ignores_unknown, "Skip events that match no message");
    add_repeatable(app, "--agent", "ROLE=NAME", loop.agents, "Say who plays a role");
    app->add_flag("--bind-roles", loop.binds_roles,
                  "Let each conversation's first use decide who plays a role");
    add_text(app, "--each", "NAME", loop.each,
             "Follow each value of NAME apart within its conversation");
    add_enum(app, "--start", {{"initial", false}, {"anywhere", true}}, service_.starts_anywhere,
             "anywhere: a conversation may have begun before the log did");
    app->add_flag("--require-end", service_.loop.requires_end,
                  "Fail if a conversation cannot end where the log does");
    app->add_flag("--reuse-keys", loop.reuses_keys,
                  "Free a finished conversation, so that its key starts a new one");
    const auto parse_idle = [](const char* option, const std::string& text) {
      return text.empty() ? std::nullopt : std::optional(parse_positive_duration(option, text));
    };
    add_parsed(app, "--idle", "DURATION", loop.idle, parse_idle,
               "Report and free a conversation that is silent this long, such as 30s");
    add_text(app, "--time-format", "FORMAT", loop.time.format,
             "That of strptime, or days, s, ms, us or ns; default: ISO 8601 or seconds");
    add_enum(app, "--order", {{"time", monitor::Order::time}, {"given", monitor::Order::given}},
             loop.time.order,
             "time: merge and sort by time; given: the log's order is right, whatever its times");
    add_duration(app, "--lateness", loop.time.lateness,
                 "With --order time on a pipe or stream: how long to wait for earlier events")
        ->check(refuse_empty);
    add_enum(app, "--clock", {{"log", false}, {"wall", true}}, loop.time.has_own_clock,
             "Where time comes from; default: log");
    add_enum(app, "--delivery",
             {{"any", service::Delivery::any}, {"instant", service::Delivery::instant}},
             service_.delivery,
             "For BSPL and Splee. instant: each message has arrived once it is logged");
    app->add_flag("--verdicts", service_.report.gives_verdicts,
                  "Answer every record at once on a line of its own");
    app->add_flag("--trace", service_.loop.traces, "Print the type and DCS after each event");
    app->add_flag("--coverage", service_.shows_coverage,
                  "List the messages and transitions that the log never used");
    add_text(app, "--report", "FILE", monitor_.page,
             "Also write a .html page with a chart of each violation");
    CLI::Option* chart = add_chart(app, monitor_.chart, "the first violating conversation");
    app->add_option_function<std::string>(
           "--conversation",
           [this](const std::string& key) { service_.charted_conversation = key; },
           "Chart this one instead")
        ->type_name("KEY")
        ->needs(chart);
    add_number(app, "--jobs", 1, max_jobs, service_.jobs,
               "Read each file on N threads; default: 1");
    add_name(app, "--metrics", "FILE", service_.metrics,
             "Keep counters in this file, in Prometheus's text format");
    add_checkpoints(app);
    add_stream(app);
    return app;
  }

  void add_checkpoints(CLI::App* app) {
    app->option_defaults()->group("Checkpoints");
    CLI::Option* file = add_name(app, "--checkpoint", "FILE", service_.checkpoint,
                                 "Go on from this file, and keep it up to date");
    add_duration(app, "--checkpoint-every", service_.checkpoint_period, "Default: 1s");
    app->add_flag("--fresh", service_.is_fresh, "Start from nothing, and replace the checkpoint");
    add_enum(app, "--resume-with",
             {{"whole", monitor::Resumption::whole}, {"rest", monitor::Resumption::rest}},
             service_.resumption, "What the log has; default: whole for a file, rest for a pipe")
        ->needs(file);
  }

  void add_stream(CLI::App* app) {
    service::StreamOptions& nats = service_.nats;
    nats.server.user = from_environment("NATS_USER");
    nats.server.password = from_environment("NATS_PASSWORD");
    nats.server.token = from_environment("NATS_TOKEN");
    app->option_defaults()->group("NATS JetStream");
    CLI::Option* url =
        add_name(app, "--nats", "URL", nats.server.urls, "Read a stream of this server");
    for (const char* other : {"LOG", "--checkpoint", "--log-format", "--jobs"})
      url->excludes(other);
    const auto add = [&](const char* name, const char* placeholder, std::string& text,
                         const char* help) {
      return add_name(app, name, placeholder, text, help)->needs(url);
    };
    url->needs(add("--stream", "NAME", nats.stream, "The stream"));
    add("--subject", "PATTERN", nats.subject, "Take only these subjects");
    add("--name", "NAME", nats.name, "Of this monitor; default: the protocol's");
    CLI::Option* drain = app->add_flag("--drain", nats.drains, "Stop once caught up")->needs(url);
    add("--findings", "SUBJECT", nats.findings, "Publish each finding too");
    add_parsed(app, "--partition", "K/N", nats.partition, parse_partition,
               "Own this partition, from 0 to N - 1")
        ->check(refuse_empty)
        ->needs(url);
    add_duration(app, "--lease", nats.lease, "How long a silent owner stays one; default: 10s")
        ->check(refuse_empty)
        ->needs(url);
    add("--gate", "SUBJECT", nats.gate, "Store each request, and answer it with its verdict")
        ->excludes(drain);
    add("--nats-creds", "FILE", nats.server.credentials, "A user's JWT and seed");
    add("--nats-ca", "FILE", nats.server.authorities, "The certificate authorities to trust");
    CLI::Option* certificate =
        add("--nats-cert", "FILE", nats.server.certificate, "A client certificate");
    certificate->needs(add("--nats-key", "FILE", nats.server.key, "Its key")->needs(certificate));
    app->option_defaults()->group("Options");
  }

  CLI::App* add_simulate() {
    CLI::App* app = command("simulate", "Step through a protocol by hand, or write random traces",
                            [this] { return run_simulate(shared_, paths_.spec, simulate_); });
    constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
    add_spec(app);
    CLI::Option* random = add_number(app, "--random", 1, most, simulate_.count,
                                     "Write N conversations as JSON Lines");
    add_number(app, "--seed", 0, most, simulate_.random.seed, "Default: 1")->needs(random);
    add_number(app, "--length", 1, max_random_length, simulate_.random.length,
               "Head for an end after N events; default: 20")
        ->needs(random);
    app->add_flag("--fault", simulate_.random.plants_fault,
                  "Put one refused event into each conversation")
        ->needs(random);
    add_chart(app, simulate_.chart, "the first conversation");
    return app;
  }

  CLI::App* add_skeleton() {
    CLI::App* app = command("skeleton", "Write a C++ base class for one role's agent",
                            [this] { return run_skeleton(shared_, paths_, compile_); });
    add_header_options(app, "Default: the protocol's name and the role's, in snake_case");
    return app;
  }

  void add_header_options(CLI::App* command, const char* of_namespace) {
    add_paths(command, "The header");
    add_text(command, "--namespace", "NAME", compile_.name_space, of_namespace);
    add_text(command, "--depfile", "FILE", compile_.depfile,
             "Also write a Make rule that lists the inputs");
  }

  static CLI::Option* add_chart(CLI::App* command, std::string& path, const char* subject) {
    return add_text(
        command, "--chart", "FILE", path,
        concat("Write a sequence chart of ", subject, ": .mmd for Mermaid, .puml for PlantUML"));
  }

  template <class Text>
  static CLI::Option* add_text(CLI::App* command, const char* name, const std::string& placeholder,
                               Text& text, const std::string& help) {
    return command->add_option(name, text, help)->type_name(placeholder);
  }

  /// For an option that an unset variable of the shell must not turn off.
  static CLI::Option* add_name(CLI::App* command, const char* name, const char* placeholder,
                               std::string& text, const char* help) {
    return add_text(command, name, placeholder, text, help)->check(refuse_empty);
  }

  /// An option whose value `parse(name, text)` converts for `target`.
  template <class Target, class Parse>
  CLI::Option* add_parsed(CLI::App* command, const char* name, const char* placeholder,
                          Target& target, Parse parse, const char* help) {
    const auto defer = [this, name, parse, &target](const std::string& text) {
      deferred_.emplace_back([name, parse, text, &target] { target = parse(name, text); });
    };
    return command->add_option_function<std::string>(name, defer, help)->type_name(placeholder);
  }

  template <class Target>
  CLI::Option* add_duration(CLI::App* command, const char* name, Target& target, const char* help) {
    return add_parsed(command, name, "DURATION", target, parse_positive_duration, help);
  }

  /// An option that takes one of several words, each of which stands for a value of `target`.
  template <class Target>
  CLI::Option* add_enum(CLI::App* command, const char* name,
                        const std::vector<std::pair<std::string, Target>>& choices, Target& target,
                        const char* help) {
    std::vector<std::string> words;
    for (const auto& choice : choices) words.push_back(choice.first);
    const auto value_of = [choices](const char* /*option*/, const std::string& word) {
      return std::ranges::find(choices, word, &std::pair<std::string, Target>::first)->second;
    };
    return add_parsed(command, name, llvm::join(words, "|").c_str(), target, value_of, help)
        ->check(CLI::IsMember(words).description(""));
  }

  static CLI::Option* add_repeatable(CLI::App* command, const char* name, const char* placeholder,
                                     std::vector<std::string>& texts, const std::string& help) {
    // CLI11 would split an argument in brackets into a list, as `[a,b]`, if it took several.
    return add_text(command, name, placeholder, texts, help)->allow_extra_args(false);
  }

  static CLI::Option* add_choice(CLI::App* command, const char* name,
                                 const std::vector<std::string>& choices, std::string& choice,
                                 const char* help) {
    return add_text(command, name, llvm::join(choices, "|"), choice, help)
        ->check(CLI::IsMember(choices).description(""));
  }

  template <class Number>
  static CLI::Option* add_number(CLI::App* command, const char* name, std::size_t least,
                                 std::size_t most, Number& number, const std::string& help) {
    return add_text(command, name, "N", number, help)->check(whole_number(least, most));
  }

  /// CLI::Range would take `010` for 8, and name C++ types in its message.
  static CLI::Validator whole_number(std::size_t least, std::size_t most) {
    const auto check = [=](const std::string& text) {
      std::size_t number = 0;
      const bool is_valid =
          !llvm::StringRef(text).getAsInteger(10, number) && text == std::to_string(number);
      if (is_valid && number >= least && number <= most) return std::string();
      return concat(ticked(text), " is not a whole number from ", least, " to ", most);
    };
    return {check, ""};
  }

  void add_spec(CLI::App* command) {
    command
        ->add_option("SPEC", paths_.spec,
                     "The .gt, Scribble, BSPL, Splee or PNML file, or - for standard input")
        ->required();
  }

  void add_paths(CLI::App* command, const std::string& output) {
    add_spec(command);
    add_text(command, "-o,--output", "FILE", paths_.output, output + "; default: standard output");
  }

  void add_engine(CLI::App* command) {
    add_choice(command, "--engine", {"table", "lazy"}, shared_.engine,
               "lazy needs no finite automaton; default: table");
  }

  void add_format(CLI::App* command) {
    add_choice(command, "--format", {"text", "json"}, shared_.format, "The form of the report");
  }

  void add_shared_options(CLI::App* command) {
    add_repeatable(command, "-D", "NAME=VALUE", shared_.inputs.settings,
                   "Give a constant another value, or an input its value");
    add_repeatable(command, "-I", "DIR", shared_.inputs.import_folders,
                   "Look for imports here too");
    add_text(command, "--protocol", "NAME", shared_.inputs.protocol,
             "Which one, if the file has several");
    add_repeatable(command, "--allow", "CODE", shared_.allowed,
                   concat("Accept ", listed(allowable_names(), "or")))
        ->check(CLI::IsMember(allowable_names()).description(""))
        ->delimiter(',');
    add_number(command, "--max-states", 1, highest_max_states, shared_.max_states,
               concat("Give up past N states; default: ", default_max_states));
    add_number(
        command, "--max-effort", 1, highest_max_effort, shared_.max_effort,
        concat("Give each check on data N million solver steps; default: ", default_max_effort));
    add_number(command, "--set-size", 1, max_set_size, shared_.inputs.set_size,
               "The members of each set in Splee; default: its subroles, and at least 2");
    add_format(command);
    command->add_flag("--werror", shared_.werror, "Reject a spec that has warnings");
  }

  void report_usage(std::string message, const std::string& first_word) const {
    std::string help = "see `gtc --help`";
    if (!app_.get_subcommands().empty()) {
      help = concat("see `gtc ", app_.get_subcommands().front()->get_name(), " --help`");
    } else if (!first_word.starts_with('-')) {
      message = concat("there is no command named ", ticked(first_word));
      const std::optional<std::string> meant = closest(first_word, names_);
      help = meant ? concat("did you mean ", ticked(*meant), "?")
                   : concat("the commands are ", listed(names_, "and"));
    }
    print_error({.code = Code::usage, .message = std::move(message), .help = help});
  }

  static void print_error(Diagnostic error) {
    Diagnostics diagnostics;
    diagnostics.report(std::move(error));
    render(diagnostics, {}, llvm::errs());
  }

  CLI::App app_{"gtc checks a protocol and compiles it to a minimal automaton.", "gtc"};
  std::vector<std::string> names_;
  /// The parsers of values, which may throw Failure. They wait so that `--help` works regardless.
  std::vector<std::function<void()>> deferred_;
  SharedOptions shared_;
  std::vector<std::string> specs_;
  WitnessOptions witness_;
  std::string other_spec_;
  bool asks_refinement_ = false;
  RoleOptions roles_;
  std::string definition_ = "main";
  Paths paths_;
  CompileOptions compile_;
  DiagramOptions draw_;
  std::string draw_format_;
  std::string export_format_ = "json";
  MonitorOptions monitor_;
  service::Options& service_ = monitor_.service;
  SimulateOptions simulate_;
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
