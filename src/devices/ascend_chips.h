#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace gauger::devices {

class Driver;
namespace dcmi {
class Chip;
}

struct AscendChip {
  std::string uuid;
  // As the driver spells it: `310P3`, `910B4`, `Ascend910`.
  std::string name;
  int card = 0;
  int place_on_card = 0;
  // The N of /dev/davinciN.
  int physical_id = 0;
  // 0 is healthy. Nothing if the driver does not say.
  std::optional<unsigned> alarm_level;
};

struct Vnpu {
  unsigned id = 0;
  std::string profile;

  bool operator==(const Vnpu&) const = default;
};

// What a device plugin asks of DCMI, from one thread. Any call may hang, or throw an Error with the cause.
class AscendChips {
 public:
  // What to hand to dlopen.
  explicit AscendChips(std::string library);
  ~AscendChips();

  // Starts the driver if need be. A chip is listed once it has said who it is, and stays listed if it drops.
  std::vector<AscendChip> list(Duration uptime);

  // The rest take a chip of the last list.
  // Lets several containers open the chip.
  void share(const AscendChip& chip);
  // Those that no container has.
  std::vector<Vnpu> idle_vnpus(const AscendChip& chip);
  void destroy(const AscendChip& chip, const Vnpu& vnpu);

 private:
  dcmi::Chip& find(const AscendChip& chip) const;

  std::string library_;
  std::unique_ptr<Driver> driver_;
  std::vector<std::shared_ptr<dcmi::Chip>> chips_;
};

}  // namespace gauger::devices
