#pragma once

#include "top/lists.h"

namespace gauger::top {

struct Key {
  enum class Name {
    kText,
    kUp,
    kDown,
    kLeft,
    kRight,
    kPageUp,
    kPageDown,
    kHome,
    kEnd,
    kTab,
    kBackTab,
    kEnter,
    kEscape,
    kBackspace
  };

  Name name = Name::kText;
  // One letter, in UTF-8.
  std::string text;
};

// A place in a list or on a page.
struct Cursor {
  int place = 0;
  // Of the selected row, which the cursor follows when rows come, go or move. Empty until the user chooses one.
  std::string key;
  bool has_moved = false;
  // These three are as it was last drawn.
  int first_shown = 0;
  int shown = 1;
  int count = 0;
};

// What the user has chosen to see.
struct View {
  enum class Page { kLists, kDetails, kHelp };

  Page page = Page::kLists;
  Pane focus = kDevices;
  // The one that is shown with the devices where there is no room for all.
  Pane second = kHolders;
  std::array<Cursor, kPaneCount> cursors;
  Cursor page_cursor;
  std::array<Order, kPaneCount> orders = usual_orders();
  // Of all devices. Without one, the graphs are all those of the selected device.
  std::optional<Measure> graphed;
  std::string filter;
  bool is_typing = false;
  bool is_paused = false;
  bool has_quit = false;

  static std::array<Order, kPaneCount> usual_orders();
};

View after_key(View view, const Key& key);

}  // namespace gauger::top
