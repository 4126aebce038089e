gauger_layer(api USES compat report LIBRARIES OpenSSL::Crypto gauger_web)
