gauger_layer(client USES engine http wire)
