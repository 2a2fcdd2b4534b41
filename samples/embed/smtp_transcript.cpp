// Checks the transcript of an SMTP session, read from standard input, against smtp.gt.
// Each line is "C: " or "S: " and then what the client or the server sent.
#include <algorithm>
#include <cctype>
#include <cstddef>
#include <iostream>
#include <string>
#include <string_view>

#include "smtp.hpp"

namespace {

/// A command's first word in capitals, since SMTP ignores its case.
std::string verb(std::string_view command) {
  std::string word(command.substr(0, command.find(' ')));
  std::ranges::transform(word, word.begin(),
                         [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  return word;
}

/// Steps the monitor if `line` completes an event.
gt::Verdict take(smtp::Monitor& monitor, std::string_view line) {
  const std::string_view text = line.substr(std::min<std::size_t>(line.size(), 3));
  if (line.starts_with("S:")) {
    const bool is_continued = text.size() > 3 && text[3] == '-';
    if (is_continued) return {};
    return monitor.step(gt::Event{text.substr(0, 3), "server", "client"});
  }
  if (!line.starts_with("C:")) return {gt::Reason::unknown};
  // The monitor knows whether the client's lines are commands or the text of a mail.
  if (monitor.allows(smtp::Symbol::content)) {
    return text == "." ? monitor.step(smtp::Symbol::content) : gt::Verdict{};
  }
  return monitor.step(gt::Event{verb(text), "client", "server"});
}

void print_expected(const smtp::Monitor& monitor) {
  std::cout << "expected:";
  for (const smtp::Symbol symbol : monitor.expected()) std::cout << ' ' << name(symbol);
  std::cout << (monitor.finished() ? " nothing more\n" : "\n");
}

}  // namespace

int main() {
  smtp::Monitor monitor;
  std::string line;
  for (std::size_t number = 1; std::getline(std::cin, line); ++number) {
    if (line.ends_with('\r')) line.pop_back();
    if (const gt::Verdict verdict = take(monitor, line); !verdict) {
      std::cout << "line " << number << " is " << name(verdict.reason) << ": " << line << '\n';
      print_expected(monitor);
      return 1;
    }
  }
  if (!monitor.can_end()) {
    std::cout << "the session is cut short\n";
    print_expected(monitor);
    return 1;
  }
  std::cout << "the session follows the protocol\n";
  return 0;
}
