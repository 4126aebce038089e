gauger_layer(compat USES engine http views LIBRARIES crypt system::csv)
