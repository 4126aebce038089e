gauger_layer(compat USES engine http views)
