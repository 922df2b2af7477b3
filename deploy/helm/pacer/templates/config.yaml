apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "pacer.labels" . | nindent 4 }}
data:
  pacer.toml: {{ .Values.config | quote }}
