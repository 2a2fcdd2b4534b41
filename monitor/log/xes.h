// Reads XES (IEEE 1849), the XML format of process mining. This is the only user of Expat.
#pragma once

#include "monitor/log/log.h"

namespace gtc::monitor {

/// Reads each event as a record, and keeps no more than one in memory. It stops at the first fault
/// in the XML.
void read_xes(Log& log);

}  // namespace gtc::monitor
