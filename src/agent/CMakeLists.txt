gauger_layer(agent USES api)
