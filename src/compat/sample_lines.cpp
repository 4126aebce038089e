#include "compat/sample_lines.h"

#include <fmt/format.h>

#include "base/text.h"
#include "views/figures.h"

namespace gauger::compat {

void Lines::text(std::string_view label, std::string_view value) {
  verbatim(fmt::format("{:<{}}: {}", label, colon_column_, printable(views::name_or_unknown(value))));
}

void Lines::number(std::string_view label, Whole value) { text(label, number_text(value)); }

void Lines::decimal(std::string_view label, Figure value) { text(label, value ? fmt::format("{}", *value) : ""); }

void Lines::holders(const std::vector<Holder>& holders) {
  if (holders.empty()) text("Held By", "nobody");
  for (const Holder& holder : holders) {
    const std::string owner = owner_text(holder.owner);
    text("Held By", fmt::format("{} ({})", owner.empty() ? "unattributed" : owner,
                                holder.share > 0 ? views::percent(share_to_ratio(holder.share)) : "no share"));
  }
}

void Lines::mark_if_simulated(const Snapshot& snapshot) {
  if (snapshot.simulated) text("Simulated", "Yes");
}

void Lines::verbatim(std::string_view line) { text_.append(line).append("\n"); }

std::string number_text(Whole number) { return number ? std::to_string(*number) : std::string(views::kUnknown); }

std::string time_text(Seconds time, const settings::Zone& zone) {
  return cctz::format("%Y-%m-%d %H:%M:%S %z %Z", to_instant(time), zone.rules());
}

std::string owner_text(const Owner& owner) {
  std::vector<std::string> parts;
  const auto add = [&](const std::string& kind, const std::string& name) {
    if (!name.empty()) parts.push_back(kind + " " + name);
  };
  add("user", owner.user);
  add("account", owner.account);
  add("job", owner.job);
  add("namespace", owner.namespace_name);
  add("pod", owner.pod.empty() ? owner.pod_uid : owner.pod);
  add("container", owner.container.empty() ? owner.container_id : owner.container);
  return join(parts, ", ");
}

}  // namespace gauger::compat
