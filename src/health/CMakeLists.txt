gauger_layer(health USES engine)
