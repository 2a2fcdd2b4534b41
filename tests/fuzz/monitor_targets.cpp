// The targets for what `gtc monitor` reads.
#include <llvm/ADT/StringExtras.h>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>

#include <deque>
#include <fstream>

#include "compiler/support/text.h"
#include "monitor/service/session.h"
#include "tests/fuzz/targets.h"

namespace gtc::fuzz {
namespace {

struct SilentHost final : service::Host {
  llvm::raw_ostream& output() override { return llvm::nulls(); }
};

/// A spec of the tests with its program, and the options of a session.
struct Setting {
  Setting(const std::string& path, void (*set_options)(service::Options&)) {
    set_options(options);
    spec = driver::load(sources, read_source(GTC_TESTS + path, sources, diagnostics).value(), {},
                        diagnostics);
    if (spec->as<bspl::InformationProtocol>() != nullptr) return;
    program = monitor::build_program(*spec,
                                     {options.loop.role, options.shows_coverage,
                                      options.loop.starts_anywhere, BranchHistory::kept},
                                     {}, diagnostics);
  }

  service::Session::Context context(const service::Options& own) {
    diagnostics.clear();
    return {*spec, program.get(), sources, own, host, diagnostics};
  }

  service::Options options;
  Sources sources;
  Diagnostics diagnostics;
  std::shared_ptr<const driver::Spec> spec;
  std::unique_ptr<const monitor::MonitorProgram> program;
  SilentHost host;
};

service::Options options_named_in(llvm::StringRef words) {
  service::Options options;
  monitor::LoopOptions& loop = options.loop;
  options.is_json = words.contains("json");
  options.wants_page = words.contains("page");
  if (words.contains("utf16")) options.encoding = "utf-16";
  if (words.contains("records")) options.records = "/batch/*/events";
  if (words.contains("inner")) options.maps = {"label=/log/msg", "conversation=/log/jobs/*/id"};
  if (words.contains("regex"))
    options.regexes = {R"(^(?P<time>\S+) (?P<label>\w+) ?(?P<log>\{.*)?)"};
  if (words.contains("convert")) loop.converted = {"n", "names"};
  if (words.contains("dedupe")) loop.dedupe = "seq";
  if (words.contains("sort")) loop.time = {.order = monitor::Order::time, .tiebreak = "seq"};
  if (words.contains("idle")) loop.idle = std::chrono::seconds(5);
  loop.reuses_keys = words.contains("reuse");
  return options;
}

/// Gives a session one text as its log.
class TextFeed final : public service::Feed {
 public:
  TextFeed(service::Session& session, std::string_view text) : session_(session), text_(text) {}

  void read() override {
    monitor::Input input("log");
    input.assign(text_, {});
    session_.loop().open(input.name(), /*goes_on=*/false);
    monitor::Log log(input, session_.mapping(), session_.loop(), std::nullopt);
    read_log(log, monitor::LogFormat::unknown);
  }
  bool is_finite() const override { return true; }

 private:
  service::Session& session_;
  std::string_view text_;
};

/// A spec of tests/checkpoints, with the options that its checkpoints were written with.
struct Stored : Setting {
  Stored(const std::string& name, void (*set_options)(service::Options&))
      : Setting("/checkpoints/" + name, set_options) {
    options.checkpoint = "checkpoint";
    signature = service::Session(context(options)).signature();
    const std::string path =
        concat(GTC_TESTS, "/checkpoints/", llvm::StringRef(name).split('.').first, ".jsonl");
    log = (*llvm::MemoryBuffer::getFile(path))->getBuffer();
  }

