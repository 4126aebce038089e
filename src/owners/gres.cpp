#include "owners/gres.h"

#include "base/error.h"
#include "base/text.h"

namespace gauger::owners {
namespace {

constexpr std::size_t kMostIndices = 65'536;

Error unreadable(std::string_view text) { return Error{"cannot read " + quote(text) + " as Slurm's resources"}; }

int number_in(std::string_view digits, std::string_view whole) {
  const auto number = parse_number<int>(digits);
  if (!number || *number < 0) throw unreadable(whole);
  return *number;
}

// Up to the first comma outside parentheses.
std::string_view take_item(std::string_view& list) {
  std::size_t end = 0;
  for (bool enclosed = false; end < list.size() && (enclosed || list[end] != ','); ++end) {
    if (list[end] == '(' || list[end] == ')') enclosed = list[end] == '(';
  }
  const auto item = list.substr(0, end);
  list.remove_prefix(std::min(end + 1, list.size()));
  return item;
}

// `IDX:0-1`, `CNT:2` or `0/4,1/4`. Others, such as the sockets in `S:0-1`, say nothing that we need.
void read_note(std::string_view note, Gres& gres) {
  if (note.starts_with("IDX:")) {
    if (note != "IDX:N/A") gres.indices = parse_indices(note.substr(4));
  } else if (note.starts_with("CNT:")) {
    gres.count = parse_gres_count(note.substr(4));
  } else if (note.find('/') != std::string_view::npos) {
    int index = 0;
    for (const auto portion : split(note, ',')) {
      const auto ends = split(portion, '/');
      const int held = number_in(ends.front(), note);
      if (held > 0) gres.portions.push_back({index, held, number_in(ends.back(), note)});
      ++index;
    }
  }
}

}  // namespace

std::vector<int> parse_indices(std::string_view list) {
  std::vector<int> indices;
  if (list.empty()) return indices;
  for (const auto range : split(list, ',')) {
    const auto ends = split(range, '-');
    const int first = number_in(ends.front(), list);
    const int last = number_in(ends.back(), list);
    if (last < first || indices.size() + static_cast<std::size_t>(last - first) >= kMostIndices) throw unreadable(list);
    for (int offset = 0; offset <= last - first; ++offset) indices.push_back(first + offset);
  }
  return indices;
}

std::int64_t parse_gres_count(std::string_view text) {
  if (text.ends_with('K') || text.ends_with('k'))
    return std::int64_t{number_in(text.substr(0, text.size() - 1), text)} * 1024;
  return number_in(text, text);
}

std::vector<Gres> parse_gres(std::string_view list) {
  std::vector<Gres> resources;
  std::size_t indices = 0;
  while (!list.empty()) {
    std::string item(take_item(list));
    // sinfo gives shards and MPS that have no type this one.
    constexpr std::string_view kNoType = ":(null)";
    if (const auto at = item.find(kNoType); at != std::string::npos) item.erase(at, kNoType.size());
    // NAME[:TYPE][:no_consume][:COUNT], then notes in parentheses.
    const auto parts = split(item, '(');
    auto words = split(parts.front(), ':');
    std::erase(words, "no_consume");
    Gres gres{.name = words.empty() ? "" : to_lower(words.front())};
    if (!gres.is_whole() && !gres.is_shared()) continue;
    if (words.size() > 3) throw unreadable(item);
    if (words.size() == 3) gres.type = to_lower(words[1]);
    if (words.size() > 1) gres.count = parse_gres_count(words.back());
    for (std::size_t i = 1; i < parts.size(); ++i) read_note(parts[i].substr(0, parts[i].find(')')), gres);
    indices += gres.indices.size();
    if (indices > kMostIndices) throw unreadable(item);
    if (words.size() == 1 && gres.count == 0) gres.count = std::ssize(gres.indices);
    if (gres.count > 0) resources.push_back(std::move(gres));
  }
  return resources;
}

}  // namespace gauger::owners
