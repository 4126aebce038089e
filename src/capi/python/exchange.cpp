#include "capi/python/exchange.h"

#include <memory>

#include "base/text.h"
#include "capi/boundary.h"

namespace gauger::capi {
namespace {

using profile::Node;

struct Answer : gauger_internal_answer {
  std::string text;
  std::vector<double> table;
};

// Moves `next` past the tree.
Node take_tree(const gauger_internal_node*& next) {
  const gauger_internal_node& given = *next++;
  Node node{static_cast<Node::Kind>(given.kind), given.key, given.text, given.line};
  for (std::size_t child = 0; child < given.child_count; ++child) node.children.push_back(take_tree(next));
  return node;
}

}  // namespace

Node tree_from(const gauger_internal_node* nodes) { return take_tree(nodes); }

const Node& member(const Node& map, std::string_view key) {
  static const Node kAbsent;
  const Node* entry = find_entry(map, key);
  return entry == nullptr ? kAbsent : *entry;
}

std::vector<std::string> texts_of(const Node& list) {
  std::vector<std::string> texts;
  texts.reserve(list.children.size());
  for (const Node& item : list.children) texts.push_back(item.text);
  return texts;
}

std::optional<double> number_of(const Node& node) {
  if (node.kind == Node::Kind::kNothing) return std::nullopt;
  const auto number = parse_number<double>(node.text);
  if (!number) throw UsageError(node.key + " is " + quote(node.text) + ", which is not a number");
  return number;
}

void write_texts(profile::JsonWriter& json, std::string_view key, const std::vector<std::string>& texts) {
  json.key(key).open('[');
  for (const std::string& text : texts) json.text(text);
  json.close(']');
}

int answer_with(gauger_internal_answer** answer,
                const std::function<void(profile::JsonWriter&, std::vector<double>&)>& write) noexcept {
  return guarded([&] {
    auto made = std::make_unique<Answer>();
    profile::JsonWriter json(made->text);
    write(json.open('{'), made->table);
    json.close('}');
    made->json = made->text.c_str();
    made->cells = made->table.data();
    made->cell_count = made->table.size();
    *answer = made.release();
  });
}

}  // namespace gauger::capi

void gauger_internal_answer_free(gauger_internal_answer* answer) { delete static_cast<gauger::capi::Answer*>(answer); }
