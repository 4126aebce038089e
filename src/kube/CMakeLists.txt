gauger_layer(kube USES http wire yaml LIBRARIES CURL::libcurl system::cctz)
