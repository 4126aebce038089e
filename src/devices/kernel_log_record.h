#pragma once

#include <string_view>

#include "devices/xid_queue.h"

namespace gauger::devices {

// The XID in one line of /dev/kmsg, `PRIORITY,SEQUENCE,MICROSECONDS,FLAGS;MESSAGE`, with the record's own time.
// Nothing if the line is about something else, or was not written by the kernel itself.
std::optional<HeardXid> xid_in_record(std::string_view line);

}  // namespace gauger::devices
