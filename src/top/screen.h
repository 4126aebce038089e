#pragma once

#include "top/view.h"

namespace gauger::top {

// A time in which no new snapshot has come.
struct Outage {
  Duration length{};
  // Empty while a request has neither failed nor been answered.
  std::string cause;
};

// What there is to show.
struct Scene {
  const History& history;
  // The newest snapshot's time of day.
  std::string clock;
  std::optional<Outage> outage;
};

struct Screen {
  // They fill the terminal exactly.
  Lines lines;
  // With its cursors on the rows that were drawn.
  View view;
};

Screen compose(const Scene& scene, View view, Size size);

}  // namespace gauger::top
