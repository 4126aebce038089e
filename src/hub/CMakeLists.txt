gauger_layer(hub USES api gang)
