// gtc compile and gtc skeleton: emit a monitor, or a role's agent on top of one.
#include "backends/c/header.h"
#include "backends/cpp/header.h"
#include "backends/cpp/names.h"
#include "backends/cpp/skeleton.h"
#include "backends/depfile.h"
#include "compiler/frontend/gt/library.h"
#include "compiler/support/text.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

void check_header_options(Job& job, const SharedOptions& shared, const HeaderOptions& options) {
  job.check_output_name(FileFormat::header);
  if (!options.name_space.empty() && !cpp::is_valid_namespace(options.name_space)) {
    job.fail(
        Code::usage,
        concat(ticked(options.name_space),
               options.is_c ? " cannot start a name in C" : " cannot be a C++ namespace"),
        "use identifiers joined by `::` that are not keywords, macros or names of the C library");
  }
  if (!options.depfile.empty() &&
      (shared.output == standard_stream || shared.spec == standard_stream ||
       gt_frontend::names_built_in(shared.spec) || is_same_path(options.depfile, shared.output))) {
    job.fail(Code::usage, "`--depfile` needs a spec file, and an `-o` file other than itself");
  }
}

cpp::Capacities capacities_in(Job& job, const HeaderOptions& options) {
  cpp::Capacities capacities{options.string_capacity};
  try {
    for (const std::string& argument : options.capacities) capacities.set(argument);
  } catch (const Failure& failure) {
    job.fail(Code::usage, failure.diagnostic().message, failure.diagnostic().help);
  }
  return capacities;
}

std::string namespace_for(const HeaderOptions& options, const std::string& title) {
  return options.name_space.empty() ? cpp::default_namespace(title) : options.name_space;
}

void write_header(Job& job, const SharedOptions& shared, const HeaderOptions& options,
                  const std::string& header) {
  if (options.depfile.empty() ||
      job.write(options.depfile, to_depfile(shared.output, shared.spec, job.loaded().imports())))
    job.write(shared.output, header);
}

}  // namespace

Outcome run_compile(const SharedOptions& shared, const HeaderOptions& options) {
  Job job(shared);
  check_header_options(job, shared, options);
  if (options.is_c && shared.is_lazy) {
    job.fail(Code::usage, "a monitor in C is a table, and the lazy engine allocates",
             "leave out `--engine lazy`, or call the library from C through <gtc/gtc.h>");
  }
  const cpp::Capacities capacities = capacities_in(job, options);
  const auto write = [&](const std::string& header) { write_header(job, shared, options, header); };
  if (shared.is_lazy) {
    job.run_checked_lazily([&](const driver::LazyType& type, const driver::CheckResult& result) {
      if (!job.is_accepted()) return;
      capacities.check_names(type.vocabulary.protocol());
      write(cpp::lazy_header(type, lanes_of(type, result), namespace_for(options, job.title())));
    });
  } else {
    job.run_to_dfa([&](const Dfa& dfa) {
      capacities.check_names(dfa.protocol());
      const auto header_of = options.is_c ? c::table_header : cpp::table_header;
      write(header_of(dfa, namespace_for(options, job.title()), capacities, job.budget()));
    });
  }
  return job.report(shared.output);
}

Outcome run_skeleton(const SharedOptions& shared, const HeaderOptions& options) {
  Job job(shared);
  check_header_options(job, shared, options);
  if (shared.role.empty())
    job.fail(Code::usage, "a skeleton is one role's", "say which with `--role`");
  const cpp::Capacities capacities = capacities_in(job, options);
  job.run_to_dfa([&](const Dfa& view) {
    capacities.check_names(view.protocol());
    const std::string name_space = namespace_for(options, concat(job.title(), " ", shared.role));
    write_header(job, shared, options, cpp::skeleton(view, name_space, capacities, job.budget()));
  });
  return job.report(shared.output);
}

}  // namespace gtc::tool
