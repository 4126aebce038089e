gauger_layer(api USES engine http report LIBRARIES OpenSSL::Crypto)
