#pragma once

#include "engine/feed.h"

namespace gauger::capi {

enum class Mode { kAuto, kEmbedded, kStandalone, kChild };

// gauger_options, checked. What is empty was not given.
struct Opening {
  Mode mode = Mode::kAuto;
  std::string address;
  std::string token_file;
  std::string authority_file;
  std::string settings_file;
  std::string scenario;
  std::optional<Duration> interval;
};

// Whoever links this layer defines it: system/open_feed.cpp for libgauger.so.1, and python/open_feed.cpp for Python.
std::unique_ptr<engine::Feed> open_feed(const Opening& opening);

}  // namespace gauger::capi
