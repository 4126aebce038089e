gauger_layer(plugin USES devices owners)
