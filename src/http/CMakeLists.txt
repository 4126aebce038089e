gauger_layer(http USES base LIBRARIES Boost::headers OpenSSL::SSL CURL::libcurl ZLIB::ZLIB)
