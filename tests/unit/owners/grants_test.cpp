#include "owners/grants.h"

#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/scratch.h"

namespace gauger::owners {
namespace {

using testing::HasSubstr;

DeviceInfo gpu(const std::string& uuid, int index, int minor, const std::string& model = "NVIDIA A100-SXM4-40GB") {
  return {.uuid = uuid, .index = index, .vendor = "nvidia", .model = model, .minor = minor};
}

DeviceInfo slice(DeviceInfo parent, int instance, const std::string& profile) {
  parent.parent_uuid = parent.uuid;
  parent.uuid += std::to_string(instance);
  parent.profile = profile;
  parent.instance = instance;
  return parent;
}

struct GrantsTest : testing::Test {
  void configure(const std::string& node_gres, const std::string& conf) {
    layout.configured = parse_gres(node_gres);
    layout.conf = read_gres_conf(etc.write("gres.conf", conf), "n01", "rig");
  }

  // `A C*0.25`, or why not.
  std::string granted(const std::string& held) const {
    std::ostringstream text;
    try {
      for (const Grant& grant : grants_for(parse_gres(held), layout, devices)) {
        text << " " << grant.device_uuid;
        if (grant.share != kWhole) text << "*" << share_to_ratio(grant.share);
      }
    } catch (const Error& error) {
      return error.what();
    }
    return text.str().erase(0, 1);
  }

  void partition() {
    const DeviceInfo first = gpu("A", 0, 1);
    const DeviceInfo second = gpu("B", 1, 0);
    devices = {first,  slice(first, 2, "3g.20gb"),  slice(first, 1, "1g.5gb"),
               second, slice(second, 1, "3g.20gb"), gpu("C", 2, 2)};
    layout.mig_minors = parse_mig_minors("config 1\ngpu0/gi1/access 12\ngpu0/gi1/ci0/access 13\ngpu1/gi2/access 156\n");
  }

