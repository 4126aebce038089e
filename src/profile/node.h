#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace gauger::profile {

// A part of a YAML file, as whoever has a parser hands it to us.
struct Node {
  enum class Kind { kNothing, kText, kList, kMap };

  Kind kind = Kind::kNothing;
  // Its name in the map that holds it.
  std::string key;
  std::string text;
  // From 1.
  int line = 0;
  std::vector<Node> children;
};

// A few aliases can stand for millions of nodes, so a parser stops at these.
inline constexpr std::size_t kMostNodes = 10'000;
inline constexpr std::size_t kDeepestNode = 16;

// What is wrong with a node. Whoever knows the file adds its name.
class Refusal : public Error {
 public:
  Refusal(const Node& node, const std::string& cause);
  int line() const { return line_; }

 private:
  int line_;
};

// These throw a Refusal unless the node is what they ask for. Nothing stands for an empty map.
const std::string& text_of(const Node& node);
double number_of(const Node& node, double least, double most);
// A single value is a list of one.
std::vector<Node> items_of(const Node& node);
const std::vector<Node>& entries_of(const Node& map);
const std::vector<Node>& entries_of(const Node& map, const std::vector<std::string_view>& keys);

// Null if the map has no such key.
const Node* find_entry(const Node& map, std::string_view key);

// Runs `read` on the node's text, and gives what it refuses the node's place.
auto parsed(const Node& node, const auto& read) {
  try {
    return read(text_of(node));
  } catch (const UsageError& error) {
    throw Refusal(node, error.what());
  }
}

}  // namespace gauger::profile
