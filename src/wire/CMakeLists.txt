gauger_layer(wire USES settings LIBRARIES nlohmann_json::nlohmann_json)
