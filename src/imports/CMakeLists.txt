gauger_layer(imports USES settings LIBRARIES fmt::fmt system::csv OpenSSL::Crypto)
