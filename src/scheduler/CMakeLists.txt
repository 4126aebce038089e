gauger_layer(scheduler USES agent gang)
