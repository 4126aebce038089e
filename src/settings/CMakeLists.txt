gauger_layer(settings USES profile yaml LIBRARIES fmt::fmt system::cctz)
