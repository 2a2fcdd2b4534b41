// An agent that is told its protocols as text while it runs. Of each two, it makes one that does
// the first and then the second. It refuses that if it is illegal, and otherwise takes part in it.
//
// Usage: agent FIRST.gt SECOND.gt < EVENTS, where a line is a label and any FIELD=NUMBER.
#include <cstdint>
#include <deque>
#include <fstream>
#include <gtc/gtc.hpp>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

namespace {

/// A file stands in for a message from another agent.
gtc::Spec receive(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return gtc::Spec::load(text.str(), path);
}

void take(gtc::Monitor& monitor, const std::string& line) {
  std::istringstream words(line);
  std::string label;
  words >> label;
  std::deque<std::string> names;  // the fields refer to these
  std::vector<gt::Field> fields;
  for (std::int64_t number = 0;
       std::getline(words >> std::ws, names.emplace_back(), '=') >> number;)
    fields.push_back({names.back(), number});

  gt::Event event{label};
  event.fields = fields;
  const gt::Verdict verdict = monitor.step(event);
  std::cout << line << ": " << (verdict ? "accepted" : monitor.refusal()) << '\n';
}

int run(const gtc::Spec& both) {
  const gtc::Report& report = both.check();
  if (!report) {
    std::cout << "I refuse this composition.\n" << report.text;
    return 1;
  }
  std::cout << "I accept this composition"
            << (report.by_obligation ? ": the first leaves what the second needs.\n" : ".\n");

  gtc::Monitor monitor(both);
  for (std::string line; std::getline(std::cin, line);) take(monitor, line);
  std::cout << (monitor.can_end() ? "The conversation is complete.\n"
                                  : "The conversation is not complete.\n");
  return monitor.can_end() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: agent FIRST.gt SECOND.gt < EVENTS\n";
    return 2;
  }
  try {
    return run(gtc::Spec::sequence(receive(argv[1]), receive(argv[2])));
  } catch (const gtc::Error& error) {
    std::cerr << error.what();
    return 2;
  }
}
