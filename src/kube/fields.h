#pragma once

#include <functional>
#include <optional>
#include <span>

#include "base/time.h"
#include "wire/json.h"

// Parsing that drops what is not needed as it goes, and access that takes a member of the wrong type for a missing one.
namespace gauger::kube {

// The members of a JSON value to keep. A path has dots between its keys, and leads through arrays.
class Fields {
 public:
  using KeyFilter = std::function<bool(std::string_view)>;

  Fields() = default;
  Fields(std::initializer_list<std::string_view> paths);

  // Keeps all that is at `path`, or what `inner` keeps of it.
  Fields& add(std::string_view path, Fields inner = {});
  // Keeps the members at `path` whose keys pass. An empty filter passes none.
  Fields& add_keys(std::string_view path, KeyFilter filter);

  // What to keep of that member, or null to drop it.
  const Fields* of(std::string_view key) const;

 private:
  Fields& reach(std::string_view path);

  std::vector<std::string> keys_;
  std::vector<Fields> members_;
  KeyFilter filter_;
};

// `more` gives the next bytes, and none at the end. Throws an Error that quotes nothing, as the text may be a secret.
wire::Json parse_json(const std::function<std::string_view()>& more, const Fields& fields = {});
wire::Json parse_json(std::string_view text, const Fields& fields = {});

// Null, or empty, if there is none.
const wire::Json& value_at(const wire::Json& json, std::string_view path);
std::string text_at(const wire::Json& json, std::string_view path);
std::span<const wire::Json> items_at(const wire::Json& json, std::string_view path);
std::optional<Seconds> time_at(const wire::Json& json, std::string_view path);

}  // namespace gauger::kube
