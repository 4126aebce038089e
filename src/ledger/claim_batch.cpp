#include "ledger/claim_batch.h"

#include <endian.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "model/field.h"

namespace gauger::ledger {
namespace {

constexpr std::size_t kBlockBytes = 1 << 20;

// Seven bits a byte, the lowest first.
void put_number(std::string& packed, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) packed += static_cast<char>(number | 0x80);
  packed += static_cast<char>(number);
}

std::int64_t take_number(const char*& packed) {
  std::uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(*packed++);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return static_cast<std::int64_t>(number);
  }
}

void put_text(std::string& packed, std::string_view text) {
  put_number(packed, text.size());
  packed += text;
}

std::string_view take_text(const char*& packed) {
  const auto size = static_cast<std::size_t>(take_number(packed));
  packed += size;
  return {packed - size, size};
}

}  // namespace

void ClaimBatch::add(const Claim& claim) {
  if (entries_.size() == kMostClaims) {
    throw Error("an import may have " + count_of(kMostClaims, "run") + " at most; split the file");
  }
  const Field ordered_by = claim.whole_job ? Field::kJob : Field::kRun;
  std::size_t order_end = 0;
  scratch_.clear();
  for (const Field field : kRunFields) {
    put_text(scratch_, value_of(claim.run, field));
    if (field == ordered_by) order_end = scratch_.size();
  }
  for (const bool flag : {claim.whole_job, claim.run.finished, claim.run.submitted.has_value()}) {
    put_number(scratch_, flag ? 1 : 0);
  }
  for (const Seconds time : {claim.run.submitted.value_or(0), claim.held.from, claim.held.to}) {
    put_number(scratch_, time);
  }
  put_text(scratch_, claim.nodes);
  put_number(scratch_, claim.devices.size());
  for (const auto& [model, count] : claim.devices) {
    put_text(scratch_, model);
    put_number(scratch_, count);
  }

  if (blocks_.empty() || blocks_.back().size() + scratch_.size() > blocks_.back().capacity()) {
    blocks_.emplace_back().reserve(std::max(kBlockBytes, scratch_.size()));
  }
  const char* packed = blocks_.back().data() + blocks_.back().size();
  blocks_.back() += scratch_;
  const std::string& order = value_of(claim.run, ordered_by);
  Entry entry{.packed = packed,
              .order_at = static_cast<std::uint32_t>(order_end - order.size()),
              .order_size = static_cast<std::uint32_t>(order.size())};
  order.copy(reinterpret_cast<char*>(entry.head.data()), sizeof entry.head);
  for (std::uint64_t& word : entry.head) word = be64toh(word);
  entries_.push_back(entry);
}

bool ClaimBatch::Entry::is_before(const Entry& other) const {
  if (head[0] != other.head[0]) return head[0] < other.head[0];
  if (head[1] != other.head[1]) return head[1] < other.head[1];
  return std::string_view(packed + order_at, order_size) <
         std::string_view(other.packed + other.order_at, other.order_size);
}

void ClaimBatch::sort() {
  std::ranges::stable_sort(entries_, [](const Entry& one, const Entry& other) { return one.is_before(other); });
}

void ClaimBatch::unpack(std::size_t place, Claim& claim) const {
  // Sorted claims lie anywhere in the blocks, so the next is fetched while this one is stored.
  if (place + 1 < entries_.size()) {
    for (const int offset : {0, 64}) __builtin_prefetch(entries_[place + 1].packed + offset);
  }
  const char* packed = entries_[place].packed;
  for (const Field field : kRunFields) value_of(claim.run, field) = take_text(packed);
  claim.whole_job = take_number(packed) != 0;
  claim.run.finished = take_number(packed) != 0;
  const bool has_submit_time = take_number(packed) != 0;
  claim.run.submitted = take_number(packed);
  if (!has_submit_time) claim.run.submitted.reset();
  claim.held = {take_number(packed), take_number(packed)};
  claim.nodes = take_text(packed);
  claim.devices.resize(take_number(packed));
  for (auto& [model, count] : claim.devices) {
    model = take_text(packed);
    count = take_number(packed);
  }
}

}  // namespace gauger::ledger
