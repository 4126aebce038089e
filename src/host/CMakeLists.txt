gauger_layer(host USES model)
