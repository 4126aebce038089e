#pragma once

#include "gang/watcher.h"

// What a hub and a scheduler say of gangs.
namespace gauger::gang {

inline constexpr std::string_view kGangsRoute = "/api/v1/gangs";
inline constexpr std::string_view kKoordinatorGangsRoute = "/apis/v1/plugins/Coscheduling/gangs";
// `NAMESPACE/NAME` follows.
inline constexpr std::string_view kKoordinatorGangRoute = "/apis/v1/plugins/Coscheduling/gang/";

// The devices of its members that hold theirs, and of those that have no node yet.
std::int64_t held_devices(const GangStatus& gang);
std::int64_t awaited_devices(const GangStatus& gang);

std::string gangs_json(const Survey& survey, const kube::WatchStatus& status = {});
// Its inverse. Throws an Error if the text is something else.
Sighting sighting_from(std::string_view json);

// As Koordinator has them, so without the pods of a controller that declare no gang. The second throws NotFound.
std::string koordinator_gangs_json(const Survey& survey);
std::string koordinator_gang_json(const Survey& survey, std::string_view id);

// The answer at `path`, which is one of the three routes above. Throws NotFound.
std::string gangs_answer(std::string_view path, const Survey& survey, const kube::WatchStatus& status = {});

}  // namespace gauger::gang
