gauger_layer(owners USES host kube kubelet)
