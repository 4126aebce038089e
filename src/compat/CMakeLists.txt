gauger_layer(compat USES engine http kube kubelet owners views LIBRARIES crypt system::csv)
