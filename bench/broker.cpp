// The bare nats.c clients that `gtc monitor --nats` is measured against. bench/run builds it.
//
//   broker URL fill SUBJECT           stores each line of standard input
//   broker URL consume STREAM COUNT   takes that many messages, and does nothing with them
//   broker URL ask GATE SUBJECT       sends each line to a gate and to a stream, and prints a JSON
//                                     object of the median microseconds until each answers
//   broker URL relay GATE SUBJECT     is the least that a gate can be: it stores each request, and
//                                     accepts it when that is done
#include <nats/nats.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <future>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr std::chrono::milliseconds patience = std::chrono::minutes(5);

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

void check(natsStatus status) {
  if (status != NATS_OK) throw std::runtime_error(natsStatus_GetText(status));
}

Owned<natsConnection> open_connection(const std::string& url, bool sends_at_once) {
  natsOptions* options = nullptr;
  check(natsOptions_Create(&options));
  const Owned<natsOptions> owned(options, natsOptions_Destroy);
  check(natsOptions_SetURL(options, url.c_str()));
  check(natsOptions_SetSendAsap(options, sends_at_once));
  natsConnection* connection = nullptr;
  check(natsConnection_Connect(&connection, options));
  return {connection, natsConnection_Destroy};
}

Owned<jsCtx> open_jetstream(natsConnection* connection) {
  jsOptions options;
  check(jsOptions_Init(&options));
  options.Wait = patience.count();
  options.PublishAsync.MaxPending = 10'000;
  options.PublishAsync.StallWait = patience.count();
  jsCtx* jetstream = nullptr;
  check(natsConnection_JetStream(&jetstream, connection, &options));
  return {jetstream, jsCtx_Destroy};
}

void fill(jsCtx* jetstream, const std::string& subject) {
  for (std::string line; std::getline(std::cin, line);) {
    check(js_PublishAsync(jetstream, subject.c_str(), line.data(), static_cast<int>(line.size()),
                          nullptr));
  }
  check(js_PublishAsyncComplete(jetstream, nullptr));
}

void consume(jsCtx* jetstream, const std::string& stream, std::uint64_t count) {
  // Static, since the library's thread may still be in the handler when this function returns.
  static std::promise<void> done;
  static std::uint64_t left = count;
  const auto handler = [](natsConnection*, natsSubscription*, natsMsg* message, void*) {
    natsMsg_Destroy(message);
    if (--left == 0) done.set_value();
  };
  jsSubOptions options;
  check(jsSubOptions_Init(&options));
  options.Stream = stream.c_str();
  options.Ordered = true;
  natsSubscription* subscription = nullptr;
  check(js_Subscribe(&subscription, jetstream, ">", handler, nullptr, nullptr, &options, nullptr));
  const Owned<natsSubscription> owned(subscription, natsSubscription_Destroy);
  // The server's flow control bounds what is pending. A message dropped here would cost a restart.
  check(natsSubscription_SetPendingLimits(subscription, -1, -1));
  if (done.get_future().wait_for(patience) != std::future_status::ready)
    throw std::runtime_error("the stream has too few messages");
}

template <class Action>
double microseconds(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

void ask_gate(natsConnection* connection, const std::string& gate, const std::string& event) {
  natsMsg* reply = nullptr;
  check(natsConnection_RequestString(&reply, connection, gate.c_str(), event.c_str(),
                                     patience.count()));
  const Owned<natsMsg> owned(reply, natsMsg_Destroy);
  const std::string_view answer(natsMsg_GetData(reply),
                                static_cast<std::size_t>(natsMsg_GetDataLength(reply)));
  if (answer.find(R"("kind":"accepted")") == std::string_view::npos)
    throw std::runtime_error("the gate answers " + std::string(answer));
}

/// The two take turns, so that a busy spell of the machine falls on both.
void ask(natsConnection* connection, jsCtx* jetstream, const std::string& gate,
         const std::string& subject) {
  std::vector<double> gated;
  std::vector<double> bare;
  for (std::string line; std::getline(std::cin, line);) {
    gated.push_back(microseconds([&] { ask_gate(connection, gate, line); }));
    bare.push_back(microseconds([&] {
      check(js_Publish(nullptr, jetstream, subject.c_str(), line.data(),
                       static_cast<int>(line.size()), nullptr, nullptr));
    }));
  }
  std::cout << R"({"gate": )" << median(gated) << R"(, "publish": )" << median(bare) << "}\n";
}

/// Runs until it is killed.
void relay(natsConnection* connection, const std::string& gate, std::string subject) {
  static constexpr std::string_view receipts = "receipt.";
  const auto store = [](natsConnection* core, natsSubscription*, natsMsg* request, void* stored) {
    const std::string receipt = std::string(receipts) + natsMsg_GetReply(request);
    natsConnection_PublishRequest(core, static_cast<std::string*>(stored)->c_str(), receipt.c_str(),
                                  natsMsg_GetData(request), natsMsg_GetDataLength(request));
    natsMsg_Destroy(request);
  };
  const auto accept = [](natsConnection* core, natsSubscription*, natsMsg* receipt, void*) {
    natsConnection_PublishString(core, natsMsg_GetSubject(receipt) + receipts.size(),
                                 R"({"kind":"accepted"})");
    natsMsg_Destroy(receipt);
  };
  natsSubscription* subscription = nullptr;
  check(natsConnection_Subscribe(&subscription, connection, "receipt.>", accept, nullptr));
  check(natsConnection_Subscribe(&subscription, connection, gate.c_str(), store, &subject));
  std::this_thread::sleep_for(patience);
}

void run(const std::vector<std::string>& words) {
  const auto is = [&](std::string_view command, std::size_t operands) {
    return words.size() == operands + 2 && words[1] == command;
  };
  if (!is("fill", 1) && !is("consume", 2) && !is("ask", 2) && !is("relay", 2))
    throw std::runtime_error("usage: see the top of broker.cpp");
  const auto connection = open_connection(words[0], /*sends_at_once=*/is("relay", 2));
  const auto jetstream = open_jetstream(connection.get());
  if (is("fill", 1)) fill(jetstream.get(), words[2]);
  if (is("consume", 2)) consume(jetstream.get(), words[2], std::stoull(words[3]));
  if (is("ask", 2)) ask(connection.get(), jetstream.get(), words[2], words[3]);
  if (is("relay", 2)) relay(connection.get(), words[2], words[3]);
}

}  // namespace

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "broker: " << error.what() << '\n';
    return 1;
  }
  return 0;
}
