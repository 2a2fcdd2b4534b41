// gtc compile and gtc skeleton: emit a C++ monitor, or a role's agent on top of one.
#include "backends/cpp/header.h"
#include "backends/cpp/names.h"
#include "backends/cpp/skeleton.h"
#include "compiler/support/text.h"
#include "tools/gtc/output_name.h"

namespace gtc::tool {
namespace {

/// A path as Make, Ninja and CMake read it in a dependency file.
std::string make_escaped(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

/// An import is also a target with nothing to do, so that Make goes on when the file is gone.
std::string make_rules(const Paths& paths, const driver::Spec& spec) {
  std::string rule = concat(make_escaped(paths.output), ": ", make_escaped(paths.spec));
  std::string targets;
  for (const std::string& import : spec.imports()) {
    rule += " " + make_escaped(import);
    targets += make_escaped(import) + ":\n";
  }
  return concat(rule, "\n", targets);
}

void check_options(Job& job, const Paths& paths, const CompileOptions& options) {
  check_header_name(job, paths.output);
  if (!options.name_space.empty() && !cpp::is_valid_namespace(options.name_space)) {
    job.fail(
        Code::usage, concat(ticked(options.name_space), " cannot be a C++ namespace"),
        "use identifiers joined by `::` that are not keywords, macros or names of the C library");
  }
  if (!options.depfile.empty() &&
      (paths.output == standard_stream || paths.spec == standard_stream ||
       is_same_path(options.depfile, paths.output))) {
    job.fail(Code::usage, "`--depfile` needs a spec file, and an `-o` file other than itself");
  }
}

void write_header(Job& job, const Paths& paths, const CompileOptions& options,
                  const std::string& header) {
  if (options.depfile.empty() || job.write(options.depfile, make_rules(paths, job.loaded())))
    job.write(paths.output, header);
}

}  // namespace

Outcome run_compile(const SharedOptions& shared, const Paths& paths,
                    const CompileOptions& options) {
  Job job(shared, paths.spec);
  check_options(job, paths, options);
  const auto name_space = [&] {
    return options.name_space.empty() ? cpp::default_namespace(job.title()) : options.name_space;
  };
  if (shared.is_lazy()) {
    job.run_checked_lazily([&](const driver::LazyType& type, const driver::CheckResult& result) {
      if (job.is_accepted())
        write_header(job, paths, options,
                     cpp::lazy_header(type, lanes_of(type, result), name_space()));
    });
  } else {
    job.run_to_dfa([&](const Dfa& dfa) {
      write_header(job, paths, options,
                   cpp::table_header(dfa, name_space(), options.string_capacity, job.budget()));
    });
  }
  return job.report(paths.output);
}

Outcome run_skeleton(const SharedOptions& shared, const Paths& paths,
                     const CompileOptions& options) {
  Job job(shared, paths.spec);
  check_options(job, paths, options);
  if (shared.role.empty())
    job.fail(Code::usage, "a skeleton is one role's", "say which with `--role`");
  job.run_to_dfa([&](const Dfa& view) {
    const std::string name_space =
        options.name_space.empty() ? cpp::default_namespace(concat(job.title(), " ", shared.role))
                                   : options.name_space;
    write_header(job, paths, options, cpp::skeleton(view, name_space));
  });
  return job.report(paths.output);
}

}  // namespace gtc::tool
