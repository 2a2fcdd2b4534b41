#include "tools/gtc/interrupt.h"

#include <csignal>
#include <initializer_list>
#include <tuple>

namespace gtc::tool {
namespace {

volatile std::sig_atomic_t was_signalled = 0;

void handle_with(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) std::ignore = std::signal(signal, handler);
}

extern "C" void note_signal(int /*signal*/) {
  was_signalled = 1;
  handle_with(SIG_DFL);
}

}  // namespace

InterruptGuard::InterruptGuard() { handle_with(note_signal); }

InterruptGuard::~InterruptGuard() { handle_with(SIG_DFL); }

void InterruptGuard::check() {
  if (was_signalled != 0) throw Interrupted();
}

}  // namespace gtc::tool
