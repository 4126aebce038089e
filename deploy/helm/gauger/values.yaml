# docs/helm.md explains these. An unknown key is refused.

image:
  # Required: where you pushed the image of the Containerfile.
  repository: ""
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# gauger.yaml for the agents, the hub and the report: cluster, timezone, currency, prices, smtp_url and so on.
settings: {}

kubeletRoot: /var/lib/kubelet

# Each vendor that is enabled has a DaemonSet of agents. A node must match one at most.
nvidia:
  enabled: true
  nodeSelector: {nvidia.com/gpu.present: "true"}
  # Empty where NVIDIA's runtime is the nodes' default.
  runtimeClassName: nvidia
  # For MIG slices and for XIDs from the kernel's log.
  privileged: false
ascend:
  enabled: false
  nodeSelector: {ascend: "on"}
  driverRoot: /usr/local/Ascend/driver
  hamiRoot: /usr/local/hami-vnpu-core
  # HAMi's series on port 9395.
  hamiMetrics: true
amd:
  enabled: false
  nodeSelector: {feature.node.kubernetes.io/amd-gpu: "true"}

agent:
  # On each node, for its ledger.
  stateFolder: /var/lib/gauger
  # Tell the cluster of a failed device.
  nodeCondition: false
  nodeTaint: false
  # Further kinds that own pods and are owned in turn, such as {apiGroup: ray.io, resource: rayclusters}.
  controllers: []
  priorityClassName: system-node-critical
  tolerations: [{operator: Exists}]
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}
  env: []
  podAnnotations: {}

# In place of HAMi's ascend-device-plugin, on the nodes of `ascend`.
plugin:
  enabled: false
  # HAMi's ConfigMap, with the key device-config.yaml. It must be in this release's namespace.
  deviceConfigMap: hami-scheduler-device
  # The entries of node-config.yaml, or else a ConfigMap of yours with that key.
  nodes: []
  nodeConfigMap: ""
  # For soft slicing: an image with `cp`, and with libvnpu.so and ld.so.preload in /usr/local/hami-vnpu-core-assets.
  assetsImage: ""
  priorityClassName: system-node-critical
  tolerations: [{operator: Exists}]
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 512Mi}
  env: []
  podAnnotations: {}

hub:
  enabled: true
  # With `enabled: false`, a hub elsewhere for the agents to ship to.
  url: ""
  # Watch gangs under any scheduler, for which its account may list all pods, nodes, volumes and PodGroups.
  gangs: false
  # More than one needs PostgreSQL.
  replicas: 1
  postgresql:
    # Without the password. If it is empty, the books are a SQLite file on `storage`.
    url: ""
    # A Secret with the key `password`.
    passwordSecret: ""
    # A Secret with the key ca.crt, by which the server is verified.
    authoritySecret: ""
  storage:
    size: 10Gi
    className: ""
    existingClaim: ""
  serviceType: ClusterIP
  nodeSelector: {}
  priorityClassName: ""
  tolerations: []
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 2Gi}
  env: []
  podAnnotations: {}

# Starts a gang's pods together, or not at all. A cluster must have only one release with it.
scheduler:
  enabled: false
  # One leads, and the others stand by.
  replicas: 2
  # It only logs what it would do, and its account may only read.
  dryRun: false
  # Room is kept for a gang that has waited so long; or `never`.
  reserveAfter: 10m
  nodeSelector: {}
  priorityClassName: system-cluster-critical
  tolerations: []
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 2Gi}
  env: []
  podAnnotations: {}

# Secrets of your own. The chart makes each one that is not named, and keeps it through upgrades.
secrets:
  # Each with the key `token`.
  readToken: ""
  shipToken: ""
  # With tls.crt, tls.key and ca.crt.
  tls: ""

report:
  enabled: false
  # In the zone of settings.timezone, else UTC.
  schedule: 0 6 * * 1
  args: [--last, week]
  # A Secret whose keys become files in /secrets/report, for smtp_password_file and the like.
  secret: ""
  nodeSelector: {}
  priorityClassName: ""
  tolerations: []
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 2Gi}
  env: []
  podAnnotations: {}

# These need the Prometheus Operator.
monitoring:
  serviceMonitor: false
  alerts: false
  interval: 15s
  # By which your Prometheus selects them.
  labels: {}

# An admission policy, by which the token of an agent or a plugin changes nothing beyond its own node.
confineToOwnNode: true
