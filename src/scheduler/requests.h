#pragma once

#include "gang/objects.h"
#include "kube/api.h"

namespace gauger::scheduler {

inline constexpr int kNotFound = 404;
inline constexpr int kConflict = 409;

// Makes each request once and with a time limit, as the right to make it ends with the lease. Throws as Api::call does.
struct Caller {
  kube::Api& api;
  Duration timeout;
  std::stop_token stop;

  // Null if there is no such object.
  wire::Json get(const std::string& path, const kube::Fields* fields = nullptr) const;
  // Returns the answer's `metadata.resourceVersion`.
  std::string send(kube::Request::Method method, const std::string& path, const wire::Json& body) const;
};

// `api` is like `/api/v1`. An empty `name` gives the collection.
std::string path_of(std::string_view api, std::string_view namespace_name, std::string_view resource,
                    std::string_view name = {});
std::string path_of(const gang::Pod& pod);

// As the API spells a Time and a MicroTime.
std::string time_text(Instant time);
std::string micro_time_text(Instant time);
// No longer than an Event's note may be.
std::string shortened(std::string_view text);
// Sixteen hexadecimal digits.
std::string random_word();

// The pause after so many failures in a row, from 1 on.
Duration back_off(int failures, Duration first, Duration longest);

}  // namespace gauger::scheduler
