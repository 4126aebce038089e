gauger_layer(devices USES model)
