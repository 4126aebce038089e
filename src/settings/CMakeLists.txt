gauger_layer(settings USES model LIBRARIES fmt::fmt system::cctz system::yaml-cpp)
