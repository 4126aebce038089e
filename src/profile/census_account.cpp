#include "profile/census_account.h"

#include <algorithm>
#include <utility>

namespace gauger::profile::census {

using host::CpuTime;
using host::Io;

Estate& Estate::operator+=(const Estate& other) {
  processes += other.processes;
  sets |= other.sets;
  cpu += other.cpu;
  io += other.io;
  may_be_orphans |= other.may_be_orphans;
  return *this;
}

Gain Account::settle(const Counters& now) {
  Gain gain{.cpu = std::max(CpuTime{}, now.cpu - booked_.cpu), .has_reaped = now.has_reaped_since(booked_)};
  (gain.has_reaped ? gain.claimed : gain.unclaimed) = std::exchange(estate_, {});
  booked_.cpu += gain.cpu;

  if (gain.has_reaped) {
    const CpuTime balance = now.reaped_cpu - booked_.reaped_cpu - rounded_off_ - gain.claimed.cpu;
    gain.unseen_cpu = std::max(CpuTime{}, balance);
    rounded_off_ = std::clamp(-balance, CpuTime{}, host::reaped_cpu_rounding());
    gain.unclaimed.cpu = gain.unseen_cpu - balance - rounded_off_;
    booked_.reaped_cpu = now.reaped_cpu;
    booked_.reaped_faults = now.reaped_faults;
  }

  unread_io_ += gain.claimed.io;
  if (now.io) {
    const Io owed = std::exchange(unread_io_, {});
    if (booked_.io) {
      const Io rise = now.io->beyond(*booked_.io);
      gain.io = rise.beyond(owed);
      gain.unclaimed.io += owed.beyond(rise);
    }
    booked_.io = now.io;
  }
  if (now.reaped_io) {
    if (booked_.reaped_io) gain.unseen_io = now.reaped_io->beyond(*booked_.reaped_io).beyond(gain.claimed.io);
    booked_.reaped_io = now.reaped_io;
  }

  if (gain.has_reaped && (gain.unclaimed.cpu > CpuTime{} || gain.unclaimed.io != Io{})) {
    gain.unclaimed.processes = gain.claimed.processes;
    gain.unclaimed.sets = gain.claimed.sets;
    gain.unclaimed.may_be_orphans = gain.claimed.may_be_orphans;
  }
  return gain;
}

Estate Account::bequest(Sets sets) const {
  Estate estate{.processes = 1,
                .sets = sets,
                .cpu = booked_.cpu + booked_.reaped_cpu + rounded_off_,
                .io = booked_.io.value_or(Io{}),
                .may_be_orphans = has_estate()};
  estate.io += unread_io_;
  return estate += estate_;
}

}  // namespace gauger::profile::census