  test::Scratch etc;
  GresLayout layout;
  std::vector<DeviceInfo> devices{gpu("A", 0, 4), gpu("B", 1, 2), gpu("C", 2, 5), gpu("D", 3, 3)};
};

TEST_F(GrantsTest, AnAmdCardIsItsRenderNode) {
  devices = {gpu("A", 0, 128),
             {.uuid = "X", .index = 0, .vendor = "amd", .minor = 128},
             {.uuid = "Y", .index = 1, .vendor = "amd", .minor = 136}};
  configure("gpu:2", "Name=gpu File=/dev/dri/renderD[136,128]");
  EXPECT_EQ(granted("gpu:2(IDX:0-1)"), "Y X");
  configure("gpu:2", "AutoDetect=rsmi");
  EXPECT_EQ(granted("gpu:1(IDX:1)"), "Y");
}

TEST_F(GrantsTest, AnIndexIsAPlaceInGresConf) {
  configure("gpu:a100:4", "Name=gpu Type=A100 File=/dev/nvidia[5,2-4]");
  EXPECT_EQ(granted("gpu:a100:4(IDX:0-3)"), "C B D A");
  EXPECT_EQ(granted("gpu:a100:1(IDX:2)"), "D");
}

TEST_F(GrantsTest, TypesComeInTheOrderOfSlurmConf) {
  const std::string conf =
      "Name=gpu Type=a100 File=/dev/nvidia5\nName=gpu Type=v100 File=/dev/nvidia3\n"
      "Name=gpu Type=a100 File=/dev/nvidia2\nName=gpu Type=v100 File=/dev/nvidia4\n";
  configure("gpu:v100:2,gpu:a100:2", conf);
  EXPECT_EQ(granted("gpu:v100:2(IDX:0-1),gpu:a100:2(IDX:2-3)"), "D A C B");
  configure("gpu:3", conf);
  EXPECT_EQ(granted("gpu:3(IDX:0-2)"), "C D B");
}

TEST_F(GrantsTest, ReadsGresConfAsSlurmDoes) {
  etc.write("rig.d/1.conf", "nodename=n[01-04],big name=GPU \\\n  File = \"/dev/nvidia3\" Cores=0-7\r\n");
  configure(
      "gpu:2",
      "NodeName=n01 AutoDetect=off\nAutoDetect=nvml # for the rest\n#Name=gpu File=/dev/nvidia2\n\n"
      "NodeName=n1 Name=gpu File=/dev/nvidia4\nInclude %c.d/*.conf\nName=tmp Count=4G\nName=gpu Files=/dev/nvidia5");
  EXPECT_EQ(granted("gpu:2(IDX:0-1)"), "D C");
}

TEST_F(GrantsTest, NamesTheLineOfABadGresConf) {
  const auto fault = [&](const std::string& conf) { return test::error_of([&] { configure("", conf); }); };
  EXPECT_THAT(fault("\nName=gpu File=/dev/nvidia[0-"), HasSubstr("gres.conf:2: "));
  EXPECT_THAT(fault("Include gres.conf"), HasSubstr("more than 64 files"));
  EXPECT_THAT(fault("Name=gpu File=a[1-65536]\nName=gpu File=b"), HasSubstr(":2: more than 65,536 device files"));
  EXPECT_THAT(fault("Include absent.conf"), HasSubstr("absent.conf"));
  EXPECT_TRUE(read_gres_conf(etc.path() / "none", "n01", "rig").lines.empty());
}

TEST_F(GrantsTest, AutoDetectFollowsTheDriverOrTheMinors) {
  configure("gpu:4", "AutoDetect=nvml");
  EXPECT_EQ(granted("gpu:4(IDX:0-3)"), "A B C D");
  configure("gpu:4", "AutoDetect=nvidia");
  EXPECT_EQ(granted("gpu:4(IDX:0-3)"), "B D A C");
  configure("gpu:4", "AutoDetect=full");
  EXPECT_THAT(granted("gpu:1(IDX:0)"), HasSubstr("set AutoDetect=nvml"));
}

TEST_F(GrantsTest, AutoDetectLeavesOutWhatSlurmWasNotGiven) {
  configure("gpu:2", "AutoDetect=nvml\nName=gpu File=/dev/nvidia[3,5]");
  EXPECT_EQ(granted("gpu:2(IDX:0-1)"), "C D");
  configure("gpu:a100:3", "AutoDetect=nvml");
  EXPECT_THAT(granted("gpu:1(IDX:0)"), HasSubstr("3 GPUs, but the driver shows 4"));
  devices[0].model = "NVIDIA T400";
  EXPECT_EQ(granted("gpu:a100:1(IDX:0)"), "B");
}

TEST_F(GrantsTest, AShardIsItsPartOfItsGpu) {
  configure("gpu:4,shard:16", "Name=gpu File=/dev/nvidia[2-5]\nName=shard Count=16");
  EXPECT_EQ(granted("shard:3(IDX:1)"), "D*0.75");
  EXPECT_EQ(granted("shard:3(1/4,0/4,0/4,2/4)"), "B*0.25 C*0.5");
  EXPECT_EQ(granted("gpu:4(IDX:0-3),shard:16(IDX:0-3)"), "B D A C");
  EXPECT_EQ(granted("shard:8(IDX:0-1)"), "B D");
  EXPECT_THAT(granted("shard:5(IDX:0-1)"), HasSubstr("does not say which"));
  configure("gpu:4,shard:10", "Name=gpu File=/dev/nvidia[2-5]");
  EXPECT_THAT(granted("shard:1(IDX:0)"), HasSubstr("does not divide"));
}

TEST_F(GrantsTest, CountsOfSingleFilesHoldOnlyForGpusWithATypeOrCores) {
  const std::string parts = "\nName=mps Count=400 File=/dev/nvidia[4-5]\nName=mps Count=100 File=/dev/nvidia2";
  for (const auto* gpus : {"Name=gpu File=/dev/nvidia[2-5] Type=a100", "Name=gpu File=/dev/nvidia[2-5] Cores=0-7"}) {
    configure("gpu:4,mps:500", gpus + parts);
    EXPECT_EQ(granted("mps:50(IDX:3)"), "C*0.25");
    EXPECT_EQ(granted("mps:50(IDX:0)"), "B*0.5");
  }
  configure("gpu:4,mps:500", "Name=gpu File=/dev/nvidia[2-5]" + parts);
  EXPECT_EQ(granted("mps:50(IDX:3)"), "C*0.4");
}

TEST_F(GrantsTest, FindsMigInstancesByTheirFiles) {
  partition();
  configure("gpu:3g.20gb:2",
            "Name=gpu Type=3g.20gb MultipleFiles=/dev/nvidia0,/dev/nvidia-caps/nvidia-cap[12-13]\n"
            "Name=gpu Type=3g.20gb File=/dev/nvidia-caps/nvidia-cap156");
  EXPECT_EQ(granted("gpu:3g.20gb:2(IDX:0-1)"), "B1 A2");
  layout.mig_minors.clear();
  EXPECT_THAT(granted("gpu:3g.20gb:1(IDX:0)"), HasSubstr("no driver reports"));
}

TEST_F(GrantsTest, DetectedMigInstancesTakeTurnsByGpu) {
  partition();
  configure("gpu:a100_3g.19gb:2,gpu:a100_1g.5gb:1,gpu:a100:1", "AutoDetect=nvml");
  EXPECT_EQ(granted("gpu:a100_3g.19gb:2(IDX:0-1),gpu:a100_1g.5gb:1(IDX:2),gpu:a100:1(IDX:3)"), "B1 A2 A1 C");
  EXPECT_THAT(granted("gpu:a100_1g.5gb:1(IDX:0)"), HasSubstr("repartitioned"));
}

TEST_F(GrantsTest, FindsNpus) {
  devices.push_back({.uuid = "N", .vendor = "ascend", .minor = 2});
  configure("gpu:4,npu:1", "AutoDetect=nvml\nName=npu File=/dev/davinci2");
  EXPECT_EQ(granted("gpu:1(IDX:0),npu:1(IDX:0)"), "A N");
}

TEST_F(GrantsTest, DoesNotGuess) {
  configure("gpu:4", "");
  EXPECT_THAT(granted("gpu:1(CNT:1)"), HasSubstr("name the File"));
  EXPECT_THAT(granted("gpu:1(IDX:0)"), HasSubstr("gres.conf has files for 0"));
  configure("gpu:2", "Name=gpu File=/dev/nvidia[1-2]");
  EXPECT_THAT(granted("gpu:2(IDX:0-1)"), HasSubstr("'/dev/nvidia1'"));
  EXPECT_THAT(granted("gpu:1(IDX:2)"), HasSubstr("no device number 2"));
}

}  // namespace
}  // namespace gauger::owners
