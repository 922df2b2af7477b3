image:
  # Where you have pushed what `make image` builds.
  repository: ""
  # The chart's appVersion if it is empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2

# A Secret that you make, so that no secret passes through Helm. Its keys:
#   store          postgresql://...
#   token          for the dashboard and the API
#   plugin-token   optional: may only report a job
#   webhook        optional: where alerts go
secretName: pacer

tls:
  # Turn it off only where something else encrypts, such as a service mesh.
  enabled: true
  # Of type kubernetes.io/tls, for the name by which drivers reach the Service.
  secretName: pacer-tls

# Options of `pacer serve`, such as {dashboard-url: https://pacer.example, import: [s3://logs/spark/]}.
options: {}
# The text of a pacer.toml, for targets.
config: ""

service:
  type: ClusterIP
  clusterIP: ""
  port: 7227
  annotations: {}

# The name of one that may read the buckets that are imported, if any are.
serviceAccountName: ""
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
podAnnotations: {}
nodeSelector: {}
tolerations: []

resources:
  requests: {cpu: 500m, memory: 512Mi}
  limits: {memory: 2Gi}

# Needs the Prometheus operator.
prometheusRule:
  enabled: false
  labels: {}
