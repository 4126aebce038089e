#pragma once

#include <array>

#include "gang/status.h"

// What users and the JSON call the values of an enumeration, in its order.
namespace gauger::gang {

constexpr auto words_for(Dialect) {
  return std::to_array<std::string_view>(
      {"native", "workload", "old-sig", "sig", "lightweight", "koordinator", "volcano", "kai", "controller"});
}

constexpr auto words_for(Rules::Policy) {
  return std::to_array<std::string_view>({"once-satisfied", "only-waiting", "waiting-and-running"});
}

constexpr auto words_for(GangStatus::State) {
  return std::to_array<std::string_view>({"incomplete", "waiting", "partial", "whole", "ended"});
}

constexpr auto words_for(MemberStatus::State) {
  return std::to_array<std::string_view>(
      {"pending", "gated", "held", "released", "bound", "running", "succeeded", "failed", "leaving"});
}

template <class Enum>
std::string word_of(Enum value) {
  return std::string(words_for(value)[static_cast<std::size_t>(value)]);
}

template <class Enum>
std::optional<Enum> named(std::string_view word) {
  constexpr auto kWords = words_for(Enum{});
  const auto found = std::ranges::find(kWords, word);
  return found == kWords.end() ? std::nullopt : std::optional(static_cast<Enum>(found - kWords.begin()));
}

}  // namespace gauger::gang
