gauger_layer(yaml USES base LIBRARIES system::yaml-cpp)
