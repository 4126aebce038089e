#pragma once

#include <array>
#include <string_view>

namespace gauger::api {

enum class Route {
  kPage,
  kOpenApi,
  kMetrics,
  kHealthz,
  kPs,
  kSnapshot,
  kProcess,
  kEvents,
  kFleet,
  kHealth,
  kBooks,
  kDcgm,
  kGangs,
  kShipLedger,
  kShipSnapshot
};

enum class Role { kAgent, kHub, kEither };

struct RouteEntry {
  // One that ends in `...` stands for all that begin with the rest.
  std::string_view path;
  Route route = Route::kPage;
  Role served_by = Role::kEither;

  bool is_shipping() const { return route == Route::kShipLedger || route == Route::kShipSnapshot; }
};

// All that an agent or a hub answers.
inline constexpr auto kRoutes = std::to_array<RouteEntry>({
    {"/", Route::kPage},
    {"/metrics", Route::kMetrics},
    {"/healthz", Route::kHealthz},
    {"/api/v1/ps", Route::kPs},
    {"/api/v1/snapshot", Route::kSnapshot},
    {"/api/v1/process", Route::kProcess},
    {"/api/v1/events", Route::kEvents},
    {"/api/v1/fleet", Route::kFleet},
    {"/api/v1/health", Route::kHealth},
    {"/api/v1/report", Route::kBooks},
    {"/api/v1/job", Route::kBooks},
    {"/api/v1/findings", Route::kBooks},
    {"/api/v1/timeline", Route::kBooks},
    {"/api/v1/openapi.json", Route::kOpenApi},
    {"/api/v1/ship/ledger", Route::kShipLedger, Role::kHub},
    {"/api/v1/ship/snapshot", Route::kShipSnapshot, Role::kHub},
    {"/api/v1/gangs", Route::kGangs, Role::kHub},
    {"/apis/v1/plugins/Coscheduling/gangs", Route::kGangs, Role::kHub},
    {"/apis/v1/plugins/Coscheduling/gang/...", Route::kGangs, Role::kHub},
    {"/dcgm/...", Route::kDcgm, Role::kAgent},
});

// Null if there is none.
inline const RouteEntry* route_at(std::string_view path) {
  constexpr std::string_view kAnyEnd = "...";
  for (const RouteEntry& entry : kRoutes) {
    const std::string_view own = entry.path;
    if (own.ends_with(kAnyEnd) ? path.starts_with(own.substr(0, own.size() - kAnyEnd.size())) : path == own)
      return &entry;
  }
  return nullptr;
}

}  // namespace gauger::api
