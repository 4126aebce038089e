#pragma once

#include "kube/api.h"
#include "kube/fields.h"

namespace gauger::kube {

// Which objects to ask for.
struct Selection {
  // One for each version of the API, the best first.
  std::vector<std::string> paths;
  // The cluster need not have any of them.
  bool is_optional = false;
  // An optional one that we may not read is as one that the cluster does not have.
  bool may_be_forbidden = false;
  // How often to look for one that is missing.
  Duration absence_pause = std::chrono::minutes{5};
  http::Pairs selectors;
  bool metadata_only = false;
  // Of one object.
  Fields fields;
  int page_size = 500;
};

// Where a list's objects and a watch's events go. `add` and `change` return false for an object that cannot be read.
class Mirror {
 public:
  virtual ~Mirror() = default;
  // Forgets what a list that was not completed has added.
  virtual void begin_list() = 0;
  virtual bool add(const wire::Json& object) = 0;
  virtual void end_list() = 0;
  virtual bool change(const wire::Json& object, bool is_deleted) = 0;
};

struct Listing {
  // The one that answered. Empty if the selection is optional, and none did.
  std::string path;
  std::string version;
  std::uint64_t unreadable = 0;
  // The refusal, if the cluster has it and we may not read it.
  std::string forbidden;
};

// Reads every page into the mirror, as of one moment. Throws as Api::call does.
Listing list_into(Mirror& mirror, Api& api, const Selection& selection, const std::stop_token& stop);

}  // namespace gauger::kube
