#include "imports/row_keys.h"

#include <unistd.h>

#include <array>
#include <bit>
#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "model/field.h"

namespace gauger::imports {
namespace {

// FNV-1a over named values. An empty one leaves no trace, so fields can be added in later releases.
class Digest {
 public:
  void add(std::string_view name, std::string_view text) {
    if (text.empty()) return;
    // No UTF-8 text has this byte.
    constexpr std::string_view kEnd = "\xff";
    for (const std::string_view part : {name, kEnd, text, kEnd}) {
      for (const char c : part) value_ = (value_ ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    }
  }

  void add(std::string_view name, std::int64_t number) {
    std::array<char, 20> digits{};
    add(name, {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
  }

  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0xcbf29ce484222325;
};

std::uint64_t digest_of(const Claim& claim) {
  const Run& run = claim.run;
  Digest digest;
  for (const Field field : kOwnerFields) digest.add(to_string(field), value_of(run.owner, field));
  digest.add("job_name", run.job_name);
  digest.add("node", claim.nodes);
  if (run.submitted) digest.add("submit", *run.submitted);
  if (names_a_job(run)) return digest.value();
  digest.add("partition", run.partition);
  digest.add("qos", run.qos);
  digest.add("state", to_lower(run.state));
  digest.add("duration", claim.held.length());
  for (const DeviceCount& device : claim.devices) {
    digest.add("model", device.model);
    digest.add("share", device.count);
  }
  return digest.value();
}

void append_escaped(std::string& key, std::string_view name) {
  for (const char c : name) {
    if (c == '/' || c == '#' || c == '\\') key += '\\';
    key += c;
  }
}

template <class Number>
void append_number(std::string& key, Number number, int base = 10) {
  std::array<char, 20> digits{};
  key.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, base).ptr);
}

}  // namespace

bool names_a_job(const Run& run) {
  return !run.owner.job.empty() || !run.owner.pod.empty() || !run.owner.container_id.empty() || !run.job_name.empty();
}

RowKeys::RowKeys() : prints_(1024), counts_(prints_.size()) {
  if (::getentropy(&scatter_, sizeof scatter_) != 0) throw system_failure("cannot get random bytes");
  scatter_ |= 1;
}

std::string RowKeys::key_of(const Claim& claim, std::string_view id) {
  std::string key;
  key.reserve(64);
  key = "csv/";
  if (id.empty()) {
    // Rows are stored in the order of their keys, so with the job in front the ledger's index of jobs fills in order
    // too. With the start in it, only rows of the same second can collide.
    append_escaped(key, claim.run.owner.job);
    if (!claim.run.owner.job.empty()) key += '/';
    append_number(key, claim.held.from);
    key += '-';
    append_number(key, digest_of(claim), 16);
  } else {
    append_escaped(key, claim.run.owner.cluster);
    if (!claim.run.owner.cluster.empty()) key += '/';
    append_escaped(key, id);
  }
  const std::uint32_t occurrence = count_occurrence(std::hash<std::string>{}(key));
  if (occurrence > 1) {
    key += '#';
    append_number(key, occurrence);
    repeated_ids_ += id.empty() ? 0 : 1;
  }
  return key;
}

std::uint32_t RowKeys::count_occurrence(std::uint64_t print) {
  if (used_ * 4 >= prints_.size() * 3) {
    const auto prints = std::exchange(prints_, std::vector<std::uint64_t>(prints_.size() * 2));
    const auto counts = std::exchange(counts_, std::vector<std::uint32_t>(prints_.size()));
    for (std::size_t old = 0; old < prints.size(); ++old) {
      if (counts[old] == 0) continue;
      const std::size_t slot = slot_of(prints[old]);
      prints_[slot] = prints[old];
      counts_[slot] = counts[old];
    }
  }
  const std::size_t slot = slot_of(print);
  used_ += counts_[slot] == 0 ? 1 : 0;
  prints_[slot] = print;
  return ++counts_[slot];
}

std::size_t RowKeys::slot_of(std::uint64_t print) const {
  std::size_t slot = print * scatter_ >> (64 - std::countr_zero(prints_.size()));
  while (counts_[slot] != 0 && prints_[slot] != print) slot = (slot + 1) & (prints_.size() - 1);
  return slot;
}

}  // namespace gauger::imports
