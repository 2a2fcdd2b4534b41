// The whole of the library gtc_no_broker, which a build without NATS links instead of gtc_broker.
#include "monitor/service/feed.h"

namespace gtc::service {

std::unique_ptr<Feed> stream_feed(Session& /*session*/) {
  throw Failure(Code::unsupported, "this gtc was built without NATS",
                "install nats.c (libnats-dev in Debian), and build with `-DGTC_NATS=ON`");
}

}  // namespace gtc::service
