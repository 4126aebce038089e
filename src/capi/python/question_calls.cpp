// What can be asked of a profile's rows.
#include "base/text.h"
#include "capi/boundary.h"
#include "capi/python/exchange.h"
#include "capi/python/handle.h"
#include "profile/description_json.h"
#include "profile/rates.h"
#include "profile/summary_json.h"

namespace gauger::capi {
namespace {

using profile::JsonWriter;
using profile::Plot;
using profile::Profile;
using Cells = std::vector<double>;

constexpr std::array<std::string_view, 4> kPlotTypes{"single", "summary", "multi", "composite"};

int ask(const gauger_internal_profile* handle, gauger_internal_answer** answer,
        const std::function<void(const Profile&, JsonWriter&, Cells&)>& question) {
  return answer_with(answer, [&](JsonWriter& json, Cells& cells) {
    handle->read([&](const Profile& nodes) { question(nodes, json, cells); });
  });
}

std::optional<std::size_t> node_named(const Profile& nodes, const char* name) {
  if (name == nullptr) return std::nullopt;
  std::vector<std::string> names;
  for (const auto& node : nodes) names.push_back(node.description().node);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw NotFound("there is no node " + quote(name) + "; the nodes are " + join(names, ", "));
  return found - names.begin();
}

void write_plot(JsonWriter& json, const Plot& plot) {
  json.open('{').key("key").text(plot.key).key("subset").text(plot.subset);
  json.key("type").text(kPlotTypes.at(static_cast<std::size_t>(plot.type)));
  json.key("title").text(plot.title).key("label").text(plot.label).key("scale").number(plot.scale);
  json.key("limits").open('[');
  if (plot.limits) json.number(plot.limits->first).number(plot.limits->second);
  json.close(']').key("lines").open('[');
  for (const auto& line : plot.lines) {
    json.open('{').key("column").text(line.column).key("label").text(line.label);
    json.key("color").text(line.color).key("width").number(line.width).close('}');
  }
  json.close(']').close('}');
}

}  // namespace
}  // namespace gauger::capi

using namespace gauger;
using namespace gauger::capi;

int gauger_internal_outline(gauger_internal_profile* profile, gauger_internal_answer** answer) {
  return ask(profile, answer, [](const Profile& nodes, JsonWriter& json, Cells& /*cells*/) {
    double first = profile::kUnknown;
    double last = profile::kUnknown;
    json.key("nodes").open('[');
    for (const auto& node : nodes) {
      write_members(json.open('{'), node.description());
      json.close('}');
      if (node.rows().empty()) continue;
      first = std::fmin(first, node.rows().front().monotonic);
      last = std::fmax(last, node.rows().back().monotonic);
    }
    json.close(']').key("first").number(first).key("last").number(last);
  });
}

int gauger_internal_thresholds(gauger_internal_profile* profile, gauger_internal_answer** answer) {
  return answer_with(answer, [&](JsonWriter& json, Cells& /*cells*/) {
    for (const auto& threshold : profile::kThresholds) {
      json.key(threshold.name).number(profile->settings.thresholds.*threshold.member);
    }
  });
}

int gauger_internal_summary(gauger_internal_profile* profile, const char* level, const double* bounds,
                            std::size_t window_count, gauger_internal_answer** answer) {
  return ask(profile, answer, [&](const Profile& nodes, JsonWriter& json, Cells& /*cells*/) {
    std::vector<profile::Window> windows(window_count);
    for (std::size_t at = 0; at < window_count; ++at) windows[at] = {bounds[2 * at], bounds[2 * at + 1]};
    write_members(json, summarize(nodes, profile::level_named(level), windows, profile->settings.thresholds));
  });
}

int gauger_internal_rates(gauger_internal_profile* profile, const char* level, double from, double to, const char* node,
                          gauger_internal_answer** answer) {
  return ask(profile, answer, [&](const Profile& nodes, JsonWriter& json, Cells& cells) {
    auto table = rates_of(nodes, profile::level_named(level), {from, to}, node_named(nodes, node));
    write_texts(json, "columns", table.columns);
    cells = std::move(table.cells);
  });
}

int gauger_internal_counters(gauger_internal_profile* profile, double from, double to, const char* node,
                             gauger_internal_answer** answer) {
  return ask(profile, answer, [&](const Profile& nodes, JsonWriter& json, Cells& cells) {
    const auto& recording = nodes.at(node_named(nodes, node).value_or(0));
    std::vector<std::string> columns{"time", "wallclock"};
    for (const auto& column : recording.description().columns) columns.push_back(column.name);
    write_texts(json, "columns", columns);
    for (const auto& row : recording.rows()) {
      if (row.monotonic < from || row.monotonic > to) continue;
      cells.insert(cells.end(), {row.monotonic, row.time});
      cells.insert(cells.end(), row.values.begin(), row.values.end());
    }
  });
}

int gauger_internal_plots(gauger_internal_profile* profile, const char* level, const gauger_internal_node* columns,
                          gauger_internal_answer** answer) {
  return ask(profile, answer, [&](const Profile& nodes, JsonWriter& json, Cells& /*cells*/) {
    auto names = texts_of(tree_from(columns));
    if (names.empty()) names = rates_of(nodes, profile::level_named(level), {0, 0}).columns;
    const auto choice = plots_for(profile->settings, nodes.at(0).description(), names);
    write_texts(json, "default_subsets", choice.default_subsets);
    json.key("plots").open('[');
    for (const Plot& plot : choice.plots) write_plot(json, plot);
    json.close(']');
  });
}
