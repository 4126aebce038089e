#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "sim/scenario/timing.h"

namespace gauger::sim {

// A value in a scenario file, or a key that is not there. Each accessor throws an Error with the file and line if the
// value is not of its kind, and gives `otherwise` if the value is not there. Without `otherwise` it is required.
class Entry {
 public:
  using Words = std::initializer_list<std::string_view>;
  using Reader = double (*)(const Entry&);

  static Entry load(const std::string& file);

  explicit operator bool() const;
  bool is_map() const;
  [[noreturn]] void refuse(const std::string& cause) const;

  // It is a map, or is not there, and has no key but these.
  void allow(Words keys) const;
  Entry operator[](const std::string& key) const;
  // Of a list; none if it is not there.
  std::vector<Entry> items(std::size_t most) const;
  // The keys and values of a map; none if it is not there.
  std::vector<std::pair<Entry, Entry>> pairs(std::size_t most) const;

  std::string text(const std::optional<std::string>& otherwise = {}) const;
  double number(double least, double most, std::optional<double> otherwise = {}) const;
  std::int64_t whole(std::int64_t least, std::int64_t most, std::optional<std::int64_t> otherwise = {}) const;
  // The place of the value among `words`.
  std::size_t choice(Words words, std::optional<std::size_t> otherwise = {}) const;
  bool flag(bool otherwise = false) const { return choice({"false", "true"}, otherwise) == 1; }
  std::uint64_t bytes(std::optional<std::uint64_t> otherwise = {}) const;
  std::optional<Duration> time() const;
  // A time above zero.
  std::optional<Duration> span() const;

  // From this map's `from`, `until` and `period`.
  Window window() const;
  // From `key`, which holds one value or a map from times to values, and this map's `cycle`.
  Curve load_curve(const std::string& key) const;
  Curve memory_curve(const std::string& key) const;
  // From this value, which is one value or such a map.
  Curve curve(Reader read, std::optional<Duration> cycle) const;

 private:
  struct Source;
  explicit Entry(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  std::shared_ptr<const Source> source_;
};

}  // namespace gauger::sim
