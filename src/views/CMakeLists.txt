gauger_layer(views USES wire)
