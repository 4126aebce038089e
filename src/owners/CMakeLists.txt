gauger_layer(owners USES host)
