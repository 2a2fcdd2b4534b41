// The subjects under which a stream stores its messages. They differ from those that clients
// publish to if the stream has a `subject_transform`, `sources` or a `mirror`.
#pragma once

#include <string_view>
#include <vector>

#include "monitor/broker/stream.h"

namespace gtc::broker {

// Both functions ask the server about the streams that this one copies, and may throw Outage.

/// All the subjects that the stream may store. An origin that gtc cannot inspect, such as one in
/// another account, is taken to have any subject.
std::vector<SubjectSet> stored_subjects(const Stream& stream, const StreamInputs& inputs);

/// The subjects under which the stream would store what a client of this account publishes to
/// `published`.
std::vector<SubjectSet> stored_subjects(const Stream& stream, const StreamInputs& inputs,
                                        std::string_view published);

}  // namespace gtc::broker
