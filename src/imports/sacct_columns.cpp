#include "imports/sacct_columns.h"

#include <fmt/core.h>

#include <array>

#include "imports/table.h"

namespace gauger::imports {
namespace {

constexpr std::array<std::string_view, 20> kRead{"jobid",      "jobidraw",  "cluster",   "user",      "uid",
                                                 "account",    "jobname",   "partition", "qos",       "state",
                                                 "nodelist",   "submit",    "start",     "end",       "elapsed",
                                                 "elapsedraw", "suspended", "alloctres", "allocgres", "reqtres"};
constexpr std::array<std::string_view, 9> kFreeText{
    "jobname", "comment", "admincomment", "systemcomment", "constraints", "submitline", "workdir", "wckey", "extra"};

bool is_among(const auto& names, std::string_view name) { return std::ranges::find(names, name) != names.end(); }

// Makes one cell of the one at `place` and the `count` after it.
void join_cells(Cells& cells, std::size_t place, std::size_t count) {
  const auto first = cells.begin() + static_cast<std::ptrdiff_t>(place);
  const auto last = first + static_cast<std::ptrdiff_t>(count);
  *first = {first->begin(), last->end()};
  cells.erase(first + 1, last + 1);
}

}  // namespace

SacctColumns::SacctColumns(const Layout& layout, const std::string& source) : has_commas_(layout.separator == ",") {
  for (const std::string& name : layout.columns) names_.push_back(plain_name(name));
  job_id = find("jobid");
  raw_id = find("jobidraw");
  cluster = find("cluster");
  user = find("user");
  uid = find("uid");
  account = find("account");
  job_name = find("jobname");
  partition = find("partition");
  qos = find("qos");
  state = find("state");
  nodes = find("nodelist");
  suspended = find("suspended");
  tres = find("alloctres");
  gres = find("allocgres");
  times = {find("submit"), find("start"), find("end"), find("elapsedraw") ? find("elapsedraw") : find("elapsed")};
  free_text_ = find_free_text();
  check(layout, source);
}

std::vector<std::string> SacctColumns::names() { return {kRead.begin(), kRead.end()}; }

ColumnUses SacctColumns::uses() const {
  return {{"job", raw_id ? raw_id : job_id},
          {"job_alias", raw_id ? job_id : Column()},
          {"cluster", cluster},
          {"user", user},
          {"uid", uid},
          {"account", account},
          {"job_name", job_name},
          {"partition", partition},
          {"qos", qos},
          {"state", state},
          {"node", nodes},
          {"submit", times.submit},
          {"start", times.start},
          {"end", times.end},
          {"duration", times.duration},
          {"suspended", suspended},
          {"tres", tres},
          {"gres", gres}};
}

Column SacctColumns::find(std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  return found == names_.end() ? Column() : Column(found - names_.begin());
}

void SacctColumns::check(const Layout& layout, const std::string& source) const {
  if (std::ranges::none_of(kRead, [&](auto name) { return is_among(names_, name); })) {
    throw Error(source +
                " has no header of sacct's columns; make the dump with sacct -P, and if it was made with -n, " +
                "name its columns in order, as in --columns JobID,User,Start,End,AllocTRES");
  }
  if (!tres && !gres && (find("reqtres") || find("reqgres"))) {
    throw Error(source + " has no AllocTRES, and what a job asked for is not what it held: it may have been given " +
                "whole nodes or another type of GPU; add AllocTRES to sacct's --format");
  }
  std::vector<std::string_view> missing;
  if (!job_id && !raw_id) missing.emplace_back("JobIDRaw");
  if (!times.start) missing.emplace_back("Start");
  if (!times.end && !times.duration) missing.emplace_back("End");
  if (!tres && !gres) missing.emplace_back("AllocTRES");
  if (missing.empty()) return;
  throw Error(fmt::format("{} lacks columns that the books need; add {} to sacct's --format (it has {})", source,
                          join(missing, ","), list_columns(layout.columns)));
}

// With several such columns nobody can tell whose a separator is, which matters only to the columns between them.
Column SacctColumns::find_free_text() const {
  Column last;
  bool read_since = false;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (is_among(kFreeText, names_[i])) {
      if (read_since) return std::nullopt;
      last = i;
    } else if (last && is_among(kRead, names_[i])) {
      read_since = true;
    }
  }
  return last;
}

void SacctColumns::mend(Cells& cells) const {
  if (has_commas_) return mend_lists(cells);
  if (free_text_) join_cells(cells, *free_text_, cells.size() - names_.size());
}

// After --delimiter=, the lists of resources and the ranges of nodes are cut up too.
void SacctColumns::mend_lists(Cells& cells) const {
  const auto has = [&](std::size_t place, char mark) { return cells[place].find(mark) != std::string_view::npos; };
  for (std::size_t place = 0; place < names_.size(); ++place) {
    const std::size_t limit = place + cells.size() - names_.size();
    std::size_t last = place;
    if (names_[place].ends_with("tres") && has(place, '=')) {
      const std::string_view first_key = cells[place].substr(0, cells[place].find('=') + 1);
      while (last < limit && has(last + 1, '=') && !cells[last + 1].starts_with(first_key)) ++last;
    } else if (place == nodes || place == job_id) {
      bool is_open = has(place, '[') && !has(place, ']');
      while (last < limit && is_open) is_open = !has(++last, ']');
    } else if (place == job_name && place + 1 == names_.size() && !nodes) {
      last = limit;
    }
    if (last > place) join_cells(cells, place, last - place);
  }
}

}  // namespace gauger::imports
