# A starter list of well-known public sources:
#
#   hubd serve --sources deploy/sources.yaml
#
# Each address is taken from its project's own documentation or repository. None
# has been fetched by hubd's tests, which have no internet and only load this
# file. After the first sync, the hub's Sources page shows any that has moved.
sources:
  # The operators of OperatorHub.io. This is by far the largest source.
  - name: operatorhub
    kind: git
    url: https://github.com/k8s-operatorhub/community-operators.git
    path: operators
    catalogImage: quay.io/operatorhubio/catalog:latest
    interval: 30m

  # Helm repositories. Most hold applications too, which include leaves out.
  - {name: cloudnative-pg, kind: helm, url: "https://cloudnative-pg.github.io/charts", include: [cloudnative-pg]}
  - {name: datadog, kind: helm, url: "https://helm.datadoghq.com", include: [datadog-operator]}
  - {name: external-secrets, kind: helm, url: "https://charts.external-secrets.io", include: [external-secrets]}
  - {name: jetstack, kind: helm, url: "https://charts.jetstack.io", include: [cert-manager]}
  - {name: kuadrant, kind: helm, url: "https://kuadrant.io/helm-charts", include: ["*-operator"]}
  - {name: opentelemetry, kind: helm, url: "https://open-telemetry.github.io/opentelemetry-helm-charts", include: [opentelemetry-operator]}
  - {name: opstree, kind: helm, url: "https://ot-container-kit.github.io/helm-charts", include: ["*-operator"]}
  - {name: percona, kind: helm, url: "https://percona.github.io/percona-helm-charts", include: ["*-operator"]}
  - {name: spark, kind: helm, url: "https://kubeflow.github.io/spark-operator", include: [spark-operator]}
  - {name: victoriametrics, kind: helm, url: "https://victoriametrics.github.io/helm-charts", include: [victoria-metrics-operator]}

  # Charts in OCI registries.
  - {name: grafana, kind: helm, url: "oci://ghcr.io/grafana/helm-charts/grafana-operator"}
  - {name: strimzi, kind: helm, url: "oci://quay.io/strimzi-helm/strimzi-kafka-operator"}

  # Manifests on GitHub releases. Without HUBD_GITHUB_TOKEN, GitHub answers 60 requests an hour.
  - name: cert-manager-releases
    kind: github-releases
    url: https://github.com/cert-manager/cert-manager/releases
    assets: [cert-manager.yaml]
    interval: 1h

  # Manifests in git, with each version tag as a release.
  - name: dragonfly
    kind: git
    url: https://github.com/dragonflydb/dragonfly-operator.git
    path: manifests/dragonfly-operator.yaml
    tags: v*
  - name: metallb
    kind: git
    url: https://github.com/metallb/metallb.git
    path: config/manifests/metallb-native.yaml
    tags: v*
  - name: trivy
    kind: git
    url: https://github.com/aquasecurity/trivy-operator.git
    path: deploy/static/trivy-operator.yaml
    tags: v*
