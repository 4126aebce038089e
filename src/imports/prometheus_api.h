#pragma once

#include <map>
#include <string>
#include <vector>

#include "http/fetch.h"

// Prometheus's HTTP API. Each failure is an Error that names the server, the cause and the cure.
namespace gauger::imports::prometheus {

using Labels = std::map<std::string, std::string, std::less<>>;

struct Point {
  std::int64_t milliseconds = 0;
  // NaN if it is no finite number.
  double value = 0;
};

struct Series {
  Labels labels;
  std::vector<Point> points;
};

// The same question may be answered for a shorter time.
class TooMuch : public Error {
 public:
  using Error::Error;
};

// The names of the series that `selector` finds in `window`. A server looks at whole blocks, and an old one at no
// selector, so there may be more.
std::vector<std::string> names_within(const http::Peer& server, const std::string& selector, Interval window);

// The stored samples of that time, which holds its start and not its end.
std::vector<Series> samples_within(const http::Peer& server, const std::string& selector, Interval time);

}  // namespace gauger::imports::prometheus
