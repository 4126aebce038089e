gauger_layer(kube USES http wire LIBRARIES CURL::libcurl system::cctz system::yaml-cpp)
