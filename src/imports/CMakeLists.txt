gauger_layer(imports USES http wire LIBRARIES fmt::fmt system::csv OpenSSL::Crypto)
