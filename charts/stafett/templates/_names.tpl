{{/* At most 37 characters, which leaves room for "-work-" and a worker's name. */}}
{{- define "stafett.name" -}}
{{- $name := ternary .Release.Name (printf "%s-stafett" .Release.Name) (contains "stafett" .Release.Name) -}}
{{- if gt (len $name) 37 -}}
{{- printf "%s-%s" ($name | trunc 28 | trimSuffix "-") ($name | sha256sum | trunc 8) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end }}

{{- define "stafett.selector" -}}
app.kubernetes.io/name: stafett
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "stafett.labels" -}}
{{ include "stafett.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* Takes (list $ component), as do the next two. */}}
{{- define "stafett.componentSelector" -}}
{{ include "stafett.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "stafett.metadata" -}}
{{- $ := first . -}}
name: {{ include "stafett.name" $ }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "stafett.labels" $ | nindent 2 }}
  app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "stafett.image" -}}
{{- $ := first . -}}
{{- with $.Values.image.registry }}{{ trimSuffix "/" . }}/{{ end -}}
stafett-{{ last . }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}
{{- end }}
