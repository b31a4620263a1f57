//go:build e2e

package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/store/pgtest"
	"example.com/hubd/internal/testenv"
)

func TestCompose(t *testing.T) {
	dir := t.TempDir()
	hubtest.WriteFiles(t, dir, map[string]string{".env": "POSTGRES_PASSWORD='p@ss/word'\nHUBD_PRIVATE=true\n"})
	out := succeeds(t, exec.Command(testenv.Tool(t, "docker-compose"), "--file", inCheckout(t, "docker-compose.yaml"), "--project-directory", dir, "config", "--format=json"))
	var config struct {
		Services map[string]struct {
			Environment map[string]string
			Ports       []struct {
				HostIP string `json:"host_ip"`
			}
		}
	}
	must(t, json.Unmarshal([]byte(out), &config))
	hub, postgres := config.Services["hubd"], config.Services["postgres"]
	if hub.Environment["PGPASSWORD"] != "p@ss/word" || postgres.Environment["POSTGRES_PASSWORD"] != "p@ss/word" || hub.Environment["HUBD_PRIVATE"] != "true" {
		t.Errorf(".env does not reach the services:\n%s", out)
	}
	if len(postgres.Ports) > 0 || len(hub.Ports) != 1 || hub.Ports[0].HostIP != "127.0.0.1" {
		t.Errorf("more than the hub is published, or beyond loopback:\n%s", out)
	}

	dockerfile, err := os.ReadFile(inCheckout(t, "Dockerfile"))
	must(t, err)
	help := strings.ReplaceAll(succeeds(t, hubd(t, "serve", "--help")), "[=true|false]", "")
	for _, variable := range regexp.MustCompile(`HUBD_(\w+)`).FindAllStringSubmatch(out+string(dockerfile), -1) {
		contains(t, help, "--"+strings.ToLower(strings.ReplaceAll(variable[1], "_", "-"))+" ")
	}
}

// Stand-ins for the Prometheus Operator's, which check no field.
const monitoringCRD = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]s.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  names: {plural: %[1]s, kind: %[2]s}
  scope: Namespaced
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

const chartValues = `
image: registry.example.com/hubd:1
secret: hubd
baseURL: https://hub.example.com/team/
sources: |
  sources: []  # "as written", 1.10
flags: {private: true, offline: true, rate-limit: 1000000, trusted-proxy: [192.0.2.0/24, "2001:db8::/32"]}
ingress: {enabled: true, className: public, tlsSecret: hub-tls, annotations: {a: b}}
monitoring: {enabled: true, tokenKey: METRICS_TOKEN, labels: {release: prometheus}}
volumes: [{name: ca, configMap: {name: ca}}]
volumeMounts: [{name: ca, mountPath: /etc/ca}]
`

func TestChart(t *testing.T) {
	cluster, chart, dir := testenv.APIServer(t), inCheckout(t, "deploy/chart"), t.TempDir()
	hubtest.WriteFiles(t, dir, map[string]string{"values.yaml": chartValues})
	values, least := "--values="+filepath.Join(dir, "values.yaml"), "--set=image=hubd,secret=hubd"
	for _, helm := range []string{"helm", "helm4"} {
		cluster.Run(t, "", helm, "lint", "--strict", chart, least)
		cluster.Run(t, "", helm, "lint", "--strict", chart, values)
	}
	for set, why := range map[string]string{
		"image=":                      "set image",
		"secret=":                     "HUBD_DATABASE_URL",
		"ingress.enabled=true":        "needs baseURL",
		"replicaCount=3":              "replicaCount",
		"flags.oidc-client-secret=no": "oidc-client-secret",
	} {
		fails(t, cluster.Command(t, "helm", "template", chart, least, "--set", set), why)
	}

	cluster.Run(t, fmt.Sprintf(monitoringCRD, "servicemonitors", "ServiceMonitor")+fmt.Sprintf(monitoringCRD, "prometheusrules", "PrometheusRule"), "kubectl", "apply", "-f-")
	cluster.Run(t, "", "kubectl", "wait", "--for=condition=Established", "crd", "--all")
	cluster.Run(t, "", "kubectl", "label", "namespace", "default", "pod-security.kubernetes.io/warn=restricted")
	cluster.Run(t, cluster.Run(t, "", "helm", "template", "hubd", chart, values), "kubectl", "create", "-f-", "--dry-run=server", "--validate=strict", "--warnings-as-errors")
	cluster.Run(t, "", "helm4", "install", "hubd", chart, least)
	contains(t, cluster.Run(t, "", "helm4", "upgrade", "hubd", chart, values), "https://hub.example.com/team/")
	contains(t, cluster.Run(t, "", "kubectl", "get", "ingress,prometheusrule,servicemonitor", "-oyaml"), "path: /team\n", "alert: HubdDown", "key: METRICS_TOKEN", "release: prometheus")

	var deployment appsv1.Deployment
	var files corev1.ConfigMap
	must(t, json.Unmarshal([]byte(cluster.Run(t, "", "kubectl", "get", "deployment/hubd", "-ojson")), &deployment))
	must(t, json.Unmarshal([]byte(cluster.Run(t, "", "kubectl", "get", "configmap/hubd", "-ojson")), &files))
	container := deployment.Spec.Template.Spec.Containers[0]
	if *deployment.Spec.Replicas != 2 || container.Resources.Limits.Memory().IsZero() {
		t.Errorf("the deployment has %d replicas, and the limits %v", *deployment.Spec.Replicas, container.Resources.Limits)
	}
	contains(t, files.Data["sources.yaml"], `# "as written", 1.10`)

	// No kubelet runs the pod, so its command is run here, with its paths and port moved.
	hubtest.WriteFiles(t, dir, files.Data)
	moved := strings.NewReplacer("/etc/hubd", dir, "/var/lib/hubd", dir)
	args := slices.DeleteFunc(container.Args[1:], func(arg string) bool { return arg == "--listen=:8080" })
	for i := range args {
		args[i] = moved.Replace(args[i])
	}
	s := binary.Serve(t, binary.Options{DatabaseURL: pgtest.URL(t), Flags: args})
	for _, probe := range []*corev1.Probe{container.StartupProbe, container.LivenessProbe, container.ReadinessProbe} {
		if got := s.Get(probe.HTTPGet.Path).Status; got != http.StatusOK {
			t.Errorf("the probe at %s gets %d", probe.HTTPGet.Path, got)
		}
	}
	if got := s.Get("/team/").Status; got != http.StatusUnauthorized {
		t.Errorf("the hub should be private, and answers %d", got)
	}
}
