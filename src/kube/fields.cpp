#include "kube/fields.h"

#include <cctz/time_zone.h>

#include <istream>
#include <ranges>

#include "base/text.h"
#include "kube/limits.h"

namespace gauger::kube {
namespace {

using wire::Json;

class PieceBuffer : public std::streambuf {
 public:
  explicit PieceBuffer(const std::function<std::string_view()>& more) : more_(more) {}

 private:
  int_type underflow() override {
    const std::string_view piece = more_();
    if (piece.empty()) return traits_type::eof();
    char* const start = const_cast<char*>(piece.data());
    setg(start, start, start + piece.size());
    return traits_type::to_int_type(*start);
  }

  const std::function<std::string_view()>& more_;
};

// Takes the parser's events, and builds the value from those that are wanted.
class Pruner {
 public:
  Pruner(Json& root, const Fields& fields) : root_(root), wanted_(&fields) {}

  bool null() { return put(nullptr); }
  bool boolean(bool value) { return put(value); }
  bool number_integer(Json::number_integer_t value) { return put(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return put(value); }
  bool number_float(Json::number_float_t value, const std::string&) { return put(value); }
  bool string(const std::string& value) { return put(value); }
  static bool binary(const Json::binary_t&) { return false; }
  bool start_object(std::size_t) { return open(Json::value_t::object); }
  bool start_array(std::size_t) { return open(Json::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    if (dropped_depth_ > 0) return true;
    wanted_ = open_.back().fields->of(name);
    key_ = name;
    return true;
  }

  static bool parse_error(std::size_t position, const std::string&, const Json::exception&) {
    throw Error("it is not JSON, from byte " + std::to_string(position));
  }

 private:
  struct Level {
    Json* value;
    const Fields* fields;
  };

  Json& place() {
    if (open_.empty()) return root_;
    Json& parent = *open_.back().value;
    if (parent.is_array()) return parent.emplace_back();
    // Json's own insertion looks through all the keys before, and a tenant chooses how many labels there are.
    return parent.get_ref<Json::object_t&>().emplace_back(key_, nullptr).second;
  }

  bool put(const auto& value) {
    if (wanted_ != nullptr) place() = value;
    return true;
  }

  bool open(Json::value_t type) {
    if (wanted_ == nullptr) {
      ++dropped_depth_;
      return true;
    }
    if (open_.size() == kMaxNesting)
      throw Error("it is nested deeper than the limit of " + std::to_string(kMaxNesting));
    Json& value = place() = Json(type);
    open_.push_back({&value, wanted_});
    return true;
  }

  bool close() {
    if (dropped_depth_ > 0) {
      --dropped_depth_;
      return true;
    }
    open_.pop_back();
    if (!open_.empty()) wanted_ = open_.back().fields;
    return true;
  }

  Json& root_;
  std::vector<Level> open_;
  // Of the next value. Null while that is dropped.
  const Fields* wanted_;
  std::string key_;
  std::size_t dropped_depth_ = 0;
};

}  // namespace

Fields::Fields(std::initializer_list<std::string_view> paths) {
  for (const std::string_view path : paths) reach(path);
}

Fields& Fields::add(std::string_view path, Fields inner) {
  reach(path) = std::move(inner);
  return *this;
}

Fields& Fields::add_keys(std::string_view path, KeyFilter filter) {
  reach(path).filter_ = filter ? std::move(filter) : [](std::string_view) { return false; };
  return *this;
}

const Fields* Fields::of(std::string_view key) const {
  static const Fields kAll;
  if (filter_) return filter_(key) ? &kAll : nullptr;
  if (keys_.empty()) return key == "managedFields" ? nullptr : &kAll;
  const auto found = std::ranges::find(keys_, key);
  return found == keys_.end() ? nullptr : &members_[static_cast<std::size_t>(found - keys_.begin())];
}

Fields& Fields::reach(std::string_view path) {
  Fields* at = this;
  for (const std::string_view key : split(path, '.')) {
    const auto index = static_cast<std::size_t>(std::ranges::find(at->keys_, key) - at->keys_.begin());
    if (index == at->keys_.size()) {
      at->keys_.emplace_back(key);
      at->members_.emplace_back();
    }
    at = &at->members_[index];
  }
  return *at;
}

Json parse_json(const std::function<std::string_view()>& more, const Fields& fields) {
  PieceBuffer buffer(more);
  std::istream input(&buffer);
  Json root;
  Pruner pruner(root, fields);
  Json::sax_parse(input, &pruner);
  return root;
}

Json parse_json(std::string_view text, const Fields& fields) {
  Json root;
  Pruner pruner(root, fields);
  Json::sax_parse(text, &pruner);
  return root;
}

const Json& value_at(const Json& json, std::string_view path) {
  static const Json kNone;
  const Json* at = &json;
  for (const auto key : std::views::split(path, '.')) {
    const auto found = at->find(std::string_view(key.begin(), key.end()));
    if (found == at->end()) return kNone;
    at = &*found;
  }
  return *at;
}

std::string text_at(const Json& json, std::string_view path) {
  const Json& value = value_at(json, path);
  return value.is_string() ? value.get<std::string>() : std::string();
}

std::span<const Json> items_at(const Json& json, std::string_view path) {
  const Json& value = value_at(json, path);
  if (!value.is_array()) return {};
  return value.get_ref<const Json::array_t&>();
}

std::optional<Seconds> time_at(const Json& json, std::string_view path) {
  cctz::time_point<cctz::seconds> time;
  if (!cctz::parse("%Y-%m-%dT%H:%M:%E*S%Ez", text_at(json, path), cctz::utc_time_zone(), &time)) return std::nullopt;
  // Runtimes write the epoch for a time that they do not know.
  const Seconds seconds = time.time_since_epoch().count();
  return seconds > 0 && seconds < kEndOfTime ? std::optional(seconds) : std::nullopt;
}

}  // namespace gauger::kube
