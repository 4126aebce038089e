gauger_layer(model USES base)
