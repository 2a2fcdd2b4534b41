// The three roles of samples/paper/trading.gt, each built on its skeleton, and run to the end.
#include <deque>
#include <iostream>
#include <string>
#include <vector>

#include "trading_broker.hpp"
#include "trading_client.hpp"
#include "trading_seller.hpp"

namespace {

/// An event lasts only for the call that brings it, so the post keeps copies.
struct Letter {
  explicit Letter(const gt::Event& event) : label(event.label), from(event.from), to(event.to) {
    for (const gt::Field& field : event.fields) {
      if (field.name == "name") name = field.value.string();
      if (field.name == "price") price = field.value.floating();
    }
  }

  template <class Agent>
  bool deliver(Agent& agent) const {
    std::cout << from << " -> " << to << ": " << label << ' ' << price << '\n';
    const std::vector<gt::Field> fields{{"name", name}, {"price", price}};
    return agent.receive({label, from, to, {}, {}, fields});
  }

  std::string label, from, to, name;
  double price = 0;
};

using Post = std::deque<Letter>;

void expect(gt::Verdict verdict) {
  if (!verdict) std::cout << "not sent: " << name(verdict.reason) << '\n';
}

template <class Skeleton>
class Posting : public Skeleton {
 public:
  explicit Posting(Post& post) : post_(post) {}

 private:
  void transmit(const gt::Event& event) override { post_.emplace_back(event); }

  Post& post_;
};

class Seller : public Posting<trading_seller::Agent> {
  using Posting::Posting;

  void on_final(const trading_seller::final& message) override {
    std::cout << "the seller gets " << message.price << '\n';
  }
};

/// Comes down by 10 at a time, until the client is within 10 of it.
class Broker : public Posting<trading_broker::Agent> {
  using Posting::Posting;

  void on_item(const trading_broker::item& message) override {
    asked_ = message.price + 30;
    expect(send_offer({message.name, asked_}));
  }

  void on_counter(const trading_broker::counter& message) override {
    asked_ -= 10;
    if (message.price < asked_) {
      expect(send_offer({message.name, asked_}));
      return;
    }
    expect(send_final({message.price - 5}));
    expect(send_result({message.price}));
  }

  double asked_ = 0;
};

/// Goes up by 10 at a time.
class Client : public Posting<trading_client::Agent> {
  using Posting::Posting;

  void on_offer(const trading_client::offer& message) override {
    bid_ += 10;
    expect(send_counter({message.name, bid_}));
  }

  void on_result(const trading_client::result& message) override {
    std::cout << "the client pays " << message.price << '\n';
  }

  double bid_ = 90;
};

}  // namespace

int main() {
  Post post;
  Seller seller(post);
  Broker broker(post);
  Client client(post);

  expect(client.send_counter({"clock", 1}));  // too soon
  expect(seller.send_item({"clock", 100}));
  for (; !post.empty(); post.pop_front()) {
    const Letter& letter = post.front();
    if (letter.to == "seller" && !letter.deliver(seller)) return 1;
    if (letter.to == "broker" && !letter.deliver(broker)) return 1;
    if (letter.to == "client" && !letter.deliver(client)) return 1;
  }
  const bool is_over =
      seller.monitor().finished() && broker.monitor().finished() && client.monitor().finished();
  std::cout << (is_over ? "all three have finished\n" : "someone is still waiting\n");
  return is_over ? 0 : 1;
}
