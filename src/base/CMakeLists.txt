gauger_layer(base)
