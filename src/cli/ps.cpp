#include "base/text.h"
#include "cli/modes.h"
#include "cli/options.h"
#include "views/snapshot_text.h"
#include "wire/cluster_json.h"
#include "wire/snapshot_json.h"

namespace gauger::cli {
namespace {

int run_ps(const Arguments& arguments) {
  const bool as_json = arguments.format() == "json";
  const auto settings = arguments.load_settings();
  const std::string node = arguments.value("node");
  const auto feed = open_feed(arguments, settings);
  try {
    const auto snapshot = feed->snapshot();
    if (!node.empty() && node != snapshot->node) {
      throw NotFound("only " + quote(snapshot->node) + " is seen from here; --connect to a hub for " + quote(node));
    }
    print(as_json ? wire::snapshot_json(*snapshot) : views::snapshot_text(*snapshot, settings.timezone));
  } catch (const client::IsHub&) {
    const ClusterSnapshot cluster = dynamic_cast<const client::Client&>(*feed).cluster(node);
    print(as_json ? wire::cluster_json(cluster) : views::cluster_text(cluster, settings.timezone));
  }
  return 0;
}

}  // namespace

Command ps_command() {
  const Options own{{"node", Option::Kind::kValue, "NAME", "Of a hub's nodes, only this one"}};
  return {"ps",
          "Show who holds and uses each device now",
          "  gauger ps\n"
          "  gauger ps --connect gpu01:9455 --token-file token --json\n"
          "  gauger ps --connect https://hub:9456 --token-file read-token --tls-authority-file hub.crt --node gpu01\n"
          "  gauger ps --simulate demo",
          {own, format_options("text|json"), feed_options()},
          run_ps};
}

}  // namespace gauger::cli
