#pragma once

#include <functional>

#include "wire/record.h"

namespace gauger::wire {

// An object that also holds objects, and lists of texts.
struct Tree {
  Record members;
  std::vector<std::pair<std::string_view, Record>> objects;
  std::vector<std::pair<std::string_view, std::vector<std::string>>> texts;
};

// Writes one JSON object piece by piece, so that a long report is never held as a tree.
class ObjectWriter {
 public:
  ObjectWriter& members(const Record& record);
  ObjectWriter& object(std::string_view name, const Record& record);
  ObjectWriter& texts(std::string_view name, const std::vector<std::string>& texts);
  // One object to a line.
  ObjectWriter& objects(std::string_view name, std::size_t count, const std::function<Record(std::size_t)>& record_at);
  ObjectWriter& trees(std::string_view name, std::size_t count, const std::function<Tree(std::size_t)>& tree_at);

  // With a line end.
  std::string finish();

 private:
  void begin_member(std::string_view name);

  std::string text_ = "{";
};

// The body of a refusal, and its message; nothing if the text is not such a body.
std::string error_json(const std::string& message);
std::optional<std::string> error_from_json(std::string_view text);

}  // namespace gauger::wire
