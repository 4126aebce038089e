gauger_layer(report USES ledger views)
