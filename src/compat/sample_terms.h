#pragma once

#include "model/snapshot.h"

// go-dcgm's units and words, which its text and its JSON share.
namespace gauger::compat {

using Whole = std::optional<std::int64_t>;

// Of `figure` x `scale`, to the nearest.
Whole whole(Figure figure, double scale = 1);
inline Whole whole_percent(Figure ratio) { return whole(ratio, 100); }
inline Whole whole_megabytes(Figure bytes) { return whole(bytes, 1e-6); }
// These two round down, as the driver's tools do.
Whole whole_mebibytes(Figure bytes);
Whole whole_kibibytes(Figure bytes);
// To two decimals.
Figure fine_percent(Figure ratio);

// `Yes`, or `No` for a device that has never said who it is.
std::string supported_word(const Device& device);
// `Healthy`, `Warning` or `Failure`; empty if it is unknown.
std::string status_word(Health health);
std::string watch_name(System system);

// 1 for SYS to 6 for PSB, and 6 + n for n direct links.
Whole link_number(const Link& link);
// `SYS`, `NV4` and so on; empty if it is unknown.
std::string link_word(const Link& link);

}  // namespace gauger::compat
