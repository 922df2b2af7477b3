apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "pacer.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "pacer.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "pacer.labels" . | nindent 8 }}
      annotations: {{- merge (dict "checksum/config" (sha256sum .Values.config)) .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ .Values.serviceAccountName | quote }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "pacer.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: pacer
          image: {{ required "set image.repository to where you have pushed pacer's image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --config=/etc/pacer/config/pacer.toml
            - --listen=0.0.0.0
            - --advertise={{ ternary "https" "http" .Values.tls.enabled }}://$(POD_IP):7227
            {{- if .Values.tls.enabled }}
            - --tls-cert=/etc/pacer/tls/tls.crt
            - --tls-key=/etc/pacer/tls/tls.key
            {{- else }}
            - --no-tls
            {{- end }}
            {{- range $name, $given := .Values.options }}
            {{- range kindIs "slice" $given | ternary $given (list $given) }}
            - {{ printf "--%s=%v" $name . | quote }}
            {{- end }}
            {{- end }}
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            {{- range $variable, $key := dict "PACER_STORE" "store" "PACER_TOKEN" "token" "PACER_PLUGIN_TOKEN" "plugin-token" "PACER_WEBHOOK" "webhook" }}
            - name: {{ $variable }}
              valueFrom:
                secretKeyRef: {name: {{ $.Values.secretName | quote }}, key: {{ $key }}, optional: {{ has $key (list "plugin-token" "webhook") }}}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: api, containerPort: 7227}
          # No probe asks the database: a server steers without it.
          startupProbe:
            {{- include "pacer.health" . | nindent 12 }}
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            {{- include "pacer.health" . | nindent 12 }}
            periodSeconds: 3
          livenessProbe:
            {{- include "pacer.health" . | nindent 12 }}
            failureThreshold: 6
          lifecycle:
            # The Service stops sending calls meanwhile.
            preStop: {exec: {command: [sleep, "3"]}}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /var/lib/pacer}
            - {name: scratch, mountPath: /tmp}
            - {name: config, mountPath: /etc/pacer/config, readOnly: true}
            {{- if .Values.tls.enabled }}
            - {name: tls, mountPath: /etc/pacer/tls, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: home, emptyDir: {}}
        - {name: scratch, emptyDir: {}}
        - {name: config, configMap: {name: {{ .Release.Name }}}}
        {{- if .Values.tls.enabled }}
        - {name: tls, secret: {secretName: {{ .Values.tls.secretName | quote }}, defaultMode: 0440}}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
