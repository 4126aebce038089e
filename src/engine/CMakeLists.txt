gauger_layer(engine USES devices)
