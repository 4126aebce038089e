#include "top/screen.h"

#include <fmt/format.h>

#include "base/text.h"
#include "top/bars.h"
#include "top/graphs.h"
#include "top/layout.h"
#include "top/pages.h"

namespace gauger::top {
namespace {

using Lists = std::array<List, kPaneCount>;
using Page = View::Page;

constexpr std::array kPanes{kDevices, kHolders, kProcesses, kIncidents};
// The header and the footer give way to a pane with one row.
constexpr int kSmallestBody = kPaneTrim + 1;

const Row* row_with(const List& list, const std::string& key) {
  const auto row = std::ranges::find(list.rows, key, &Row::key);
  return row == list.rows.end() ? nullptr : &*row;
}

const Row* selected_row(const List& list, const Cursor& cursor) {
  return list.rows.empty() ? nullptr : &list.rows[static_cast<std::size_t>(cursor.place)];
}

void follow_row(Cursor& cursor, const List& list) {
  cursor.count = static_cast<int>(list.rows.size());
  if (const Row* row = row_with(list, cursor.key)) cursor.place = static_cast<int>(row - list.rows.data());
  cursor.place = std::clamp(cursor.place, 0, std::max(cursor.count - 1, 0));
  if (cursor.has_moved && cursor.count > 0) cursor.key = selected_row(list, cursor)->key;
}

void scroll_to_row(Cursor& cursor, int shown) {
  cursor.shown = std::max(shown, 1);
  cursor.first_shown = std::clamp(std::min(cursor.first_shown, cursor.count - cursor.shown),
                                  std::max(cursor.place - cursor.shown + 1, 0), cursor.place);
}

Line tab_of(const List& list, Pane pane, const View& view, bool is_open) {
  const std::string count =
      list.rows.size() == list.total ? std::to_string(list.total) : fmt::format("{}/{}", list.rows.size(), list.total);
  const bool is_alarming = pane == kIncidents && list.total > 0;
  const std::string text = fmt::format("{} {} ({})", pane + 1, list.title, count);
  if (pane == view.focus) return Line("[" + text + "]", Ink::kAccent).reverse();
  return Line(" " + text + " ", is_alarming ? Ink::kWarning : is_open ? Ink::kStrong : Ink::kFaint);
}

// The pane in whose rule this one is named: itself, or if it has no room, the nearest that is shown.
Pane host_of(Pane pane, const View& view, const Layout& layout) {
  if (layout.panes[pane] > 0) return pane;
  Pane host = layout.panes[view.second] > 0 ? view.second : view.focus;
  for (const Pane other : {kHolders, kProcesses}) {
    if (other < pane && layout.panes[other] > 0) host = other;
  }
  return host;
}

Line tabs_of(const Lists& lists, Pane pane, const View& view, const Layout& layout) {
  Line tabs;
  for (const Pane other : kPanes) {
    if (host_of(other, view, layout) == pane) tabs.add(tab_of(lists[other], other, view, other == pane));
  }
  return tabs;
}

Line remark_on(const List& list, const Cursor& cursor, Order order, bool has_focus) {
  Line remark;
  if (has_focus) {
    remark.add(to_lower(list.columns[order.column].heading) + (is_descending(list, order) ? " ▼" : " ▲"));
  }
  if (cursor.count > cursor.shown) {
    const int last = cursor.first_shown + cursor.shown;
    remark.add(fmt::format("{}rows {}-{}", has_focus ? " " : "", cursor.first_shown + 1, last), Ink::kFaint);
  }
  return remark;
}

Lines draw_pane(const Lists& lists, Pane pane, View& view, const Layout& layout, int width) {
  const List& list = lists[pane];
  Cursor& cursor = view.cursors[pane];
  const bool has_focus = pane == view.focus;
  scroll_to_row(cursor, (layout.panes[pane] - kPaneTrim) / list.row_height);
  const Line remark = remark_on(list, cursor, view.orders[pane], has_focus);
  Line tabs = tabs_of(lists, pane, view, layout);
  if (tabs.width() >= width) tabs = tab_of(list, pane, view, true);

  Lines lines{rule(tabs, remark, width)};
  if (list.rows.empty()) {
    lines.push_back(Line(" ").add(list.total > 0 ? "Nothing matches the filter." : list.when_empty, Ink::kFaint));
  } else {
    const auto selected = has_focus ? std::optional(cursor.place) : std::nullopt;
    append(lines, draw_table(list, cursor.first_shown, cursor.shown, selected, width));
  }
  lines.resize(static_cast<std::size_t>(layout.panes[pane]));
  return lines;
}

Lines draw_graphs(const History& history, const Lists& lists, const View& view, Size size) {
  const Row* row = selected_row(lists[view.focus], view.cursors[view.focus]);
  if (row == nullptr) row = selected_row(lists[kDevices], view.cursors[kDevices]);
  if (row == nullptr) return {};
  if (!view.graphed) return graphs_of_device(history, *row->subject.device, size);
  std::vector<const Device*> devices;
  for (const Row& listed : lists[kDevices].rows) devices.push_back(listed.subject.device);
  return graphs_of_measure(history, *view.graphed, std::move(devices), row->subject.device, size);
}

Lines draw_lists(const History& history, const Lists& lists, View& view, Size size) {
  std::array<int, kPaneCount> needs{};
  for (const Pane pane : kPanes) {
    follow_row(view.cursors[pane], lists[pane]);
    needs[pane] = kPaneTrim + view.cursors[pane].count * lists[pane].row_height;
  }
  const Layout layout = lay_out(needs, view, size.height);
  Lines lines;
  for (const Pane pane : kPanes) {
    if (layout.panes[pane] > 0) append(lines, draw_pane(lists, pane, view, layout, size.width));
    if (pane == kDevices && layout.graphs > 0) {
      append(lines, draw_graphs(history, lists, view, {size.width, layout.graphs}));
    }
  }
  return lines;
}

// It stays with its row, where the cursor would go on to a neighbour.
Lines draw_details(const History& history, const List& list, Cursor& cursor, Size size) {
  if (cursor.key.empty()) follow_row(cursor, list);
  const Row* row = row_with(list, cursor.key);
  return row != nullptr ? details_page(history, row->subject, size) : Lines{Line(" It is no longer in the list.")};
}

Lines scrolled(Lines page, Cursor& cursor, int height) {
  cursor.shown = height;
  cursor.count = std::max(static_cast<int>(page.size()) - height, 0) + 1;
  cursor.place = std::min(cursor.place, cursor.count - 1);
  page.erase(page.begin(), page.begin() + cursor.place);
  return page;
}

Lines draw_body(const History& history, View& view, Size size) {
  if (view.page == Page::kHelp) return scrolled(help_page(size.width), view.page_cursor, size.height);
  Lists lists = lists_of(history);
  for (const Pane pane : kPanes) arrange(lists[pane], view.filter, view.orders[pane]);
  if (view.page == Page::kLists) return draw_lists(history, lists, view, size);
  return scrolled(draw_details(history, lists[view.focus], view.cursors[view.focus], size), view.page_cursor,
                  size.height);
}

}  // namespace

Screen compose(const Scene& scene, View view, Size size) {
  Lines lines = header(scene, view, size.width);
  const int least_header = scene.outage ? 2 : 1;
  const int header_height = std::clamp(size.height - kSmallestBody - 1, least_header, static_cast<int>(lines.size()));
  lines.resize(static_cast<std::size_t>(header_height));
  const bool has_footer = size.height - header_height > kSmallestBody;
  const int body_height = std::max(size.height - header_height - (has_footer ? 1 : 0), 0);

  Lines body = draw_body(scene.history, view, {size.width, body_height});
  body.resize(static_cast<std::size_t>(body_height));
  if (scene.outage && view.page != Page::kHelp) std::ranges::for_each(body, &Line::fade);
  append(lines, body);
  if (has_footer) lines.push_back(footer(view, size.width));
  lines.resize(static_cast<std::size_t>(std::max(size.height, 0)));
  for (Line& line : lines) line.fit(size.width);
  return {std::move(lines), std::move(view)};
}

}  // namespace gauger::top
