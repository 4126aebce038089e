#include "profile/census_strays.h"

#include <algorithm>

namespace gauger::profile::census {

void Strays::note(const Findings& findings) {
  now_.had_death |= findings.had_death;
  now_.gone.insert(now_.gone.end(), findings.gone_from_tree.begin(), findings.gone_from_tree.end());
}

bool Strays::is_kin(int pid) const {
  const auto family = proc_.family(pid);
  if (!family) return false;
  const auto has_led_it = [&](int member) { return member == family->session || member == family->process_group; };
  const auto is_related = [&](const auto& process) {
    return (process->standing.children & kTree) != 0 &&
           (process->family.process_group == family->process_group || has_led_it(process->pid));
  };
  return std::ranges::any_of(roster_.all(), is_related) || std::ranges::any_of(now_.gone, has_led_it) ||
         std::ranges::any_of(before_.gone, has_led_it) || cgroup_.holds(pid);
}

bool Strays::adopt_ours() {
  now_.strays = roster_.take_strays();
  std::vector<int> ours;
  if (now_.had_death || before_.had_death) {
    ours = std::exchange(now_.strays, {});
    ours.insert(ours.end(), before_.strays.begin(), before_.strays.end());
    std::erase_if(ours, [&](int pid) { return !is_kin(pid); });
  }
  for (const int pid : ours) roster_.adopt(pid);
  before_ = std::exchange(now_, {});
  return !ours.empty();
}

}  // namespace gauger::profile::census
