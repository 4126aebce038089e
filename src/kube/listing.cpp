#include "kube/listing.h"

#include "kube/limits.h"

namespace gauger::kube {
namespace {

constexpr int kMostListRestarts = 2;

// Asks for fewer objects at a time where they are too big for one answer.
wire::Json read_page(Api& api, const Request& request, int& size, const std::stop_token& stop) {
  for (;; size /= 2) {
    Request sized = request;
    sized.parameters.emplace_back("limit", std::to_string(size));
    try {
      return api.call(sized, stop);
    } catch (const TooLong&) {
      if (size == 1) throw;
    }
  }
}

// No resourceVersion is sent: with one, the answer may be older than what we have seen, and may come unpaged.
Listing read_pages(Mirror& mirror, Api& api, const Selection& selection, const std::string& path,
                   const std::stop_token& stop) {
  const Fields fields = Fields{"metadata.resourceVersion", "metadata.continue"}.add("items", selection.fields);
  Listing listing{.path = path};
  int size = selection.page_size;
  std::string next;
  mirror.begin_list();
  do {
    Request request{
        .path = path, .parameters = selection.selectors, .metadata_only = selection.metadata_only, .fields = &fields};
    if (!next.empty()) request.parameters.emplace_back("continue", next);
    const wire::Json page = read_page(api, request, size, stop);
    // Taken for an empty list, it would say that everything has been deleted.
    if (!page.contains("items") || !(page.at("items").is_array() || page.at("items").is_null())) {
      throw Error("the answer about " + path + " is not a list; is the kubeconfig's server an API server?");
    }
    for (const wire::Json& object : items_at(page, "items")) listing.unreadable += mirror.add(object) ? 0 : 1;
    listing.version = text_at(page, "metadata.resourceVersion");
    const std::string last = std::exchange(next, text_at(page, "metadata.continue"));
    if (!next.empty() && next == last) throw Error("the pages of " + path + " do not advance");
  } while (!next.empty());
  return listing;
}

// The server checks rights first, so it also forbids what it does not have. Anybody may ask which APIs it has.
bool has_api_of(Api& api, const std::string& path, const std::stop_token& stop) {
  try {
    api.call({.path = path.substr(0, path.rfind('/'))}, stop);
    return true;
  } catch (const Refusal& refusal) {
    return refusal.status() != 404;
  }
}

Listing read_first_served(Mirror& mirror, Api& api, const Selection& selection, const std::stop_token& stop) {
  int restarts = 0;
  Listing none;
  for (auto path = selection.paths.begin(); path != selection.paths.end();) {
    try {
      return read_pages(mirror, api, selection, *path, stop);
    } catch (const Refusal& refusal) {
      if (refusal.status() == 404 && selection.is_optional) {
        ++path;
      } else if (refusal.status() == 403 && selection.may_be_forbidden) {
        if (none.forbidden.empty() && has_api_of(api, *path, stop)) none.forbidden = refusal.what();
        ++path;
      } else if (refusal.status() != 410 || ++restarts > kMostListRestarts) {
        throw;
      }
    }
  }
  mirror.begin_list();
  return none;
}

}  // namespace

Listing list_into(Mirror& mirror, Api& api, const Selection& selection, const std::stop_token& stop) {
  Listing listing = read_first_served(mirror, api, selection, stop);
  mirror.end_list();
  return listing;
}

}  // namespace gauger::kube
