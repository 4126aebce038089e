#include "replay/nodes.h"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "imports/numbers.h"
#include "imports/table.h"

namespace gauger::replay {
namespace {

// As `plain_name` gives them.
constexpr auto kGpuColumns = std::to_array<std::string_view>({"gpus", "gpu", "numgpus", "numgpu", "gpucount"});

class NodeReader final : public imports::RowReader {
 public:
  NodeReader(Nodes& nodes, std::string source) : nodes_(nodes), source_(std::move(source)) {}

  imports::ColumnUses begin(const imports::Layout& layout) override {
    const auto counts_gpus = [](const std::string& name) {
      return std::ranges::count(kGpuColumns, imports::plain_name(name)) > 0;
    };
    if (std::ranges::count_if(layout.columns, counts_gpus) != 1) {
      throw Error(fmt::format("{} needs one column named gpus or gpu, with each node's count (its columns are {})",
                              source_, imports::list_columns(layout.columns)));
    }
    column_ = std::ranges::find_if(layout.columns, counts_gpus) - layout.columns.begin();
    return {{"gpus", column_}};
  }

  void take(const imports::Row& row) override {
    const std::string first = imports::plain_name(row.text(0));
    if (first == "total" || first == "grandtotal" || first == "sum") row.fail(0, "this sum is no node; take it out");
    const auto gpus = row.read(column_, [&](auto cell) { return numbers_.count(cell, kMostGpusPerNode); });
    if (!gpus || *gpus != std::floor(*gpus)) row.fail(column_, "write a whole number of GPUs, or 0 for none");
    if (*gpus > 0) add_nodes(nodes_, 1, std::llround(*gpus));
  }

  void finish(imports::Summary& /*summary*/) override {}

  std::string_view how_to_make_input() const override {
    return "save it as CSV, with a row for each node and the columns node and gpus";
  }

 private:
  Nodes& nodes_;
  std::string source_;
  imports::Column column_;
  imports::Numbers numbers_;
};

std::map<int, std::int64_t, std::greater<>> counts_by_size(const Nodes& nodes) {
  std::map<int, std::int64_t, std::greater<>> counts;
  for (const int gpus : nodes) ++counts[gpus];
  return counts;
}

}  // namespace

void add_nodes(Nodes& nodes, std::int64_t count, std::int64_t gpus_each) {
  if (gpus_each > kMostGpusPerNode) throw UsageError("a node has " + count_of(kMostGpusPerNode, "GPU") + " at most");
  if (count > kMostNodes - std::ssize(nodes)) {
    throw UsageError("a fleet has " + count_of(kMostNodes, "node") + " at most");
  }
  nodes.insert(nodes.end(), static_cast<std::size_t>(count), static_cast<int>(gpus_each));
}

void add_nodes(Nodes& nodes, std::string_view text) {
  const std::string lower = to_lower(text);
  for (const std::string_view part : split(lower, ',')) {
    const auto sides = split(part, 'x');
    const std::int64_t count = parse_number<std::int64_t>(trim(sides.front())).value_or(0);
    const std::int64_t gpus = parse_number<std::int64_t>(trim(sides.back())).value_or(0);
    if (sides.size() != 2 || count < 1 || gpus < 1) {
      throw UsageError(quote(text) + " is not a fleet; write 100x8 for 100 nodes of 8 GPUs, or use --fleet-file");
    }
    add_nodes(nodes, count, gpus);
  }
}

void add_nodes_of_file(Nodes& nodes, const std::string& file) {
  const std::size_t before = nodes.size();
  imports::Input input(file);
  NodeReader reader(nodes, input.name());
  imports::Dialect dialect{.known = {kGpuColumns.begin(), kGpuColumns.end()}};
  dialect.known.insert(dialect.known.end(), {"node", "name", "sn", "model"});
  imports::read_table(input, dialect, reader, {[](Claim&&) {}, [](const imports::Progress&) {}});
  if (nodes.size() == before) throw Error(input.name() + " lists no node that has a GPU");
}

std::int64_t gpus_in(const Nodes& nodes) { return std::accumulate(nodes.begin(), nodes.end(), std::int64_t{0}); }

int usual_size(const Nodes& nodes) {
  const auto counts = counts_by_size(nodes);
  return std::ranges::max_element(counts, {}, [](const auto& kind) { return kind.first * kind.second; })->first;
}

Nodes with_more_gpus(Nodes nodes, std::int64_t gpus) {
  const int size = usual_size(nodes);
  add_nodes(nodes, gpus / size, size);
  if (gpus % size > 0) add_nodes(nodes, 1, gpus % size);
  return nodes;
}

std::string to_text(const Nodes& nodes) {
  std::vector<std::string> parts;
  for (const auto& [size, count] : counts_by_size(nodes)) parts.push_back(fmt::format("{}x{}", count, size));
  return join(parts, ",");
}

}  // namespace gauger::replay
