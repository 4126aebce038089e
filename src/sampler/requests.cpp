#include "sampler/requests.h"

#include <sys/resource.h>

#include "base/text.h"

namespace gauger::sampler {

std::chrono::microseconds reaped_cpu() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return std::chrono::seconds{usage.ru_utime.tv_sec + usage.ru_stime.tv_sec} +
         std::chrono::microseconds{usage.ru_utime.tv_usec + usage.ru_stime.tv_usec};
}

std::string reaped_news(bool asks_for_row) {
  // The first space parts it from a number that was sent only in part.
  return ' ' + std::to_string(reaped_cpu().count()) + (asks_for_row ? '\n' : ' ');
}

std::int64_t RequestReader::read(std::string_view bytes) {
  std::int64_t rows = 0;
  for (const char byte : bytes) {
    if (byte >= '0' && byte <= '9') {
      if (digits_.size() <= kMostReapedDigits) digits_ += byte;
      continue;
    }
    const auto number = digits_.size() <= kMostReapedDigits ? parse_number<std::int64_t>(digits_) : std::nullopt;
    if (number) reaped_ = std::chrono::microseconds{*number};
    digits_.clear();
    if (byte == '\n') ++rows;
  }
  return rows;
}

}  // namespace gauger::sampler
