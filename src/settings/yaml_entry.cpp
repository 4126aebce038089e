#include "settings/yaml_entry.h"

#include <algorithm>

#include "base/text.h"

namespace gauger::settings {

std::vector<Entry> entries_of(const YAML::Node& map, const std::vector<std::string_view>& names) {
  if (!map.IsMap()) throw YAML::Exception(map.Mark(), "write `key: value` here, with keys among " + join(names, ", "));
  std::vector<Entry> entries;
  for (const auto& pair : map) {
    const Entry entry{pair.first.Scalar(), pair.second, pair.first.Mark()};
    if (std::ranges::count(names, entry.name) == 0) {
      throw YAML::Exception(entry.mark,
                            "unknown key " + quote(entry.name) + "; the keys here are " + join(names, ", "));
    }
    if (std::ranges::count(entries, entry.name, &Entry::name) > 0) entry.refuse("it is given twice");
    entries.push_back(entry);
  }
  return entries;
}

}  // namespace gauger::settings
