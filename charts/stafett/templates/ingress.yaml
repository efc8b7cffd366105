{{- with .Values.ingress }}
{{- if .enabled }}
{{- $host := required "Set ingress.host to the name under which the API is reached." .host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "stafett.metadata" (list $ "enqueue") | nindent 2 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- with .tlsSecret }}
  tls:
    - hosts: [{{ $host | quote }}]
      secretName: {{ . | quote }}
  {{- end }}
  rules:
    - host: {{ $host | quote }}
      http:
        paths:
          {{- range list "/v1" "/ui" }}
          - path: {{ . }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "stafett.name" $ }}-enqueue
                port:
                  name: http
          {{- end }}
{{- end }}
{{- end }}
