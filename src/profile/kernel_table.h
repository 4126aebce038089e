#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/file.h"

// The node's own files in /proc, each of which has a line for each CPU, disk or interface.
namespace gauger::profile {

// Kept open, so that a small one costs one system call.
class KernelTable {
 public:
  explicit KernelTable(const std::filesystem::path& path);

  // Why it would not open; empty if it did.
  const std::string& defect() const { return defect_; }
  // Empty if it cannot be read. It lasts until the next call.
  std::string_view read();

 private:
  Descriptor file_;
  std::string defect_;
  std::string buffer_;
};

// Takes them off the front of `text`. False if there are too few.
bool take_numbers(std::string_view& text, std::span<std::uint64_t> numbers);

// Four counters, added up over disks or interfaces that come, go, and start again from 0.
class TrafficTotals {
 public:
  using Counters = std::array<std::uint64_t, 4>;
  struct Source {
    std::string_view name;
    Counters counters;
  };
  // Whether a source's traffic is its own, rather than counted under another of `all` too.
  using Filter = std::function<bool(std::string_view name, std::span<const Source> all)>;

  explicit TrafficTotals(Filter counts) : counts_(std::move(counts)) {}

  // Since the first call. A source counts from when it is first seen.
  const Counters& add(std::span<const Source> sources);

 private:
  struct Known {
    std::string name;
    Counters counters;
    bool counts;
  };

  void learn(std::span<const Source> sources);

  Filter counts_;
  std::vector<Known> known_;
  Counters totals_{};
};

}  // namespace gauger::profile
