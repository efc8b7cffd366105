{{- $data := dict }}
{{- range $variable, $value := include "stafett.secretValues" . | fromYaml }}
{{- if $value }}
{{- $_ := set $data $variable (b64enc $value) }}
{{- end }}
{{- end }}
{{- with .Values.auth.tokens }}
{{- $_ := set $data "tokens.yaml" (include "stafett.fileText" . | b64enc) }}
{{- end }}
{{- if $data }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "stafett.metadata" (list . "secrets") | nindent 2 }}
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}
