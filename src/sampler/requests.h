#pragma once

#include <chrono>
#include <string>
#include <string_view>

// With `--reaped`, a sampler's input is numbers among its requests: a line's end asks for a row, and a number is what
// the watched process has just had from `reaped_cpu`.
namespace gauger::sampler {

// Of microseconds, so that it can be had in nanoseconds too.
inline constexpr std::size_t kMostReapedDigits = 15;

// The CPU time of the children that this process has waited for. /proc has it only in hundredths of a second.
std::chrono::microseconds reaped_cpu();

// With `reaped_cpu` as of now.
std::string reaped_news(bool asks_for_row);

class RequestReader {
 public:
  // Returns how many rows they ask for. They may end within a number.
  std::int64_t read(std::string_view bytes);
  // The last whole number, or 0.
  std::chrono::microseconds reaped() const { return reaped_; }

 private:
  std::string digits_;
  std::chrono::microseconds reaped_{};
};

}  // namespace gauger::sampler
