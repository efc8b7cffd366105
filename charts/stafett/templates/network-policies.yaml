{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- range $role, $peers := dict "enqueue" (concat .apiFrom .metricsFrom) "deliver" .metricsFrom }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "stafett.metadata" (list $ $role) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "stafett.componentSelector" (list $ $role) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: http
      from:
        - podSelector:
            matchLabels:
              {{- include "stafett.selector" $ | nindent 14 }}
        {{- with $peers }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
{{- range $component, $_ := include "stafett.workers" $ | fromYaml }}
---
# A worker serves nothing.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "stafett.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "stafett.componentSelector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress]
{{- end }}
{{- end }}
{{- end }}
