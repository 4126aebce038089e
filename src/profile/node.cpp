#include "profile/node.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "profile/json_writer.h"

namespace gauger::profile {

Refusal::Refusal(const Node& node, const std::string& cause)
    : Error(node.key.empty() ? cause : printable(node.key) + ": " + cause), line_(node.line) {}

const std::string& text_of(const Node& node) {
  if (node.kind == Node::Kind::kNothing) throw Refusal(node, "it has no value");
  if (node.kind != Node::Kind::kText) throw Refusal(node, "it takes a single value");
  return node.text;
}

double number_of(const Node& node, double least, double most) {
  const auto number = parse_number<double>(trim(text_of(node)));
  if (number && *number >= least && *number <= most) return *number;
  std::string cause = quote(node.text) + " is not a number from ";
  append_number(cause, least);
  append_number(cause.append(" to "), most);
  throw Refusal(node, cause);
}

std::vector<Node> items_of(const Node& node) {
  if (node.kind == Node::Kind::kText) return {node};
  if (node.kind != Node::Kind::kList) throw Refusal(node, "write a list, like [a, b]");
  auto items = node.children;
  for (Node& item : items) item.key = node.key;
  return items;
}

const std::vector<Node>& entries_of(const Node& map) {
  if (map.kind != Node::Kind::kMap && map.kind != Node::Kind::kNothing) throw Refusal(map, "write `key: value` here");
  std::set<std::string_view> seen;
  for (const Node& entry : map.children) {
    if (!seen.insert(entry.key).second) throw Refusal(entry, "it is given twice");
  }
  return map.children;
}

const std::vector<Node>& entries_of(const Node& map, const std::vector<std::string_view>& keys) {
  if (map.kind == Node::Kind::kText || map.kind == Node::Kind::kList) {
    throw Refusal(map, "write `key: value` here, with keys among " + join(keys, ", "));
  }
  for (const Node& entry : map.children) {
    if (std::ranges::count(keys, entry.key) > 0) continue;
    throw Refusal({.line = entry.line}, "unknown key " + quote(entry.key) + "; the keys here are " + join(keys, ", "));
  }
  return entries_of(map);
}

const Node* find_entry(const Node& map, std::string_view key) {
  const auto found = std::ranges::find(map.children, key, &Node::key);
  return found == map.children.end() ? nullptr : &*found;
}

}  // namespace gauger::profile
