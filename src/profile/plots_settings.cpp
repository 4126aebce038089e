#include <algorithm>
#include <array>

#include "base/text.h"
#include "profile/plots.h"
#include "profile/rates_columns.h"

namespace gauger::profile {
namespace {

constexpr double kLargest = 1e15;
constexpr double kWidestLine = 20;

// Each type of plot has one key of its own, which names its columns.
struct PlotType {
  std::string_view name;
  Plot::Type type;
  std::string_view key;
};
constexpr std::array<PlotType, 4> kTypes{{{"single_series", Plot::Type::kSingle, "column"},
                                          {"summary_series", Plot::Type::kSummary, "columns"},
                                          {"multi_series", Plot::Type::kMulti, "prefix"},
                                          {"composite_series", Plot::Type::kComposite, "series"}}};

const Node& needed_entry(const Node& map, std::string_view key) {
  const Node* entry = find_entry(map, key);
  if (entry == nullptr) throw Refusal(map, "it has no `" + std::string(key) + "`");
  return *entry;
}

const PlotType& type_of(const Node& plot) {
  if (const Node* named = find_entry(plot, "type")) {
    const auto* type = std::ranges::find(kTypes, text_of(*named), &PlotType::name);
    if (type != kTypes.end()) return *type;
    throw Refusal(*named,
                  quote(named->text) + " is not single_series, summary_series, multi_series or composite_series");
  }
  const auto* type = std::ranges::find_if(kTypes, [&](const PlotType& one) { return find_entry(plot, one.key); });
  if (type == kTypes.end()) throw Refusal(plot, "say what to draw, with `column`, `columns`, `prefix` or `series`");
  return *type;
}

// It goes into style sheets, so it may be nothing but a colour.
std::string color_of(const Node& node) {
  if (node.kind == Node::Kind::kNothing) throw Refusal(node, "it has no value; put a # in quotes, like \"#1f77b4\"");
  std::string color = to_lower(text_of(node));
  const bool is_hex = color.starts_with('#') && (color.size() == 4 || color.size() == 7) &&
                      color.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
  const bool is_name = !color.empty() && std::ranges::all_of(color, [](char c) { return c >= 'a' && c <= 'z'; });
  if (is_hex || is_name) return color;
  throw Refusal(node, quote(node.text) + " is not a colour; write a name like steelblue, or \"#1f77b4\"");
}

using CollectorNames = std::vector<std::string>;

// Whether `rates_of` can have it on any node.
bool can_be_sampled(std::string_view column, const CollectorNames& own) {
  const auto is_it = [&](const RateColumn& rate) { return rate.name == column; };
  const auto is_under = [&](const std::string& name) {
    return column.size() > name.size() + 1 && column.starts_with(name + "_");
  };
  if (column == "time" || column == "memory" || column == "pss" || std::ranges::any_of(kIoRates, is_it) ||
      std::ranges::any_of(kNetworkRates, is_it) || std::ranges::any_of(own, is_under)) {
    return true;
  }
  const std::size_t cut = column.rfind('_');
  if (cut == std::string_view::npos) return false;
  const std::string_view stem = column.substr(0, cut);
  const std::string_view end = column.substr(cut + 1);
  const bool is_mean_or_one = end == "avg" || parse_number<unsigned>(end);
  if (stem == "gpu_power") return is_mean_or_one;
  return (stem == "cpu_util" || std::ranges::count(kDeviceRates, stem, &RateColumn::name) > 0) &&
         (is_mean_or_one || end == "min" || end == "max");
}

const std::string& drawn_column(const Node& node, const CollectorNames& own) {
  if (can_be_sampled(text_of(node), own)) return node.text;
  throw Refusal(node, quote(node.text) +
                          " is no column; write one like cpu_util_avg, memory, gpu_mem_0, io_read or "
                          "net_bytes_sent, or COLLECTOR_COLUMN for one of your `collectors`");
}

const std::string& drawn_prefix(const Node& node, const CollectorNames& own) {
  if (can_be_sampled(text_of(node) + "0", own)) return node.text;
  throw Refusal(node, "no column is " + quote(node.text) +
                          " and a number; write cpu_util_, gpu_util_, gpu_band_, "
                          "gpu_mem_ or gpu_power_, or begin with COLLECTOR_ for one of your `collectors`");
}

PlotLine line_of(const Node& node, const CollectorNames& own) {
  if (node.kind == Node::Kind::kText) return {drawn_column(node, own), node.text};
  PlotLine line;
  for (const Node& entry : entries_of(node, {"column", "label", "color", "width"})) {
    if (entry.key == "label") line.label = text_of(entry);
    if (entry.key == "color") line.color = color_of(entry);
    if (entry.key == "width") line.width = number_of(entry, 0, kWidestLine);
  }
  line.column = drawn_column(needed_entry(node, "column"), own);
  if (line.label.empty()) line.label = line.column;
  return line;
}

std::optional<std::pair<double, double>> limits_of(const Node& node) {
  if (node.kind == Node::Kind::kNothing) return std::nullopt;
  const auto ends = items_of(node);
  if (ends.size() == 2) {
    const std::pair limits{number_of(ends[0], -kLargest, kLargest), number_of(ends[1], -kLargest, kLargest)};
    if (limits.first < limits.second) return limits;
  }
  throw Refusal(node, "write the lower end and then the higher, like [0, 100]");
}

void read_columns(const Node& node, const CollectorNames& own, Plot& plot) {
  if (plot.type == Plot::Type::kMulti) {
    plot.prefix = drawn_prefix(node, own);
  } else if (plot.type == Plot::Type::kSingle) {
    plot.lines = {{drawn_column(node, own), node.text}};
  } else {
    for (const Node& item : items_of(node)) plot.lines.push_back(line_of(item, own));
    if (plot.lines.empty()) throw Refusal(node, "it is empty");
  }
  if (plot.type == Plot::Type::kSummary && plot.lines.size() != 3) {
    throw Refusal(node, "write three: the lowest, the mean and the highest");
  }
}

Plot plot_of(const Node& node, const std::string& subset, const CollectorNames& own) {
  const PlotType& type = type_of(node);
  Plot plot{.key = node.key, .subset = subset, .type = type.type};
  std::string name = node.key;
  for (const Node& entry : entries_of(node, {"type", type.key, "title", "label", "unit", "scale", "ylim"})) {
    if (entry.key == "title") plot.title = text_of(entry);
    if (entry.key == "label") name = text_of(entry);
    if (entry.key == "unit") plot.label = text_of(entry);
    if (entry.key == "scale") plot.scale = number_of(entry, -kLargest, kLargest);
    if (entry.key == "ylim") plot.limits = limits_of(entry);
  }
  read_columns(needed_entry(node, type.key), own, plot);
  if (plot.title.empty()) plot.title = name;
  if (plot.type == Plot::Type::kSingle) plot.lines[0].label = name;
  return plot;
}

}  // namespace

void read_plots(const Node& subsets, const CollectorNames& own_collectors, std::vector<Plot>& plots) {
  for (const Node& subset : entries_of(subsets)) {
    for (const Node& entry : entries_of(subset)) {
      Plot plot = plot_of(entry, subset.key, own_collectors);
      const auto same = std::ranges::find(plots, plot.key, &Plot::key);
      (same == plots.end() ? plots.emplace_back() : *same) = std::move(plot);
    }
  }
}

}  // namespace gauger::profile
