#include "top/graphs.h"

#include <fmt/format.h>

#include <cmath>

#include "top/words.h"
#include "views/figures.h"
#include "views/snapshot_text.h"

namespace gauger::top {
namespace {

constexpr std::wstring_view kBars = L" ▁▂▃▄▅▆▇█";
constexpr int kLevels = 8;
// With the axis and the title.
constexpr Size kSmallestTile{19, 3};
constexpr int kTallTile = 6;
constexpr double kLeastHeatCeiling = 100;

struct Look {
  std::string_view name;
  Ink ink;
  // Empty for a ratio.
  std::string_view unit;
};

const Look& look_of(Measure measure) {
  static constexpr std::array<Look, kMeasures.size()> kLooks{
      {{"use", Ink::kGood}, {"memory", Ink::kMemory}, {"power", Ink::kPower, "W"}, {"heat", Ink::kHeat, "C"}}};
  return kLooks.at(static_cast<std::size_t>(measure));
}

std::string text_of(Figure figure, const Look& look) {
  return look.unit.empty() ? views::percent(figure) : views::measure(figure, look.unit);
}

int level_of(double ratio, int levels) { return static_cast<int>(std::lround(std::clamp(ratio, 0.0, 1.0) * levels)); }

double ceiling_of(const Device& device, Measure measure, const Trace& trace) {
  if (look_of(measure).unit.empty()) return 1;
  double ceiling = measure == Measure::kHeat ? kLeastHeatCeiling : device.telemetry.power_limit_watts.value_or(0);
  for (const Figure& figure : trace) {
    if (figure > ceiling) ceiling = std::ceil(*figure / 50) * 50;
  }
  return ceiling;
}

struct Tile {
  const Device* device;
  Measure measure;
  Line title;
};

Lines draw(const History& history, const Tile& tile, Size size) {
  const Look& look = look_of(tile.measure);
  const Trace& trace = history.trace(*tile.device, tile.measure);
  const double ceiling = ceiling_of(*tile.device, tile.measure, trace);
  const Line scale(ceiling > 0 ? "of " + text_of(ceiling, look) : "", Ink::kFaint);
  const Line title = Line(" ").add(tile.title).add(" ").add(text_of(trace.back(), look), Ink::kStrong);
  Lines lines{spread(title, scale, size.width - 1).add(" ")};
  for (const Line& row : chart(trace, ceiling, {size.width - 2, size.height - 1}, look.ink)) {
    lines.push_back(Line("│", Ink::kFaint).add(row).add(" "));
  }
  return lines;
}

Lines grid(const History& history, const Line& title, std::span<const Tile> tiles, int columns, Size size) {
  const int rows = std::max((static_cast<int>(tiles.size()) + columns - 1) / columns, 1);
  const Size each{size.width / columns, (size.height - 1) / rows};
  const Line span("last " + age(std::max(each.width - 2, 0) * history.step()), Ink::kFaint);
  Lines lines{rule(Line(" ").add(title).add(" "), span, size.width)};
  lines.resize(static_cast<std::size_t>(size.height));
  for (int place = 0; const Tile& tile : tiles) {
    auto line = lines.begin() + 1 + place++ / columns * each.height;
    for (const Line& piece : draw(history, tile, each)) (line++)->add(piece);
  }
  return lines;
}

// A slice has no power or heat of its own.
bool has(const Device& device, Measure measure) { return !device.info.is_slice() || look_of(measure).unit.empty(); }

}  // namespace

Lines chart(const Trace& trace, double ceiling, Size size, Ink ink) {
  Lines lines(static_cast<std::size_t>(std::max(size.height, 0)));
  for (auto place = std::ssize(trace) - size.width; place < std::ssize(trace); ++place) {
    const bool is_known = place >= 0 && trace[static_cast<std::size_t>(place)];
    const double ratio = is_known && ceiling > 0 ? *trace[static_cast<std::size_t>(place)] / ceiling : 0;
    const int level = is_known ? std::max(level_of(ratio, kLevels * size.height), 1) : 0;
    for (int below = size.height; Line & line : lines) {
      const int bar = std::clamp(level - --below * kLevels, 0, kLevels);
      line.add(kBars[static_cast<std::size_t>(bar)], is_known && ratio == 0 ? Ink::kFaint : ink);
    }
  }
  return lines;
}

// The top level stays free, so that the rows do not run together.
Line sparkline(const Trace& trace, int width) {
  return chart(trace, kLevels / (kLevels - 1.0), {width, 1}, Ink::kGood).front();
}

Line gauge(Figure ratio, int width, Ink ink) {
  if (!ratio) return Line().pad(width);
  return Line().pad(level_of(*ratio, width), L'■', ink).pad(width, L'·', Ink::kFaint);
}

Lines graphs_of_device(const History& history, const Device& device, Size size) {
  std::vector<Tile> tiles;
  for (const Measure measure : kMeasures) {
    if (has(device, measure)) tiles.push_back({&device, measure, Line(look_of(measure).name)});
  }
  const int rows = size.height > 2 * kTallTile ? 2 : 1;
  const int columns = std::clamp(size.width / kSmallestTile.width, 1, static_cast<int>(tiles.size()) / rows);
  tiles.resize(std::min(tiles.size(), static_cast<std::size_t>(rows * columns)));
  const Line title = Line(views::device_label(device.info), Ink::kStrong).add("  " + model_of(device.info));
  return grid(history, title, tiles, columns, size);
}

Lines graphs_of_measure(const History& history, Measure measure, std::vector<const Device*> devices,
                        const Device* selected, Size size) {
  std::erase_if(devices, [&](const Device* device) { return !has(*device, measure); });
  const int count = static_cast<int>(devices.size());
  const int most_columns = std::max(size.width / kSmallestTile.width, 1);
  const int most_rows = std::max((size.height - 1) / kSmallestTile.height, 1);
  const int page = most_columns * most_rows;
  const int place = static_cast<int>(std::ranges::find(devices, selected) - devices.begin());
  const int first = place < count ? place / page * page : 0;
  const int shown = std::min(page, count - first);

  std::vector<Tile> tiles;
  for (const Device* device : std::span(devices).subspan(first, shown)) {
    Line label(views::device_label(device->info));
    tiles.push_back({device, measure, device == selected ? label.reverse() : label});
  }
  const int rows = std::max({(shown + most_columns - 1) / most_columns, (size.height - 1) / kTallTile, 1});
  Line title(fmt::format("{} by device", look_of(measure).name), Ink::kStrong);
  if (shown < count) title.add(fmt::format("  {}-{} of {}", first + 1, first + shown, count));
  return grid(history, title, tiles, std::max((shown + rows - 1) / rows, 1), size);
}

}  // namespace gauger::top
