#include "ledger/deliveries.h"

namespace gauger::ledger {

std::vector<Delivery> deliveries_of(Ledger& ledger, const std::string& topic, Interval ends) {
  std::vector<Delivery> deliveries;
  if (!ledger.database().has_table("deliveries")) return deliveries;
  auto row = ledger.database().prepare(
      "SELECT started, ended, destination, progress, changed, idempotency_key FROM deliveries"
      " WHERE topic = ? AND ended >= ? AND ended < ? ORDER BY ended DESC, changed DESC");
  for (row.bind(topic, ends.from, ends.to); row.next();) {
    deliveries.push_back({topic,
                          {row.integer(), row.integer()},
                          std::string(row.text()),
                          static_cast<Delivery::Progress>(row.integer()),
                          row.integer(),
                          std::string(row.text())});
  }
  return deliveries;
}

void record_delivery(Ledger& ledger, const Delivery& delivery) {
  Transaction transaction(ledger.database(), Database::Access::kWrite);
  ledger.database()
      .prepare(
          "INSERT INTO deliveries (topic, started, ended, destination, progress, changed, idempotency_key)"
          " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (topic, ended, started, destination) DO UPDATE SET"
          " progress = excluded.progress, changed = excluded.changed, idempotency_key = excluded.idempotency_key")
      .bind(delivery.topic, delivery.window.from, delivery.window.to, delivery.destination,
            static_cast<int>(delivery.progress), delivery.changed, delivery.idempotency_key)
      .run();
  transaction.commit();
}

}  // namespace gauger::ledger
