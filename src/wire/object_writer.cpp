#include "wire/object_writer.h"

#include "wire/json.h"

namespace gauger::wire {
namespace {

Json json_of(const Value& value) {
  return std::visit(
      []<class Kind>(const Kind& held) {
        if constexpr (std::is_same_v<Kind, std::monostate>) {
          return Json();
        } else {
          return Json(held);
        }
      },
      value);
}

Json object_of(const Record& record) {
  Json object = Json::object();
  for (const auto& [name, value] : record) object[std::string(name)] = json_of(value);
  return object;
}

std::string line_of(const Tree& tree) {
  Json object = object_of(tree.members);
  for (const auto& [name, record] : tree.objects) object[std::string(name)] = object_of(record);
  for (const auto& [name, texts] : tree.texts) object[std::string(name)] = texts;
  return dump(object);
}

}  // namespace

ObjectWriter& ObjectWriter::members(const Record& record) {
  for (const auto& [name, value] : record) {
    begin_member(name);
    text_ += dump(json_of(value));
  }
  return *this;
}

ObjectWriter& ObjectWriter::object(std::string_view name, const Record& record) {
  begin_member(name);
  text_ += dump(object_of(record));
  return *this;
}

ObjectWriter& ObjectWriter::texts(std::string_view name, const std::vector<std::string>& texts) {
  begin_member(name);
  text_ += dump(texts);
  return *this;
}

ObjectWriter& ObjectWriter::objects(std::string_view name, std::size_t count,
                                    const std::function<Record(std::size_t)>& record_at) {
  return trees(name, count, [&](std::size_t i) { return Tree{record_at(i)}; });
}

ObjectWriter& ObjectWriter::trees(std::string_view name, std::size_t count,
                                  const std::function<Tree(std::size_t)>& tree_at) {
  begin_member(name);
  text_ += '[';
  for (std::size_t i = 0; i < count; ++i) text_.append(i == 0 ? "\n    " : ",\n    ").append(line_of(tree_at(i)));
  text_ += count == 0 ? "]" : "\n  ]";
  return *this;
}

std::string ObjectWriter::finish() { return std::move(text_.append("\n}\n")); }

void ObjectWriter::begin_member(std::string_view name) {
  text_.append(text_.size() == 1 ? "\n  " : ",\n  ").append(dump(name)).append(": ");
}

std::string error_json(const std::string& message) { return dump({{"error", message}}) + "\n"; }

std::optional<std::string> error_from_json(std::string_view text) {
  const Json body = Json::parse(text, nullptr, false);
  if (!body.is_object() || !body.contains("error") || !body["error"].is_string()) return std::nullopt;
  return body["error"].get<std::string>();
}

}  // namespace gauger::wire
