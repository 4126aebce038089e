#include "base/hostlist.h"

#include <cstdint>

#include "base/error.h"
#include "base/text.h"

namespace gauger {
namespace {

constexpr std::size_t kLongestPattern = 255;

struct Range {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::size_t digits = 0;
};

// Some text and then, if there are ranges, one of their numbers.
struct Part {
  std::string_view text;
  std::vector<Range> ranges;
};

using Pattern = std::vector<Part>;

class Parser {
 public:
  explicit Parser(std::string_view list) : list_(list), rest_(list) {
    while (!rest_.empty()) take_pattern();
  }

  const std::vector<Pattern>& patterns() const { return patterns_; }
  std::size_t count() const { return count_; }

 private:
  void take_pattern() {
    Pattern pattern;
    std::size_t names = 1;
    std::size_t length = 0;
    while (!rest_.empty() && rest_.front() != ',') {
      Part part{.text = take(rest_.find_first_of("[],"))};
      if (rest_.starts_with(']')) fail("has a stray bracket");
      if (rest_.starts_with('[')) names = checked(names * take_ranges(part.ranges));
      length += part.text.size() + (part.ranges.empty() ? 0 : 1);
      if (length > kLongestPattern) fail("has a name of more than 255 characters");
      part.text = pattern.empty() && part.ranges.empty() ? trim(part.text) : part.text;
      if (!part.text.empty() || !part.ranges.empty()) pattern.push_back(std::move(part));
    }
    take(1);
    rest_ = trim(rest_);
    if (pattern.empty()) return;
    count_ = checked(count_ + names);
    patterns_.push_back(std::move(pattern));
  }

  std::size_t take_ranges(std::vector<Range>& ranges) {
    const auto close = rest_.find(']');
    if (close == std::string_view::npos) fail("has an unclosed bracket");
    std::size_t numbers = 0;
    for (const auto range : split(take(close + 1).substr(1, close - 1), ',')) {
      const auto ends = split(range, '-');
      const auto first = parse_number<std::uint32_t>(ends.front());
      const auto last = parse_number<std::uint32_t>(ends.back());
      if (ends.size() > 2 || !first || !last || *last < *first || ends.front().size() > 10) fail("has a bad range");
      ranges.push_back({*first, *last, ends.front().size()});
      numbers = checked(numbers + (*last - *first) + 1);
    }
    return numbers;
  }

  std::string_view take(std::size_t size) {
    const auto taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::size_t checked(std::size_t names) const {
    if (names > kMostHosts) fail("names more than " + count_of(kMostHosts, "node"));
    return names;
  }

  [[noreturn]] void fail(const std::string& fault) const { throw Error("the node list " + quote(list_) + " " + fault); }

  std::string_view list_;
  std::string_view rest_;
  std::vector<Pattern> patterns_;
  std::size_t count_ = 0;
};

std::vector<std::string> extend(const std::vector<std::string>& stems, const Part& part) {
  std::vector<std::string> names;
  for (std::string stem : stems) {
    stem += part.text;
    if (part.ranges.empty()) names.push_back(stem);
    for (const Range& range : part.ranges) {
      for (auto number = range.first; number <= range.last; ++number) {
        const std::string digits = std::to_string(number);
        names.push_back(stem);
        names.back().append(range.digits - std::min(range.digits, digits.size()), '0').append(digits);
      }
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> expand_hostlist(std::string_view list) {
  const Parser parser(list);
  std::vector<std::string> hosts;
  for (const Pattern& pattern : parser.patterns()) {
    std::vector<std::string> names{""};
    for (const Part& part : pattern) names = extend(names, part);
    hosts.insert(hosts.end(), names.begin(), names.end());
  }
  return hosts;
}

std::size_t count_hosts(std::string_view list) { return Parser(list).count(); }

}  // namespace gauger
