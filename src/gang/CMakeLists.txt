gauger_layer(gang USES kube)
