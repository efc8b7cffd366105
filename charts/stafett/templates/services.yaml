apiVersion: v1
kind: Service
metadata:
  {{- include "stafett.metadata" (list . "enqueue") | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "stafett.componentSelector" (list . "enqueue") | nindent 4 }}
  ports:
    - { name: http, port: {{ int .Values.service.port }}, targetPort: http }
---
# Only for finding the deliverers' probes and metrics.
apiVersion: v1
kind: Service
metadata:
  {{- include "stafett.metadata" (list . "deliver") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "stafett.componentSelector" (list . "deliver") | nindent 4 }}
  ports:
    - { name: http, port: 8000, targetPort: http }
