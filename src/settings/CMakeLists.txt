gauger_layer(settings USES profile LIBRARIES fmt::fmt system::cctz system::yaml-cpp)
