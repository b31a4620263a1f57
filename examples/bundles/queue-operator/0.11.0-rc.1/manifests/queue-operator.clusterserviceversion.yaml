apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: queue-operator.v0.11.0-rc.1
  annotations:
    description: Runs message brokers, and manages their topics.
    categories: Streaming & Messaging
    capabilities: Seamless Upgrades
    alm-examples: |
      [{"apiVersion": "queue.example.com/v1", "kind": "Broker", "metadata": {"name": "events"}, "spec": {"replicas": 3, "storage": {"size": "20Gi"}}},
       {"apiVersion": "queue.example.com/v1", "kind": "Topic", "metadata": {"name": "orders"}, "spec": {"broker": "events", "partitions": 6}}]
spec:
  version: 0.11.0-rc.1
  replaces: queue-operator.v0.10.0
  displayName: Queue Operator
  description: |
    Queue Operator runs message brokers, and keeps their topics as Kubernetes
    resources, so that an application can ship its topics with its manifests.

    ## Usage

    1. Create a `Broker`, and wait until its nodes are ready.
    2. Create a `Topic` that names the broker.

    A webhook refuses a change that would lower a topic's number of partitions.
  keywords: [messaging, broker, events]
  maturity: stable
  minKubeVersion: 1.28.0
  provider: {name: Example}
  maintainers: [{name: Queue team, email: queue@example.com}]
  links: [{name: Documentation, url: "https://example.com/queue-operator"}]
  icon:
    - mediatype: image/svg+xml
      base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHJlY3Qgd2lkdGg9IjY0IiBoZWlnaHQ9IjY0IiByeD0iMTQiIGZpbGw9IiMxODY0YWIiLz48cGF0aCBkPSJNMTIgMjJoOHYyMGgtOHptMTIgMGg4djIwaC04em0xMiAwaDZsMTIgMTAtMTIgMTBoLTZ6IiBmaWxsPSIjZmZmIi8+PC9zdmc+Cg==
  installModes:
    - {type: OwnNamespace, supported: true}
    - {type: SingleNamespace, supported: true}
    - {type: MultiNamespace, supported: false}
    - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
      - {name: brokers.queue.example.com, version: v1, kind: Broker, displayName: Broker, description: A cluster of message brokers.}
      - {name: topics.queue.example.com, version: v1, kind: Topic, displayName: Topic, description: A stream of messages on a broker.}
  webhookdefinitions:
    - type: ValidatingAdmissionWebhook
      generateName: topics.queue.example.com
      deploymentName: queue-operator
      containerPort: 9443
      webhookPath: /validate-topic
      admissionReviewVersions: [v1]
      sideEffects: None
      failurePolicy: Fail
      rules:
        - {apiGroups: [queue.example.com], apiVersions: [v1], resources: [topics], operations: [UPDATE]}
  install:
    strategy: deployment
    spec:
      clusterPermissions:
        - serviceAccountName: queue-operator
          rules:
            - apiGroups: [queue.example.com]
              resources: [brokers, brokers/status, topics, topics/status]
              verbs: [get, list, watch, update]
            - apiGroups: [apps]
              resources: [statefulsets]
              verbs: [get, list, watch, create, update, delete]
            - apiGroups: [""]
              resources: [services, configmaps]
              verbs: [get, list, watch, create, update, delete]
      deployments:
        - name: queue-operator
          spec:
            replicas: 1
            selector:
              matchLabels: {app.kubernetes.io/name: queue-operator}
            template:
              metadata:
                labels: {app.kubernetes.io/name: queue-operator}
              spec:
                serviceAccountName: queue-operator
                securityContext: {runAsNonRoot: true}
                containers:
                  - name: manager
                    image: registry.example.com/operators/queue-operator:0.11.0-rc.1
                    env:
                      - {name: RELATED_IMAGE_BROKER, value: "registry.example.com/operators/broker:4.2.0"}