  monitor::Signature signature;
  std::string log;
};

std::deque<Stored> stored_specs() {
  using service::Options;
  std::deque<Stored> all;
  for (const char* name : {"nesting.gt", "variables.gt", "keys.gt", "auction.splee"})
    all.emplace_back(name, [](Options& o) { o.loop.traces = true; });
  for (const char* name : {"order.gt", "parcel.pnml"})
    all.emplace_back(name, [](Options& o) { o.shows_coverage = true; });
  all.emplace_back("timers.gt", [](Options& o) {
    o.loop.time.format = "%b %d %T";
    o.loop.idle = std::chrono::hours(1);
  });
  all.emplace_back("held.gt", [](Options& o) {
    o.loop.time = {.order = monitor::Order::time, .lateness = std::chrono::seconds(10)};
    o.loop.reuses_keys = true;
  });
  all.emplace_back("slices.gt", [](Options& o) {
    o.loop.each = "id";
    o.loop.binds_roles = o.loop.reuses_keys = true;
  });
  all.emplace_back("view.gt", [](Options& o) {
    o.loop.role = "c";
    o.shows_coverage = true;
  });
  all.emplace_back("anywhere.pnml", [](Options& o) { o.loop.starts_anywhere = true; });
  all.emplace_back("quote.bspl", [](Options& o) { o.loop.binds_roles = true; });
  return all;
}

bool resume(Stored& stored, const std::string& bytes) try {
  monitor::Decoder in = monitor::unseal(bytes, "checkpoint", stored.signature);
  service::Session session(stored.context(stored.options));
  monitor::Bookmarks().restore(in);
  session.resume(in);
  monitor::Encoder again;
  session.loop().save(again);
  TextFeed feed(session, stored.log);
  session.run(feed);
  return true;
} catch (const Failure&) {
  return false;
}

}  // namespace

bool read_log(std::string_view input) try {
  static Setting setting("/fuzz/orders.gt", [](service::Options&) {});
  const auto [words, text] = llvm::StringRef(input).split('\n');
  // Only a file passes through the filters.
  llvm::SmallString<128> path;
  llvm::cantFail(llvm::errorCodeToError(llvm::sys::fs::createTemporaryFile("gtc", "log", path)));
  const llvm::FileRemover remover(path);
  std::ofstream(path.c_str(), std::ios::binary) << std::string_view(text);

  service::Options options = options_named_in(words);
  options.logs = {std::string(path)};
  service::Session session(setting.context(options));
  session.run(*service::log_feed(session));
  if (options.wants_page) {
    llvm::json::OStream json(llvm::nulls());
    json.object([&] { session.write_page_data(json); });
    session.diagram();
  }
  return session.loop().totals().events > 0;
} catch (const Failure&) {
  return false;
}

bool read_times(std::string_view input) try {
  const auto [format, times] = llvm::StringRef(input).split('\n');
  monitor::TimeReader reader(format.str());
  bool has_read = false;
  for (const llvm::StringRef line : llvm::split(times, '\n')) {
    const std::string time = valid_utf8(line);
    reader.read_skipped(time);
    const std::optional<monitor::ParsedTime> ahead = reader.parse_ahead(time);
    const bool is_known = ahead && reader.takes(*ahead);
    const std::optional<Duration> read = reader.read(time);
    if (is_known && read != ahead->time) std::abort();
    if (!read) reader.explain(time);
    has_read |= read.has_value();
  }
  return has_read;
} catch (const Failure&) {
  return false;
}

bool read_template(std::string_view input) try {
  static Setting setting("/fuzz/orders.gt", [](service::Options&) {});
  const auto [map, rest] = llvm::StringRef(input).split('\n');
  const auto [regex, record] = rest.split('\n');
  service::Options options;
  options.maps = {map.str()};
  if (!regex.empty()) options.regexes = {regex.str()};
  service::Session session(setting.context(options));
  TextFeed feed(session, record);
  session.run(feed);
  return session.loop().totals().events > 0;
} catch (const Failure&) {
  return false;
}

bool restore_checkpoint(std::string_view input) {
  static std::deque<Stored> all = stored_specs();
  constexpr std::size_t checksum_size = 16;
  std::string bytes(input.substr(0, input.size() - std::min(input.size(), checksum_size)));
  bytes += monitor::to_hex(monitor::digest(bytes));
  return llvm::any_of(all, [&](Stored& stored) { return resume(stored, bytes); });
}

}  // namespace gtc::fuzz
