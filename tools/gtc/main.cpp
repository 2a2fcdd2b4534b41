// The command line. This is the only file that includes CLI11, which takes long to compile.
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <new>

#include "compiler/support/render.h"
#include "compiler/support/text.h"
#include "tools/gtc/commands.h"

namespace gtc::tool {
namespace {

[[noreturn]] void exit_out_of_memory() {
  llvm::errs() << "gtc: error[too-large]: out of memory\n  help: lower `--max-states`\n";
  std::_Exit(static_cast<int>(Outcome::over_limit));
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "gtc " GTC_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Exit status: 0 yes, 1 rejected, 2 bad call or unreadable input, 3 over a limit.");

    CLI::App* check = command("check", "Run every check and say what the automaton is like",
                              [this] { return run_check(shared_, specs_); });
    check->add_option("SPEC", specs_, "The .gt files, or - for standard input")->required();

    CLI::App* compile = command("compile", "Write a header-only C++ monitor",
                                [this] { return run_compile(shared_, paths_, compile_); });
    add_paths(compile, "The header");
    compile
        ->add_option("--namespace", compile_.name_space,
                     "Default: the protocol's name in snake_case")
        ->type_name("NAME");
    compile
        ->add_option("--depfile", compile_.depfile, "Also write a Make rule that lists the inputs")
        ->type_name("FILE");
    for (CLI::App* each : {check, compile}) {
      each->add_option("--engine", shared_.engine, "lazy needs no finite automaton; default: table")
          ->check(CLI::IsMember({"table", "lazy"}).description(""))
          ->type_name("table|lazy");
    }

    CLI::App* draw = command("draw", "Draw the minimal automaton, or a rejected spec's fault",
                             [this] { return run_draw(shared_, paths_, draw_, draw_format_); });
    add_paths(draw, "A .dot, .svg or .png file");
    draw->add_option("--to", draw_format_, "The format; default: by the output's extension")
        ->type_name("dot|svg|png");
    draw->add_flag("--raw", draw_.raw, "Draw the (type, DCS) states, before minimising");
    draw->add_option_function<std::size_t>(
            "--depth", [this](std::size_t depth) { draw_.depth = depth; },
            "Draw only the states within N events of the start")
        ->check(whole_number(0, highest_max_states))
        ->type_name("N");

    CLI::App* exporter = command("export", "Write the minimal automaton for other tools",
                                 [this] { return run_export(shared_, paths_, export_format_); });
    add_paths(exporter, "The file");
    exporter->add_option("--to", export_format_, "The format")->type_name("json");

    for (CLI::App* each : {check, compile, draw, exporter}) add_shared_options(each);
  }

  Outcome run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return Outcome::accepted;
    } catch (const CLI::ParseError& error) {
      report_usage(error.what(), argc > 1 ? argv[1] : "");
      return Outcome::bad_call;
    }
    if (app_.get_subcommands().empty()) llvm::errs() << app_.help();
    return outcome_;
  }

 private:
  template <class Run>
  CLI::App* command(const std::string& name, const std::string& description, Run run) {
    names_.push_back(name);
    return app_.add_subcommand(name, description)->callback([this, run] { outcome_ = run(); });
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

  void add_paths(CLI::App* command, const std::string& output) {
    command->add_option("SPEC", paths_.spec, "The .gt file, or - for standard input")->required();
    command->add_option("-o,--output", paths_.output, output + "; default: standard output")
        ->type_name("FILE");
  }

  void add_shared_options(CLI::App* command) {
    command
        ->add_option("--allow", shared_.allowed, concat("Accept ", listed(allowable_names(), "or")))
        ->check(CLI::IsMember(allowable_names()).description(""))
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("CODE");
    command
        ->add_option("--max-states", shared_.max_states,
                     concat("Give up past N states; default: ", default_max_states))
        ->check(whole_number(1, highest_max_states))
        ->type_name("N");
    command->add_option("--format", shared_.format, "The form of the report")
        ->check(CLI::IsMember({"text", "json"}).description(""))
        ->type_name("text|json");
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
    Diagnostics diagnostics;
    diagnostics.report({.code = Code::usage, .message = std::move(message), .help = help});
    render(diagnostics, {}, llvm::errs());
  }

  CLI::App app_{"gtc checks a protocol and compiles it to a minimal automaton.", "gtc"};
  std::vector<std::string> names_;
  SharedOptions shared_;
  std::vector<std::string> specs_;
  Paths paths_;
  CompileOptions compile_;
  DiagramOptions draw_;
  std::string draw_format_;
  std::string export_format_ = "json";
  Outcome outcome_ = Outcome::bad_call;
};

}  // namespace
}  // namespace gtc::tool

int main(int argc, char** argv) {
  std::set_new_handler(gtc::tool::exit_out_of_memory);
  llvm::install_bad_alloc_error_handler(
      [](void*, const char*, bool) { gtc::tool::exit_out_of_memory(); });
  const char* no_colour = std::getenv("NO_COLOR");
  const bool wants_colour = no_colour == nullptr || *no_colour == 0;
  llvm::errs().enable_colors(wants_colour && llvm::errs().has_colors());
  return static_cast<int>(gtc::tool::CommandLine().run(argc, argv));
}
