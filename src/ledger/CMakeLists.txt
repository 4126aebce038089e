gauger_layer(ledger USES settings LIBRARIES SQLite::SQLite3)
