{{- /* Mistakes that span several values. The schema's own message for them would not say what to do. */ -}}
{{- $v := .Values -}}
{{- $faults := list -}}

{{- if not $v.image.repository -}}
{{- $faults = append $faults "set image.repository to where you pushed the image of deploy/Dockerfile" -}}
{{- else if regexMatch ":[^/]*$" $v.image.repository -}}
{{- $faults = append $faults "image.repository ends in a tag: move that to image.tag" -}}
{{- end -}}

{{- if eq (empty $v.archetypes.existingConfigMap) (empty $v.archetypes.files) -}}
{{- $faults = append $faults "set either archetypes.existingConfigMap or archetypes.files" -}}
{{- end -}}

{{- if $v.cluster.existingSecret -}}
{{- if hasKey $v.settings "backup-dir" -}}
{{- $faults = append $faults "a cluster takes no settings.backup-dir: back up PostgreSQL instead" -}}
{{- end -}}
{{- else -}}
{{- if gt (int $v.replicaCount) 1 -}}
{{- $faults = append $faults "a replicaCount above 1 needs cluster.existingSecret, or each pod would have its own brain for an NPC" -}}
{{- end -}}
{{- if $v.cluster.caSecret -}}
{{- $faults = append $faults "cluster.caSecret needs cluster.existingSecret" -}}
{{- end -}}
{{- range $key, $_ := $v.settings -}}
{{- if hasPrefix "cluster-" $key -}}
{{- $faults = append $faults (printf "settings.%s needs cluster.existingSecret" $key) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{- if not (or $v.insecure (and $v.tls.existingSecret $v.tokens.existingSecret)) -}}
{{- $faults = append $faults "set tls.existingSecret and tokens.existingSecret; or, behind a service mesh, insecure=true" -}}
{{- end -}}

{{- if $v.tls.clientCaSecret -}}
{{- if not $v.tls.existingSecret -}}
{{- $faults = append $faults "tls.clientCaSecret needs tls.existingSecret" -}}
{{- end -}}
{{- if and $v.serviceMonitor.enabled (not $v.serviceMonitor.clientCertSecret) -}}
{{- $faults = append $faults "with tls.clientCaSecret, Prometheus needs serviceMonitor.clientCertSecret" -}}
{{- end -}}
{{- end -}}

{{- /* A StatefulSet adds 11 characters to its name in a label of at most 63. */ -}}
{{- if not (regexMatch "^[a-z]([a-z0-9-]{0,50}[a-z0-9])?$" (include "mhics.name" .)) -}}
{{- $faults = append $faults (printf "%q cannot name the pods: set fullnameOverride to at most 52 of a-z, 0-9 and -, with a letter first" (include "mhics.name" .)) -}}
{{- end -}}

{{- if $faults }}{{ fail (print "\n- " (join "\n- " $faults)) }}{{ end -}}
