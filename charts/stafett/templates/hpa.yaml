{{- range $role, $values := pick .Values "enqueue" "deliver" }}
{{- if $values.hpa.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "stafett.metadata" (list $ $role) | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "stafett.name" $ }}-{{ $role }}
  minReplicas: {{ int $values.hpa.minReplicas }}
  maxReplicas: {{ int $values.hpa.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: {{ int $values.hpa.targetCpuPercent }}
{{- end }}
{{- end }}
