apiVersion: v1
kind: Pod
metadata:
  {{- include "stafett.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  {{- include "stafett.podSettings" (list . (pick .Values.enqueue "nodeSelector" "tolerations")) | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: ready
      image: {{ include "stafett.image" (list . "enqueue") | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      {{- include "stafett.containerSecurity" . | nindent 6 }}
      resources: {{ toJson .Values.enqueue.resources }}
      command:
        - node
        - --input-type=module
        - --eval
        - |
          for (const url of process.argv.slice(1)) {
            const { status } = await fetch(url, { signal: AbortSignal.timeout(10000) });
            console.log(url, status);
            if (status !== 200) process.exitCode = 1;
          }
      args:
        - http://{{ include "stafett.name" . }}-enqueue:{{ int .Values.service.port }}/readyz
        {{- if not (and .Values.deliver.keda.enabled (eq (int .Values.deliver.keda.minReplicas) 0)) }}
        - http://{{ include "stafett.name" . }}-deliver:8000/readyz
        {{- end }}
