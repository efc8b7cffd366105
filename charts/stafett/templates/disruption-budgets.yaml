{{- range $role, $values := pick .Values "enqueue" "deliver" }}
{{- if $values.disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "stafett.metadata" (list $ $role) | nindent 2 }}
spec:
  maxUnavailable: {{ toJson $values.disruptionBudget.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "stafett.componentSelector" (list $ $role) | nindent 6 }}
{{- end }}
{{- end }}
