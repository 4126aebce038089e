#include <array>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "fake_feed.h"

namespace gauger::capi {
namespace {

struct Calls : FakeNode {
  ~Calls() override { gauger_snapshot_free(taken); }

  // The session is closed by the time that the snapshot is read.
  void take() {
    gauger_session* session = open();
    ASSERT_EQ(gauger_snapshot_take(session, &taken), GAUGER_OK);
    gauger_close(session);
  }

  static int open_with(const void* options) {
    gauger_session* session = nullptr;
    const int code = gauger_open(static_cast<const gauger_options*>(options), &session);
    EXPECT_EQ(session != nullptr, code == GAUGER_OK);
    gauger_close(session);
    return code;
  }

  gauger_snapshot* taken = nullptr;
  std::size_t count = 99;
};

TEST_F(Calls, UnknownIsNeverZeroAndZeroIsNeverUnknown) {
  snapshot.devices = {
      {.info = {.uuid = "A"}},
      {.info = {.uuid = "B"}, .readings = {Health::kHealthy, 0, 0, 0, 0, 0, 0, false}, .telemetry = {.fan_ratio = 0}}};
  take();
  std::array<gauger_status, 2> both{{{.size = sizeof(gauger_status)}}};
  ASSERT_EQ(gauger_get_status(taken, nullptr, both.data(), 2, &count), GAUGER_OK);
  const auto& [unknown, zero] = both;
  for (const double figure : {unknown.sample_age_seconds, unknown.utilization_ratio, unknown.power_watts,
                              unknown.energy_joules, unknown.temperature_celsius}) {
    EXPECT_TRUE(std::isnan(figure));
  }
  EXPECT_EQ(std::tuple(unknown.health, unknown.throttled, unknown.memory_used_bytes),
            std::tuple(GAUGER_HEALTH_UNKNOWN, -1, -1));
  EXPECT_EQ(std::tuple(zero.health, zero.throttled, zero.memory_used_bytes, zero.power_watts),
            std::tuple(GAUGER_HEALTH_HEALTHY, 0, 0, 0));

  gauger_device device{.size = sizeof device};
  ASSERT_EQ(gauger_get_devices(taken, "B", &device, 1, &count), GAUGER_OK);
  EXPECT_STREQ(device.uuid, "B");
  EXPECT_EQ(std::tuple(count, device.model, device.numa_node, device.bar1_total_bytes), std::tuple(1, nullptr, -1, -1));
  double value = 1;
  EXPECT_EQ(gauger_get_telemetry(taken, "B", "fan_ratio", &value), GAUGER_OK);
  EXPECT_EQ(value, 0);
  EXPECT_EQ(gauger_get_telemetry(taken, "A", "fan_ratio", &value), GAUGER_OK);
  EXPECT_TRUE(std::isnan(value));
}

TEST_F(Calls, AShortArrayGetsItsFillAndTheWholeCount) {
  snapshot.devices = {{.info = {.uuid = "A"}, .processes = {{.pid = 1}, {.pid = 2}}},
                      {.info = {.uuid = "B"}, .processes = {{.pid = 3}}}};
  take();
  EXPECT_EQ(gauger_get_processes(taken, "A", nullptr, 0, &count), GAUGER_OK);
  EXPECT_EQ(count, 2);
  std::array<gauger_process, 3> processes{{{.size = sizeof(gauger_process)}}};
  EXPECT_EQ(gauger_get_processes(taken, nullptr, processes.data(), 2, &count), GAUGER_OK);
  EXPECT_EQ(std::tuple(count, processes[1].pid, processes[2].size), std::tuple(3, 2, 0));
}

TEST_F(Calls, RefusesWrongArgumentsAndSaysWhy) {
  snapshot.devices = {{.info = {.uuid = "A"}}};
  take();
  gauger_device device{};
  for (const std::uint32_t size : {0, 4, 13, 1 << 20}) {
    device.size = size;
    EXPECT_EQ(gauger_get_devices(taken, nullptr, &device, 1, &count), GAUGER_ERROR_INVALID);
    EXPECT_EQ(gauger_last_error(), "a struct's size is " + std::to_string(size) + "; set it to sizeof the struct");
  }
  double value = 0;
  gauger_snapshot* none = taken;
  for (const int code :
       {gauger_get_devices(taken, nullptr, nullptr, 1, &count), gauger_get_devices(taken, nullptr, nullptr, 0, nullptr),
        gauger_get_devices(nullptr, nullptr, nullptr, 0, &count), gauger_get_engine(taken, nullptr),
        gauger_get_telemetry(taken, nullptr, "fan_ratio", &value), gauger_get_telemetry(taken, "A", nullptr, &value),
        gauger_get_stays(nullptr, nullptr, nullptr, 0, &count), gauger_snapshot_take(nullptr, &none),
        gauger_open(nullptr, nullptr), gauger_unsubscribe(nullptr, 1)}) {
    EXPECT_EQ(code, GAUGER_ERROR_INVALID);
  }
  EXPECT_EQ(none, nullptr);
  EXPECT_EQ(gauger_get_holders(taken, "Z", nullptr, 0, &count), GAUGER_ERROR_NOT_FOUND);
  EXPECT_EQ(gauger_get_telemetry(taken, "A", "fan", &value), GAUGER_ERROR_NOT_FOUND);
  EXPECT_STREQ(gauger_last_error(), "there is no reading 'fan'");
}

TEST_F(Calls, RefusesOptionsThatContradictOrMakeNoSense) {
  for (gauger_options options : std::initializer_list<gauger_options>{{.mode = 4},
                                                                      {.mode = GAUGER_MODE_CHILD, .address = "x:1"},
                                                                      {.address = "x:1", .scenario = "demo"},
                                                                      {.scenario = ""},
                                                                      {.interval_seconds = -1},
                                                                      {.interval_seconds = NAN},
                                                                      {.interval_seconds = INFINITY}}) {
    options.size = sizeof options;
    EXPECT_EQ(open_with(&options), GAUGER_ERROR_INVALID);
  }
}

TEST_F(Calls, TakesOptionsOfAnyAge) {
  struct {
    gauger_options known{.size = sizeof known + 8, .scenario = "demo", .interval_seconds = 0.25};
    std::int64_t later = 0;
  } options;
  EXPECT_EQ(open_with(&options), GAUGER_OK);
  EXPECT_EQ(opening.interval, Duration{250});
  options.later = 1;
  EXPECT_EQ(open_with(&options), GAUGER_ERROR_INVALID);
  options.known.size = offsetof(gauger_options, interval_seconds);
  EXPECT_EQ(open_with(&options), GAUGER_OK);
  EXPECT_EQ(opening.scenario, "demo");
  EXPECT_FALSE(opening.interval);
}

TEST_F(Calls, NoExceptionCrosses) {
  on_open = [] { throw std::bad_alloc(); };
  EXPECT_EQ(open_with(nullptr), GAUGER_ERROR_NO_MEMORY);
  on_open = [] { throw 7; };
  EXPECT_EQ(open_with(nullptr), GAUGER_ERROR_FAILED);
  on_open = [] { throw Error(std::string(100'000, 'x')); };
  EXPECT_EQ(open_with(nullptr), GAUGER_ERROR_FAILED);
  on_open = [&] { go_away(); };
  EXPECT_EQ(open_with(nullptr), GAUGER_ERROR_FAILED);
  EXPECT_STREQ(gauger_last_error(), "the agent has gone");
}

TEST_F(Calls, AHistoryHasEveryFigureInItsPlace) {
  ProcessSummary stay{.pid = 7,
                      .device_uuid = "A",
                      .seen = {100, 160},
                      .used = 30 * kWhole,
                      .xid_times = {110, 120},
                      .owner = {.user = "ada"}};
  std::vector<double> figures;
  for (const auto& figure : kProcessFigures) stay.figures.*figure.member = figures.emplace_back(figures.size());
  stays = {stay};
  gauger_session* session = open();
  gauger_history* history = nullptr;
  EXPECT_EQ(gauger_history_take(session, 8, &history), GAUGER_ERROR_NOT_FOUND);
  ASSERT_EQ(gauger_history_take(session, 7, &history), GAUGER_OK);
  gauger_close(session);
  gauger_stay row{.size = sizeof row};
  ASSERT_EQ(gauger_get_stays(history, "A", &row, 1, &count), GAUGER_OK);
  EXPECT_EQ(std::tuple(row.last_seen, row.used_seconds, row.peak_memory_bytes, row.xid_times[row.xid_time_count - 1]),
            std::tuple(160, 30, -1, 120));
  EXPECT_STREQ(row.owner->user, "ada");
  std::vector<double> given((sizeof row - offsetof(gauger_stay, energy_joules)) / sizeof(double));
  std::memcpy(given.data(), reinterpret_cast<const char*>(&row) + offsetof(gauger_stay, energy_joules),
              given.size() * sizeof(double));
  EXPECT_EQ(given, figures);
  gauger_history_free(history);
}

}  // namespace
}  // namespace gauger::capi
