#pragma once

#include <gtest/gtest.h>

#include <cstring>

#include "base/manual_clock.h"
#include "devices/library.h"
#include "sim/host/simulation.h"
#include "sim/nvml/telemetry_api.h"
#include "support/scratch.h"

// Calls a function of a stand-in that `Playing` has opened, by its C name.
#define NVML(name) reinterpret_cast<decltype(&nvml::name)>(nvml_library.find(#name))
#define DCMI(name) reinterpret_cast<decltype(&dcmi::name)>(dcmi_library.find(#name))

namespace gauger::sim {

// Both stand-ins, under a clock that the test moves.
struct Playing : testing::Test {
  test::Scratch scratch;
  std::filesystem::path file;
  ManualClock clock;
  Simulation simulation;
  devices::Library nvml_library{{simulation.libraries().nvml}};
  devices::Library dcmi_library{{simulation.libraries().dcmi}};

  explicit Playing(const std::string& scenario, Instant start = {})
      : file(scratch.write("s.yaml", scenario)), clock(start), simulation(file, clock) {}

  const nvml::Handle* gpu(unsigned index) const {
    const nvml::Handle* handle = nullptr;
    EXPECT_EQ(NVML(nvmlInit_v2)(), 0);
    EXPECT_EQ(NVML(nvmlDeviceGetHandleByIndex_v2)(index, &handle), 0);
    return handle;
  }

  // A field's value, or else minus its return code.
  long long field(unsigned index, unsigned id, unsigned scope = 0) const {
    nvml::FieldValue entry{.fieldId = nvml::Field{id}, .scopeId = scope};
    EXPECT_EQ(NVML(nvmlDeviceGetFieldValues)(gpu(index), 1, &entry), 0);
    if (entry.nvmlReturn != 0) return -entry.nvmlReturn;
    long long value = 0;
    std::memcpy(&value, entry.value, entry.valueType == nvml::ValueType::kUnsignedInt ? 4 : 8);
    return value;
  }

  // It is seen a second later.
  void replace_scenario(const std::string& text) {
    std::filesystem::rename(scratch.write("new.yaml", text), file);
    clock.advance(std::chrono::seconds{1});
  }
};

}  // namespace gauger::sim
