gauger_layer(replay USES gang imports ledger views)
