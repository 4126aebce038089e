gauger_layer(agent USES api health kube owners)
