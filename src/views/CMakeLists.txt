gauger_layer(views USES health wire)
