// A program that gtc starts, with pipes for its standard input and output.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace gtc::proxy {

/// Owns a file descriptor, or none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  /// Negative if there is none, which `poll` passes over.
  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  void reset(int number = -1);

 private:
  int number_;
};

class Child {
 public:
  /// Searches PATH for the command. The child shares this process's standard error. Throws Failure.
  /// If it `leads_group`, it has a process group of its own, and SIGPIPE has its default effect.
  explicit Child(std::vector<std::string> command, bool leads_group = false);

  pid_t id() const { return id_; }
  /// Its status as `waitpid` gives it, once it has ended. This does not wait.
  std::optional<int> status();

  /// Our ends of the pipes. They do not block.
  Descriptor input;
  Descriptor output;

 private:
  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace gtc::proxy
