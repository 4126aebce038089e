#include "model/prices.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "model/model_names.h"

namespace gauger {
namespace {

constexpr std::string_view kA100 = "NVIDIA A100-SXM4-80GB";

TEST(ModelNames, KnowsAliases) {
  using Pairs = std::initializer_list<std::pair<std::string_view, std::string_view>>;
  for (const auto& [alias, name] : Pairs{{"a100", kA100},
                                         {"A100_80", kA100},
                                         {"nvidia_a100-sxm4-80gb", kA100},
                                         {"v100", "Tesla V100-PCIE-32GB"},
                                         {"rtx3090", "NVIDIA GeForce RTX 3090"},
                                         {"910b", "Ascend 910B3"},
                                         {"ascend310p", "Ascend310P3"},
                                         {"A100", "a100"}}) {
    EXPECT_TRUE(is_alias_of(alias, name)) << alias << " is " << name;
  }
  for (const auto& [alias, name] : Pairs{{"a10", kA100},
                                         {"a", kA100},
                                         {"a100_40", kA100},
                                         {"l40", "NVIDIA L40S"},
                                         {"h200", "NVIDIA GH200 480GB"},
                                         {"910b2", "Ascend 910B3"},
                                         {"a100", "a100_80"},
                                         {"", kA100},
                                         {"a100", ""}}) {
    EXPECT_FALSE(is_alias_of(alias, name)) << alias << " is not " << name;
  }
}

TEST(Prices, QosGoesBeforePartitionModelAndDateInAnyOrder) {
  PriceList list{.prices = {{.from = 90, .per_hour = 1},
                            {.model = "a100", .per_hour = 2},
                            {.model = "a100", .from = 50, .per_hour = 3},
                            {.partition = "batch", .per_hour = 4},
                            {.qos = "low", .per_hour = 5}}};
  do {
    EXPECT_EQ(list.per_hour("Tesla T4", "", "", 89), std::nullopt);
    EXPECT_EQ(list.per_hour("Tesla T4", "", "", 90), 1);
    EXPECT_EQ(list.per_hour(kA100, "debug", "high", 49), 2);
    EXPECT_EQ(list.per_hour(kA100, "debug", "high", 100), 3);
    EXPECT_EQ(list.per_hour(kA100, "batch", "high", 100), 4);
    EXPECT_EQ(list.per_hour(kA100, "batch", "low", 100), 5);
  } while (std::ranges::next_permutation(list.prices, {}, &Price::per_hour).found);
}

TEST(Prices, ADetailedModelWinsButSpellingDoesNot) {
  const PriceList list{.prices = {{.model = "NVIDIA A100", .per_hour = 1},
                                  {.model = "a100", .from = 10, .per_hour = 2},
                                  {.model = "a100_80", .per_hour = 3}}};
  EXPECT_EQ(list.per_hour("NVIDIA A100-PCIE-40GB", "", "", 5), 1);
  EXPECT_EQ(list.per_hour("NVIDIA A100-PCIE-40GB", "", "", 20), 2);
  EXPECT_EQ(list.per_hour(kA100, "", "", 20), 3);
}

TEST(Prices, AnImportsShortNameFindsTheDriversUnlessItFitsTwo) {
  PriceList list{.prices = {{.model = std::string(kA100), .per_hour = 3}}};
  list.prices.push_back({.model = std::string(kA100), .from = 10, .per_hour = 4});
  EXPECT_EQ(list.per_hour("a100", "", "", 20), 4);
  EXPECT_EQ(list.per_hour("", "", "", 20), std::nullopt);
  list.prices.push_back({.model = "NVIDIA A100-PCIE-40GB", .per_hour = 2});
  EXPECT_EQ(list.per_hour("a100", "", "", 20), std::nullopt);
  EXPECT_EQ(list.per_hour("a100_40", "", "", 20), 2);
}

}  // namespace
}  // namespace gauger
