{{- range $component, $values := include "stafett.workers" . | fromYaml }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "stafett.metadata" (list $ $component) | nindent 2 }}
spec:
  {{- if not $values.keda.enabled }}
  replicas: {{ int $values.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "stafett.componentSelector" (list $ $component) | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "stafett.componentSelector" (list $ $component) | nindent 8 }}
        {{- with $values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        checksum/settings: {{ $.Values.auth.workerApiKey | toJson | sha256sum | quote }}
        {{- with $values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "stafett.podSettings" (list $ $values) | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $.Values.drainTimeoutSeconds 20 }}
      containers:
        - name: work
          image: {{ $values.image | default (include "stafett.image" (list $ "work")) | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [--queue, {{ $values.queue | quote }}]
          {{- include "stafett.containerSecurity" $ | nindent 10 }}
          resources: {{ toJson $values.resources }}
          env:
            - name: STAFETT_URL
              value: http://{{ include "stafett.name" $ }}-enqueue:{{ int $.Values.service.port }}
            - name: STAFETT_WORK_DIR
              value: /var/lib/stafett
            - name: STAFETT_DRAIN_TIMEOUT_SECONDS
              value: {{ int $.Values.drainTimeoutSeconds | quote }}
            {{- include "stafett.secretEnv" (list $ (list "STAFETT_WORKER_API_KEY") list) | trim | nindent 12 }}
            {{- with concat $.Values.extraEnv $values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          volumeMounts:
            - { name: work, mountPath: /var/lib/stafett }
            - { name: tmp, mountPath: /tmp }
            {{- with $.Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - { name: work, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        {{- with $.Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
