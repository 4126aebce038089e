#pragma once

#include <string_view>

#include "model/incident.h"
#include "model/policy.h"

namespace gauger::health {

// What the code means, in a few words; "unknown error" if the catalogue lacks it.
std::string_view xid_meaning(int code);

// `text` is the kernel's line, or empty. It tells a fatal NVLink 5 error from the rest.
XidClass xid_class(int code, std::string_view text, const HealthRules& rules);

System xid_system(int code);

// What to do about a code of that class. It may hold the placeholder of `for_vendor`.
std::string_view xid_advice(int code, XidClass judged);

// The driver says that the GPU needs no recovery any more.
bool tells_of_recovery(int code, std::string_view text);

}  // namespace gauger::health
