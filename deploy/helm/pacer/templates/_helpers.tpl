{{- define "pacer.selector" -}}
app.kubernetes.io/name: pacer
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "pacer.labels" -}}
{{ include "pacer.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "pacer.health" -}}
httpGet: {path: /healthz, port: api, scheme: {{ ternary "HTTPS" "HTTP" .Values.tls.enabled }}}
timeoutSeconds: 3
{{- end }}
