// Reads XES (IEEE 1849), the XML format of process mining. This is the only user of Expat.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "monitor/log/log.h"

namespace gtc::monitor {

/// Our names for the values that XES has names of its own for. As in the tables that
/// process-mining tools export, `case:` goes before an attribute of the trace.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 3> xes_names{
    {{"label", "concept:name"}, {"conversation", "case:concept:name"}, {"time", "time:timestamp"}}};

/// Reads each event as a record, and keeps no more than one in memory. It stops at the first fault
/// in the XML.
void read_xes(Log& log);

}  // namespace gtc::monitor
