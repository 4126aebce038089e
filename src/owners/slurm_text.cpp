#include "owners/slurm_text.h"

#include <array>

#include "base/error.h"
#include "base/hostlist.h"
#include "base/text.h"

namespace gauger::owners {
namespace {

constexpr auto kJobColumns =
    std::to_array<std::string_view>({"JobID", "JobArrayID", "UserName", "Account", "Partition", "QOS", "State",
                                     "SubmitTime", "StartTime", "EndTime", "RestartCnt", "NodeList", "Name"});
constexpr auto kNodeColumns = std::to_array<std::string_view>({"Gres", "GresUsed", "CPUsState", "AllocMem"});

// With no width after its colon, a column is never cut short.
template <class Columns>
std::string format_of(const Columns& columns, std::string_view mark) {
  const std::string suffix = std::string(":").append(mark);
  return join(columns, suffix + ",") + suffix;
}

template <std::size_t Width>
std::vector<std::array<std::string_view, Width>> parse_table(std::string_view text, std::string_view mark) {
  std::vector<std::array<std::string_view, Width>> rows;
  while (!(text = trim(text)).empty()) {
    for (std::string_view& cell : rows.emplace_back()) {
      const auto end = text.find(mark);
      if (end == std::string_view::npos) throw Error("Slurm printed " + quote(text) + " in place of a table");
      cell = text.substr(0, end);
      text.remove_prefix(end + mark.size());
    }
  }
  return rows;
}

std::string name_in(std::string_view cell) { return cell == "(null)" ? "" : valid_utf8(cell); }

// Nothing for a word such as `N/A`, and for a time outside the books.
std::optional<Seconds> time_in(std::string_view cell) {
  const auto time = parse_number<Seconds>(cell);
  return time >= 0 && time <= kEndOfTime ? time : std::nullopt;
}

bool names_node(std::string_view list, const std::string& node) {
  return std::ranges::count(expand_hostlist(list), node) > 0;
}

// The value of ` KEY=value` in a line that has no free text.
std::string_view value_in(std::string_view line, std::string_view key) {
  for (const auto word : split(line, ' ')) {
    if (word.starts_with(key)) return word.substr(key.size());
  }
  return {};
}

// A record begins with free text (name, account, crontab), and ends with more (features, command, comment, paths).
// Between the last scheduling time, which bears the mark, and `MinCPUsNode=` stands only what Slurm has checked.
std::string_view checked_part(std::string_view record, std::string_view mark) {
  std::size_t start = std::string_view::npos;
  for (auto at = record.find(mark); at != std::string_view::npos; at = record.find(mark, at + 1)) {
    const auto word = record.substr(record.find_last_of(" \n", at) + 1);
    if (word.starts_with("StartTime=") || word.starts_with("LastSchedEval=")) start = at;
  }
  const auto end = record.find("\n   MinCPUsNode=", start);
  return end == std::string_view::npos ? std::string_view{} : record.substr(start, end - start);
}

}  // namespace

std::string job_format(std::string_view mark) { return format_of(kJobColumns, mark); }
std::string node_format(std::string_view mark) { return format_of(kNodeColumns, mark); }

std::vector<JobRow> parse_jobs(std::string_view text, std::string_view mark, const std::string& node) {
  std::vector<JobRow> jobs;
  for (const auto& row : parse_table<kJobColumns.size()>(text, mark)) {
    const auto& [id, alias, user, account, partition, qos, state, submit, start, end, restarts, nodes, name] = row;
    const auto submitted = time_in(submit);
    if (!parse_number<std::uint32_t>(id) || !submitted) {
      throw Error("squeue printed the job " + quote(id) + " with the submit time " + quote(submit));
    }
    jobs.push_back({.run = {.owner = {.user = name_in(user), .account = name_in(account), .job = std::string(id)},
                            .job_alias = std::string(alias == id ? "" : alias),
                            .job_name = valid_utf8(name),
                            .partition = name_in(partition),
                            .qos = name_in(qos),
                            .state = std::string(state),
                            .submitted = submitted},
                    .start = time_in(start),
                    .end = time_in(end),
                    .restarts = parse_number<int>(restarts).value_or(0),
                    .on_node = names_node(nodes, node)});
  }
  return jobs;
}

std::optional<NodeRow> parse_node(std::string_view text, std::string_view mark) {
  // There is a row for each of the node's partitions.
  const auto rows = parse_table<kNodeColumns.size()>(text, mark);
  if (rows.empty()) return std::nullopt;
  const auto& [configured, used, cpus, memory] = rows.front();
  return NodeRow{.configured = parse_gres(configured),
                 .used = parse_gres(used),
                 .cpus_used = parse_number<int>(split(cpus, '/').front()).value_or(0),
                 .memory_used = std::string(memory)};
}

JobResources parse_resources(std::string_view text, std::string_view mark, const Run& run, const std::string& node) {
  const std::string submit = (" SubmitTime=" + std::to_string(run.submitted.value_or(0))).append(mark);
  const auto submit_at = text.find(submit);
  if (!text.starts_with("JobId=" + run.owner.job + " ") || submit_at == std::string_view::npos ||
      submit_at != text.rfind(submit)) {
    throw Error("scontrol did not describe this run alone");
  }
  for (const auto line : split(checked_part(text, mark), '\n')) {
    if (!line.starts_with("     Nodes=") || !names_node(value_in(line, "Nodes="), node)) continue;
    return {.gres = parse_gres(value_in(line, "GRES=")),
            .cpus = static_cast<int>(parse_indices(value_in(line, "CPU_IDs=")).size())};
  }
  throw Error("scontrol does not say what it holds on " + node);
}

std::string parse_setting(std::string_view text, std::string_view name) {
  for (const auto line : split(text, '\n')) {
    const auto equals = line.find('=');
    if (equals != std::string_view::npos && trim(line.substr(0, equals)) == name)
      return std::string(trim(line.substr(equals + 1)));
  }
  return {};
}

}  // namespace gauger::owners
