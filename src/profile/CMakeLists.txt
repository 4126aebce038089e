gauger_layer(profile USES devices host)
