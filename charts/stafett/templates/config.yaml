{{- with .Values.config }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "stafett.metadata" (list $ "config") | nindent 2 }}
data:
  {{- dict "stafett.yaml" (include "stafett.fileText" .) | toYaml | nindent 2 }}
{{- end }}
