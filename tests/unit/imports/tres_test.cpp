#include "imports/tres.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace gauger::imports {
namespace {

std::string spelt(const Accelerators& held) {
  std::string text;
  for (const auto& device : held.devices) text += device.model + "=" + std::to_string(device.count) + " ";
  return text;
}

TEST(Tres, CountsEachDeviceOnce) {
  for (const auto& [list, devices] : std::initializer_list<std::pair<const char*, const char*>>{
           {"cpu=2,gres/gpu:a100=2,gres/gpu:v100=2,gres/gpu=4,node=2", "a100=2000000 v100=2000000 "},
           {"gres/gpu=3,gres/gpu:A100=1", "a100=1000000 =2000000 "},
           {"gres/gpu:a100=1,gres/gpu:v100=2", "a100=1000000 v100=2000000 "},
           {"gres/gpu=2,gres/gpu:a100=2,gres/gpu:v100=2", "a100=1000000 v100=1000000 "},
           {"gres/gpumem=40G,gres/gpuutil=97,gres/gpu_x=1,license/gpu=2,gres/gpu=0", ""},
           {"gres/npu:910b=8,gres/npu=8", "910b=8000000 "},
           {"gres/shard=3,gres/shard:v100=3", "v100=750000 "},
           {"gres/gpu:a100_3g.20gb=1,gres/gpu=1", "a100=428571 "},
           {"gres/gpu:a100_1g.5gb=7,gres/gpu:a100=1,gres/gpu=8", "a100=2000000 "},
           {"gres/gpu:nvidia_h100_80gb_hbm3_1g.10gb+me=1", "nvidia_h100_80gb_hbm3=142857 "},
           {"gres/gpu:h100_1g10gb=1,gres/gpu:a100-2g_10gb=1", "h100=142857 a100=285714 "},
           {"gres/gpu:gtx1060_6g=1,gres/gpu:bigg_24gb=1", "gtx1060_6g=1000000 bigg_24gb=1000000 "},
           {"gres/gpu:2g.12gb=1,gres/gpu:a30_1g.6gb=1", "=500000 a30=250000 "},
           {"gres/gpu:a100_80gb=1,gres/gpu:v100.32g=1", "a100_80gb=1000000 v100.32g=1000000 "},
       }) {
    EXPECT_EQ(spelt(parse_tres(list, 4)), devices) << list;
  }
}

TEST(Tres, ReadsTheOldAllocGres) {
  EXPECT_EQ(spelt(parse_gres("gpu:v100:2,mic:1", 0)), "v100=2000000 ");
  EXPECT_EQ(spelt(parse_gres("7696487:2", 0)), "=2000000 ");
  EXPECT_EQ(spelt(parse_gres("gpu", 0)), "=1000000 ");
  EXPECT_TRUE(parse_gres("gpu:0", 0).empty());
}

TEST(Tres, RefusesWhatItCannotCount) {
  for (const char* bad : {"gres/gpu=-1", "gres/gpu=", "gres/gpu=1.5", "gres/gpu=18446744073709551614", "billing=2+",
                          "cpu=1,gres/gp", "gres/gpu=1,gres/gpu=2", "gres/gpu:a=100000,gres/gpu:b=1"}) {
    EXPECT_THROW(parse_tres(bad, 0), Error) << bad;
  }
}

}  // namespace
}  // namespace gauger::imports
