#include "views/cell_chart.h"

#include <fmt/format.h>

#include "views/axis.h"
#include "views/summary_words.h"

namespace gauger::views {
namespace {

constexpr int kPlotPixels = 180;
constexpr std::size_t kMostDates = 7;

struct StackLayer {
  std::string_view name;
  std::string_view colour;
};

// From the bottom up.
constexpr auto kStackLayers = std::to_array<StackLayer>(
    {{"Used", "#2563eb"}, {"Idle", "#f5a524"}, {"Unmeasured", "#9aa5b8"}, {"Free", "#dfe5ee"}, {"Down", "#dc2626"}});

using Stack = std::array<DeviceTime, kStackLayers.size()>;

Stack stack_of(const Amounts& amounts, const Fleet& fleet = {}) {
  return {amounts.used, amounts.idle(), amounts.unmeasured(), std::max<DeviceTime>(fleet.free(), 0), fleet.down};
}

// Each layer's length where `per_unit` is 1. The sums are rounded, so that equal stacks come out equal.
std::array<long, kStackLayers.size()> lengths_of(const Stack& stack, double per_unit) {
  std::array<long, kStackLayers.size()> lengths{};
  double sum = 0;
  for (std::size_t i = 0; i < stack.size(); ++i) {
    const long before = std::lround(sum / per_unit);
    sum += static_cast<double>(stack[i]);
    lengths[i] = std::lround(sum / per_unit) - before;
  }
  return lengths;
}

std::string bare_table(std::string_view rows, std::string_view style = {}) {
  return fmt::format(R"(<table role="presentation" width="100%" cellspacing="0" cellpadding="0"{}>{}</table>)",
                     style.empty() ? "" : fmt::format(R"( style="{}")", style), rows);
}

double mean_devices_in(const TimelinePoint& point) {
  if (point.booked.empty()) return 0;
  DeviceTime sum = 0;
  for (const DeviceTime layer : stack_of(point.bill.amounts, point.fleet)) sum += layer;
  return in_device_seconds(sum) / static_cast<double>(point.booked.length());
}

std::string column_of(const TimelinePoint& point, const Axis& axis) {
  if (point.booked.empty()) return "<td></td>\n";
  const double per_pixel = axis.high * kWhole * static_cast<double>(point.booked.length()) / kPlotPixels;
  const auto heights = lengths_of(stack_of(point.bill.amounts, point.fleet), per_pixel);
  std::string cells;
  for (std::size_t i = heights.size(); i-- > 0;) {
    if (heights[i] > 0)
      cells += fmt::format(R"(<tr><td height="{}" bgcolor="{}"></td></tr>)", heights[i], kStackLayers[i].colour);
  }
  return R"(<td style="padding:0 1px">)" + (cells.empty() ? "" : bare_table(cells)) + "</td>\n";
}

// Each label hangs from the height that it names.
std::string scale_of(const Axis& axis) {
  const auto steps = static_cast<int>(axis.marks.size()) - 1;
  std::string rows;
  for (int i = steps; i > 0; --i) {
    rows += fmt::format(R"(<tr><td valign="top" height="{}" style="border-top:1px solid #dfe5ee">{}</td></tr>)",
                        kPlotPixels / steps - 1, axis.marks[i].label);
  }
  return R"(<td width="34">)" + bare_table(rows, "font-size:11px;color:#5c667a") + "</td>\n";
}

// A label under some of the points: those that begin a day, if there are several, and else any.
std::string dates_of(const Timeline& timeline, const settings::Zone& zone) {
  const auto& points = timeline.points;
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; timeline.step < kDay && i < points.size(); ++i) {
    if (zone.start_of(cctz::civil_day(zone.local(points[i].time.from))) == points[i].time.from) starts.push_back(i);
  }
  const bool names_days = timeline.step >= kDay || starts.size() > 2;
  if (starts.size() <= 2) {
    starts.clear();
    for (std::size_t i = points.front().time.length() < timeline.step ? 1 : 0; i < points.size(); ++i)
      starts.push_back(i);
  }
  const char* pattern = !names_days ? "%H:%M" : timeline.window->length() > 400 * kDay ? "%b %Y" : "%e %b";
  const std::size_t stride = (starts.size() + kMostDates - 1) / kMostDates;
  std::string cells = fmt::format(R"(<td colspan="{}"></td>)", starts.front() + 1);
  for (std::size_t k = 0; k < starts.size(); k += stride) {
    const std::size_t span = (k + stride < starts.size() ? starts[k + stride] : points.size()) - starts[k];
    const Interval time = points[starts[k]].time;
    // A UTC day is named after the local one that most of it is in.
    const std::chrono::sys_seconds named{
        std::chrono::seconds{time.from + (timeline.step == kDay ? time.length() / 2 : 0)}};
    const bool has_room = span * (kMostDates + 2) >= points.size();
    cells += fmt::format(R"(<td colspan="{}" nowrap style="padding-top:5px">{}</td>)", span,
                         has_room ? cctz::format(pattern, named, zone.rules()) : "");
  }
  return cells;
}

std::string legend_of(const Timeline& timeline) {
  Stack sums{};
  for (const TimelinePoint& point : timeline.points) {
    std::ranges::transform(sums, stack_of(point.bill.amounts, point.fleet), sums.begin(), std::plus{});
  }
  std::string html;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sums[i] == 0) continue;
    html += fmt::format(
        R"(<span style="display:inline-block;padding-right:14px"><span style="color:{};font-size:16px">&#9632;</span> {} <b>{}&nbsp;h</b></span> )",
        kStackLayers[i].colour, kStackLayers[i].name, round_figure(in_device_hours(sums[i])));
  }
  return R"(<p style="margin:10px 0 0;font-size:13px">)" + html + "</p>\n";
}

}  // namespace

std::string timeline_chart(const Timeline& timeline, const settings::Zone& zone) {
  double highest = 0;
  for (const TimelinePoint& point : timeline.points) highest = std::max(highest, mean_devices_in(point));
  if (highest == 0) return "";
  if (timeline.points.size() < 2) return legend_of(timeline);
  const Axis axis = axis_around(0, highest);
  std::string columns = scale_of(axis);
  for (const TimelinePoint& point : timeline.points) columns += column_of(point, axis);
  return bare_table(R"(<tr valign="bottom" style="border-bottom:1px solid #9aa5b8">)" + columns + "</tr>\n<tr>" +
                        dates_of(timeline, zone) + "</tr>",
                    "table-layout:fixed;border-collapse:collapse;font-size:11px;color:#5c667a") +
         legend_of(timeline);
}

std::string use_bar(const Amounts& amounts, DeviceTime longest) {
  if (longest <= 0) return "";
  const auto widths = lengths_of(stack_of(amounts), static_cast<double>(longest) / 100);
  std::string cells;
  long rest = 100;
  for (std::size_t i = 0; i < widths.size(); ++i) {
    if (widths[i] > 0)
      cells += fmt::format(R"(<td width="{}%" height="12" bgcolor="{}"></td>)", widths[i], kStackLayers[i].colour);
    rest -= widths[i];
  }
  return bare_table("<tr>" + cells + (rest > 0 ? fmt::format(R"(<td width="{}%"></td>)", rest) : "") + "</tr>");
}

}  // namespace gauger::views
