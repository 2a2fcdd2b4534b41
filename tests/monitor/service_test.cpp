// The monitoring service as a library calls it: with a Host of its own, and no standard streams.
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <string>

#include "monitor/service/session.h"
#include "tests/support/catch.h"
#include "tests/support/compilation.h"

namespace gtc::test {
namespace {

struct RecordingHost final : service::Host {
  llvm::raw_ostream& output() override { return stream; }
  bool is_cancelled() override { return wants_to_stop; }

  std::string text;
  llvm::raw_string_ostream stream{text};
  bool wants_to_stop = false;
};

/// A spec and its program, and a log in a temporary folder.
class ServiceFixture : public Loaded {
 public:
  ServiceFixture() : Loaded("message ask; message tell; main = (ask : tell)*;") {
    REQUIRE(!llvm::sys::fs::createUniqueDirectory("gtc-service", folder_));
    options.logs = {path("log")};
    options.is_json = true;
  }
  ~ServiceFixture() { std::filesystem::remove_all(std::string(folder_)); }

  std::string path(const char* name) const { return std::string(folder_) + "/" + name; }

  void append(const std::string& label) {
    log_ += R"({"label":")" + label + "\"}\n";
    REQUIRE(!write_file(path("log"), log_));
  }

  Outcome run() {
    host.text.clear();
    service::Session session({*spec, program_.get(), sources, options, host, diagnostics});
    return session.run(*service::log_feed(session));
  }

  service::Options options;
  RecordingHost host;

 private:
  std::unique_ptr<const monitor::MonitorProgram> program_ =
      monitor::build_program(*spec, {}, {}, diagnostics);
  llvm::SmallString<64> folder_;
  std::string log_;
};

TEST_CASE_METHOD(ServiceFixture, "service: a session goes on from the checkpoint of the last") {
  options.checkpoint = path("checkpoint");
  append("ask");
  CHECK(run() == Outcome::accepted);
  append("ask");
  CHECK(run() == Outcome::rejected);
  CHECK_THAT(host.text, ContainsSubstring(R"("line":2)") && ContainsSubstring(R"("events":2)"));

  options.loop.reuses_keys = true;
  CHECK_THROWS_WITH(run(), ContainsSubstring("`--reuse-keys`"));
}

TEST_CASE_METHOD(ServiceFixture, "service: the host can cancel a session") {
  append("tell");
  host.wants_to_stop = true;
  CHECK(run() == Outcome::interrupted);
  CHECK_THAT(host.text, ContainsSubstring(R"("events":0)"));
  host.wants_to_stop = false;
  CHECK(run() == Outcome::rejected);
}

}  // namespace
}  // namespace gtc::test
