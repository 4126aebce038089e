#include "scheduler/pod_groups.h"

#include "gang/apis.h"
#include "kube/fields.h"
#include "scheduler/pod_group_status.h"

namespace gauger::scheduler {
namespace {

bool has_status(gang::Dialect dialect) {
  using enum gang::Dialect;
  return dialect == kOldSig || dialect == kSig || dialect == kVolcano || dialect == kNative;
}

bool set_status(const Caller& caller, Instant now, const Progress& progress) {
  static const kube::Fields fields{"apiVersion", "metadata.uid", "metadata.resourceVersion", "status"};
  for (const std::string& api : gang::apis_of(progress.dialect)) {
    const std::string path = path_of(api, progress.namespace_name, "podgroups", progress.name);
    const wire::Json group = caller.get(path, &fields);
    if (kube::text_at(group, "metadata.uid") != progress.uid) continue;
    const wire::Json changes = status_changes(progress, group, now);
    if (changes.empty()) return false;
    const wire::Json patch{{"metadata", {{"resourceVersion", kube::text_at(group, "metadata.resourceVersion")}}},
                           {"status", changes}};
    try {
      caller.send(kube::Request::Method::kMergePatch, path + "/status", patch);
    } catch (const kube::Refusal& refusal) {
      if (refusal.status() != kNotFound) throw;
      // Older definitions have no subresource for it.
      caller.send(kube::Request::Method::kMergePatch, path, patch);
    }
    return true;
  }
  return false;
}

}  // namespace

std::vector<Write> PodGroups::statuses_of(const Picture& picture) {
  std::set<std::string_view> lacking_room;
  for (const gang::Verdict& verdict : picture.verdicts) {
    if (verdict.lacks_room) lacking_room.insert(verdict.gang);
  }
  const auto before = std::exchange(ours_, {});
  std::vector<Write> writes;
  for (const gang::GangStatus& gang : picture.gangs) {
    const std::string& uid = gang.pod_group_uid;
    const bool is_ours = gang.is_ours || (gang.members.empty() && before.contains(uid));
    if (!is_ours || uid.empty() || !gang.rules || !has_status(gang.dialect)) continue;
    ours_.insert(uid);
    const Progress progress = progress_of(gang, lacking_room.contains(gang.id()));
    const wire::Json afresh = status_changes(progress, nullptr, {});
    const std::string detail = wire::dump(afresh);
    const std::string gist = kube::text_at(afresh, "phase") + " " + std::to_string(static_cast<int>(gang.state));
    const auto send = [progress](const Caller& caller, Instant now) { return set_status(caller, now, progress); };
    writes.push_back({uid, gist, kSettling, detail, send});
  }
  return writes;
}

}  // namespace gauger::scheduler
