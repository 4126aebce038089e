#pragma once

#include "profile/samples.h"

namespace gauger::profile {

// Half-open, on the clock of `monotonic_now`.
struct Window {
  double from = -std::numeric_limits<double>::infinity();
  double to = std::numeric_limits<double>::infinity();
};

// One node's rows, in bounded memory: when they outgrow it the older ones are merged, which keeps totals, means and
// extremes.
class Recording final : public Sink {
 public:
  explicit Recording(std::size_t budget_bytes = std::size_t{16} << 20) : budget_bytes_(budget_bytes) {}

  void describe(const Description& description) override;
  // It takes merged rows too, so adding the `rows` of another gives a copy. A row that is earlier than the last is
  // taken to be of the same moment. Throws an Error if the row does not fit the description.
  void add(const Row& row) override;
  // Each is kept once, and only the first hundred.
  void note(const std::string& text) override;

  const Description& description() const { return description_; }
  const std::vector<Row>& rows() const { return rows_; }
  const std::vector<std::string>& notes() const { return notes_; }

  // What the rows take, with the allocator's share. It is within the budget, if that holds 32 merged rows.
  std::size_t bytes() const { return bytes_; }

 private:
  void make_room();

  std::size_t budget_bytes_;
  std::size_t bytes_ = 0;
  Description description_;
  std::vector<Row> rows_;
  std::vector<std::string> notes_;
};

// Every node's, with `monotonic` on the first one's clock. A node whose sampler never spoke has a name and no rows.
using Profile = std::vector<Recording>;

}  // namespace gauger::profile
