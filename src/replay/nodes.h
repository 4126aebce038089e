#pragma once

#include <cstdint>
#include <string>
#include <vector>

// The fleet that is replayed on.
namespace gauger::replay {

// How many GPUs each has.
using Nodes = std::vector<int>;

// docs/limits.md states these.
inline constexpr int kMostNodes = 20'000;
inline constexpr int kMostGpusPerNode = 1024;

// Throws UsageError past the limits.
void add_nodes(Nodes& nodes, std::int64_t count, std::int64_t gpus_each);
// From text such as `100x8` or `100x8,20x4`. Throws UsageError.
void add_nodes(Nodes& nodes, std::string_view text);
// From a table with a row for each node. Those without GPUs are left out.
void add_nodes_of_file(Nodes& nodes, const std::string& file);

std::int64_t gpus_in(const Nodes& nodes);
// The size of the nodes that together have most GPUs; of two such, the larger.
int usual_size(const Nodes& nodes);
// With more nodes of the usual size, and a smaller one for what is left.
Nodes with_more_gpus(Nodes nodes, std::int64_t gpus);
// As `add_nodes` reads it, the largest first.
std::string to_text(const Nodes& nodes);

}  // namespace gauger::replay
