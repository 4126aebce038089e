gauger_layer(ledger USES wire LIBRARIES SQLite::SQLite3 PostgreSQL::PostgreSQL)
