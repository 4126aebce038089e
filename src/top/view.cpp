#include "top/view.h"

namespace gauger::top {
namespace {

using enum Key::Name;
using Page = View::Page;

constexpr std::size_t kLongestFilter = 200;

Key::Name meaning_of(const Key& key) {
  constexpr std::string_view kLetters = "kjhl<>s";
  constexpr std::array kMeanings{kUp, kDown, kLeft, kRight, kLeft, kRight, kRight};
  const std::size_t place = key.text.size() == 1 ? kLetters.find(key.text) : std::string_view::npos;
  return place == std::string_view::npos ? key.name : kMeanings.at(place);
}

void move(Cursor& cursor, Key::Name key) {
  const std::map<Key::Name, int> steps{
      {kUp, -1},           {kDown, 1}, {kPageUp, -cursor.shown}, {kPageDown, cursor.shown}, {kHome, -cursor.count},
      {kEnd, cursor.count}};
  const auto step = steps.find(key);
  if (step == steps.end()) return;
  cursor.place = std::clamp(cursor.place + step->second, 0, std::max(cursor.count - 1, 0));
  cursor.key.clear();
  cursor.has_moved = true;
}

void to_first_row(Cursor& cursor) { cursor = {.shown = cursor.shown, .count = cursor.count}; }

void type(View& view, const Key& key) {
  std::string& filter = view.filter;
  if (key.name == kText && filter.size() < kLongestFilter) filter += key.text;
  if (key.name == kEscape) filter.clear();
  for (bool is_whole = key.name != kBackspace; !is_whole && !filter.empty(); filter.pop_back()) {
    is_whole = (filter.back() & 0xC0) != 0x80;
  }
  view.is_typing = key.name != kEnter && key.name != kEscape;
  move(view.cursors[view.focus], key.name);
}

void focus_on(View& view, std::size_t pane) {
  view.focus = static_cast<Pane>(pane % kPaneCount);
  if (view.focus != kDevices) view.second = view.focus;
}

void sort_by_neighbour(View& view, bool to_the_right) {
  const auto columns = columns_of(view.focus);
  std::size_t column = view.orders[view.focus].column;
  do {
    column = (column + (to_the_right ? 1 : columns.size() - 1)) % columns.size();
  } while (columns[column].kind == Column::Kind::kDrawing);
  view.orders[view.focus] = {column};
  to_first_row(view.cursors[view.focus]);
}

std::optional<Measure> next_graphs(std::optional<Measure> graphed) {
  if (graphed == kMeasures.back()) return std::nullopt;
  return kMeasures.at(graphed ? static_cast<std::size_t>(*graphed) + 1 : 0);
}

void open(View& view, Page page) {
  view.page = page;
  view.page_cursor = {};
}

void press_in_lists(View& view, Key::Name name, char letter) {
  Cursor& cursor = view.cursors[view.focus];
  move(cursor, name);
  if (name == kTab) focus_on(view, view.focus + 1);
  if (name == kBackTab) focus_on(view, view.focus + kPaneCount - 1);
  if (letter >= '1' && letter <= '4') focus_on(view, static_cast<std::size_t>(letter - '1'));
  if (name == kLeft || name == kRight) sort_by_neighbour(view, name == kRight);
  if (letter == 'r') {
    view.orders[view.focus].reversed = !view.orders[view.focus].reversed;
    to_first_row(cursor);
  }
  if (letter == 'g') view.graphed = next_graphs(view.graphed);
  if (letter == '/') view.is_typing = true;
  if (name == kEscape) view.filter.clear();
  if (name == kEnter && cursor.count > 0) {
    cursor.has_moved = true;
    open(view, Page::kDetails);
  }
}

}  // namespace

std::array<Order, kPaneCount> View::usual_orders() {
  const auto by = [](Pane pane, std::string_view heading) {
    const auto columns = columns_of(pane);
    return Order{static_cast<std::size_t>(std::ranges::find(columns, heading, &Column::heading) - columns.begin())};
  };
  return {by(kDevices, "DEVICE"), by(kHolders, "DEVICE"), by(kProcesses, "MEMORY"), by(kIncidents, "SEVERITY")};
}

View after_key(View view, const Key& key) {
  const Key::Name name = meaning_of(key);
  const char letter = key.text.size() == 1 ? key.text.front() : '\0';
  if (view.is_typing) {
    type(view, key);
  } else if (letter == 'q') {
    view.has_quit = true;
  } else if (letter == 'p' || letter == ' ') {
    view.is_paused = !view.is_paused;
  } else if (letter == '?') {
    open(view, view.page == Page::kHelp ? Page::kLists : Page::kHelp);
  } else if (view.page == Page::kLists) {
    press_in_lists(view, name, letter);
  } else if (name == kEscape || name == kEnter) {
    open(view, Page::kLists);
  } else {
    move(view.page_cursor, name);
  }
  return view;
}

}  // namespace gauger::top
