gauger_layer(modes USES agent client health owners LIBRARIES gauger_sim)
