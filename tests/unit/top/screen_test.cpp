#include <gtest/gtest.h>

#include <random>

#include "rig.h"

namespace gauger::top {
namespace {

using enum Key::Name;

constexpr auto kNone = std::nullopt;
constexpr Size kBig{160, 50};

#define EXPECT_SHOWN(rig, words) EXPECT_NE((rig).line_with(words), "") << (rig).text()
#define EXPECT_NOT_SHOWN(rig, words) EXPECT_EQ((rig).line_with(words), "") << (rig).text()

// 16 devices with 16 processes each, whose PIDs rise with their memory.
std::vector<Device> crowd() {
  std::vector<Device> devices;
  for (int index = 0; index < 16; ++index) {
    Device device = gpu(index, 0.5);
    for (int pid = 1000 + 16 * index; device.processes.size() < 16; ++pid) {
      device = held(std::move(device), "user" + std::to_string(pid), 0.5, pid);
      device.processes.back().memory_bytes = static_cast<std::uint64_t>(pid) << 20;
    }
    devices.push_back(std::move(device));
  }
  return devices;
}

Device lost(Device device) {
  device.readings = {.health = Health::kFailure};
  device.incidents = {{.rule = "lost",
                       .severity = Health::kFailure,
                       .since = kStart - std::chrono::seconds{75},
                       .evidence = "It is off the bus",
                       .advice = "Reboot the node",
                       .clears = "When it answers"}};
  return device;
}

TEST(Screen, ShowsADeviceItsHolderAndItsProcess) {
  Rig rig({held(gpu(0, 0.9), "vision", 0.9)}, kBig);
  EXPECT_SHOWN(rig, ">nvidia 0 H100 80GB HBM3 healthy 90% ▆ 20.0/80.0 GiB ■■■······· 300 W 60 C N/A vision");
  EXPECT_SHOWN(rig, "nvidia 0 vision 100% 90% 1.0 GiB 1h 1 busy");
  EXPECT_SHOWN(rig, "nvidia 0 100 python vision 90% 1.0 GiB N/A");
  EXPECT_SHOWN(rig, "use 90% of 100%");
}

TEST(Screen, NamesTheIdleHolderFirst) {
  Rig rig({held(held(gpu(0, 0.9), "vision", 0.9), "speech", 0.0)});
  EXPECT_SHOWN(rig, "1 idle: spee");
}

TEST(Screen, SaysHowLongAHolderHasBeenSeenIdle) {
  const auto node = [](Figure use) { return std::vector{held(gpu(0, use), "speech", use)}; };
  Rig rig(node(0.0));
  rig.next(node(0.01));
  EXPECT_SHOWN(rig, "idle 1s+");
  EXPECT_SHOWN(rig, "idle: speech");
  EXPECT_SHOWN(rig, "1 idle holder");
  rig.next(node(0.05));
  EXPECT_NOT_SHOWN(rig, "idle");
  for (int i = 0; i < 3; ++i) rig.next(node(0.0));
  EXPECT_SHOWN(rig, "idle 2s ");
  rig.next(node(kNone));
  EXPECT_NOT_SHOWN(rig, "idle");
  EXPECT_SHOWN(rig, "unmeasured");
  rig.next(node(0.0));
  rig.second += 60;
  rig.next(node(0.0));
  EXPECT_SHOWN(rig, "idle 0s+");
}

TEST(Screen, WeighsUseAgainstTheShareAndTrustsNoSplitByMemory) {
  Device small = held(gpu(0, 0.9), "small", 0.02);
  small.tenants[0].share = kWhole / 32;
  Device guessed = held(gpu(1, 0.9), "guessed", 0.01);
  guessed.tenants[0].estimated = true;
  Device guest = held(gpu(2, 0.0), "visitor", 0.0);
  guest.tenants[0].share = 0;
  Rig rig({small, guessed, guest});
  EXPECT_NOT_SHOWN(rig, "idle");
  EXPECT_SHOWN(rig, "guessed 100% ~1%");
  EXPECT_SHOWN(rig, "visitor none 0% 1.0 GiB 1h 1 guest");
}

TEST(Screen, TellsOfSilentAndLostDevicesWithTheirAgeAndNoFigures) {
  Device silent = gpu(0, kNone);
  silent.readings = {};
  silent.silent = true;
  silent.sample_age = Duration{12'500};
  Rig rig({silent, lost(gpu(1, 0.5))});
  EXPECT_SHOWN(rig, "silent 12s N/A N/A N/A N/A");
  EXPECT_SHOWN(rig, "lost 1m 15s N/A N/A N/A N/A");
  EXPECT_SHOWN(rig, "Reboot the node");
  rig.type("4");
  rig.press(kEnter);
  EXPECT_SHOWN(rig, "clears When it answers");
}

TEST(Screen, FitsSixteenDevicesAndScrollsTheirProcessesAt80By24) {
  Rig rig(crowd());
  EXPECT_EQ(rig.count("healthy"), 16) << rig.text();
  rig.type("3");
  EXPECT_SHOWN(rig, ">nvidia 15 1255 python user1255");
  rig.press(kPageDown);
  EXPECT_SHOWN(rig, ">nvidia 15 1246 ");
  rig.press(kEnd);
  EXPECT_SHOWN(rig, ">nvidia 0 1000 ");
  EXPECT_SHOWN(rig, "rows 248-256");
  rig.size = kBig;
  for (const char* words : {"nvidia 15 H100", "use 50%", "SHARE", ">nvidia 0 1000 "}) EXPECT_SHOWN(rig, words);
}

TEST(Screen, SortsUnknownLastAndKeepsSlicesUnderTheirParent) {
  const Device cut = gpu(1, 0.9);
  Rig rig({gpu(0, kNone), cut, slice_of(cut, 5), gpu(2, 0.1)});
  const auto order = [&] {
    std::string labels;
    const Lines lines = rig.lines();
    for (const Line& line : std::span(lines).subspan(3, 4)) labels += text_of(line).substr(8, 4);
    return labels;
  };
  rig.type("sss");
  EXPECT_SHOWN(rig, "use ▼");
  EXPECT_EQ(order(), "1   1/5 2   0   ");
  rig.type("r");
  EXPECT_EQ(order(), "2   1   1/5 0   ");
}

TEST(Screen, FiltersEveryListAndKeepsTheParentOfASlice) {
  const Device cut = gpu(1, kNone);
  Rig rig({held(gpu(0, 0.5), "vision", 0.5), cut, held(slice_of(cut, 5), "queue", kNone), slice_of(cut, 6)}, kBig);
  rig.type("/QUEUE pythonx");
  EXPECT_FALSE(rig.view.has_quit);
  EXPECT_SHOWN(rig, "Nothing matches");
  rig.press(kBackspace);
  rig.press(kEnter);
  for (const char* words : {"Devices (2/4)", "Holders (1/2)", "Processes (1/2)"}) EXPECT_SHOWN(rig, words);
  EXPECT_NOT_SHOWN(rig, "vision");
  rig.press(kEscape);
  EXPECT_SHOWN(rig, "vision");
}

TEST(Screen, TheSelectionAndTheDetailsStayWithTheirRow) {
  const Device first = held(gpu(0, 0.5), "first", 0.5);
  const Device second = held(gpu(1, 0.5), "second", 0.5);
  Rig rig({first, second});
  rig.type("2");
  rig.press(kDown);
  rig.next({gpu(0, 0.5), second, held(gpu(2, 0.5), "third", 0.5)});
  EXPECT_SHOWN(rig, ">nvidia 1 second");
  rig.press(kEnter);
  EXPECT_SHOWN(rig, "user second");
  rig.next({first});
  EXPECT_SHOWN(rig, "no longer in the list");
  rig.press(kEscape);
  EXPECT_SHOWN(rig, ">nvidia 0 first");
}

TEST(Screen, GraphsOneMeasureOfEveryDevice) {
  Rig rig({gpu(0, 0.25), gpu(1, 0.75)}, kBig);
  rig.type("g");
  EXPECT_SHOWN(rig, "nvidia 0 25% of 100%");
  EXPECT_SHOWN(rig, "nvidia 1 75% of 100%");
  rig.type("gg");
  EXPECT_SHOWN(rig, "nvidia 1 300 W");
}

TEST(Screen, SaysThatItsFiguresAreOldOrMadeUpOnEveryPage) {
  Rig rig({});
  Snapshot snapshot = *at(1, {gpu(0, 0.5)});
  snapshot.simulated = true;
  snapshot.node = std::string(500, 'n');
  rig.history.record(std::make_shared<Snapshot>(snapshot));
  rig.outage = Outage{Duration{12'000}, "nobody listens"};
  for (const View::Page page : {View::Page::kLists, View::Page::kDetails, View::Page::kHelp}) {
    rig.view.page = page;
    EXPECT_SHOWN(rig, "SIMULATED");
    EXPECT_SHOWN(rig, "NO NEW READINGS for 12s nobody listens");
  }
}

TEST(Screen, FillsAnySizeExactlyWhateverIsPressed) {
  const Device cut = gpu(2, kNone);
  const std::vector<Device> devices{held(gpu(0, 0.0), "训练\x1b[2J" + std::string(300, 'x'), 0.0), lost(gpu(1, 0.5)),
                                    cut, held(slice_of(cut, 1), "任务任务任务任务任务任务", kNone)};
  Rig rig(devices);
  std::mt19937 random(3);
  const auto below = [&](int limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); };
  constexpr std::string_view kLetters = "1234gggrs/?pv";
  for (int round = 0; round < 1500; ++round) {
    rig.size = round % 2 == 0 ? Size{below(24), below(12)} : Size{below(220), below(70)};
    rig.outage = below(5) == 0 ? std::optional(Outage{{}, std::string(200, 'e')}) : kNone;
    rig.next({devices.begin(), devices.begin() + below(5)});
    const Key letter{kText, {kLetters.at(below(kLetters.size()))}};
    rig.view = after_key(rig.view, below(2) == 0 ? letter : Key{static_cast<Key::Name>(1 + below(13))});
    const Lines lines = rig.lines();
    ASSERT_EQ(std::ssize(lines), rig.size.height);
    for (const Line& line : lines) {
      int places = 0;
      for (const Glyph& glyph : line.glyphs()) places += ::wcwidth(glyph.letter);
      ASSERT_EQ(places, rig.size.width) << rig.text();
    }
  }
}

}  // namespace
}  // namespace gauger::top
