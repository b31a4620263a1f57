//go:build e2e

package guard

import (
	"encoding/base64"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hubd/internal/testenv"
)

// install puts the chart in a real cluster with real helm, pointed at loopback.
// It returns a function that starts the guard with the chart's certificate.
func install(t *testing.T, cluster *testenv.Cluster, group string) (start func() *testenv.Process) {
	t.Helper()
	address, dir := testenv.FreeAddress(t), t.TempDir()
	helm := func() {
		cluster.Run(t, "groups: {"+group+": enforce}", "helm", "upgrade", "--install", "hubd-guard",
			filepath.Join(testenv.Root(t), "deploy", "guard"), "--set", "url=https://"+address, "--values", "-")
	}
	helm()
	args := []string{"guard", "--listen", address, "--enforce-groups", group}
	for flag, field := range map[string]string{"tls-cert": "crt", "tls-key": "key"} {
		pem, err := base64.StdEncoding.DecodeString(cluster.Run(t, "", "kubectl", "get", "secret", "hubd-guard", "-o", `jsonpath={.data.tls\.`+field+"}"))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, flag), pem, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		args = append(args, "--"+flag, filepath.Join(dir, flag))
	}
	helm() // an upgrade must keep the certificate that was just read
	return func() *testenv.Process {
		guard := testenv.Background(t, testenv.Binary(t), args...)
		guard.Await(t, func() bool {
			conn, err := net.Dial("tcp", address)
			return err == nil && conn.Close() == nil
		})
		return guard
	}
}

func TestGuardInARealCluster(t *testing.T) {
	const free, labelled, enforced = "free.example.com", "labelled.example.com", "enforced.example.com"
	cluster := testenv.APIServer(t)
	start := install(t, cluster, enforced)
	kubectl := func(allowed bool, says, stdin string, args ...string) {
		t.Helper()
		cmd := cluster.Command(t, "kubectl", args...)
		cmd.Stdin = strings.NewReader(stdin)
		if out, err := cmd.CombinedOutput(); (err == nil) != allowed || !strings.Contains(string(out), says) {
			t.Fatalf("kubectl %v: want allowed %t, saying %q; got %v\n%s", args, allowed, says, err, out)
		}
	}
	apply := func(allowed bool, says, group, properties string) {
		t.Helper()
		kubectl(allowed, says, crd(group, "", properties), "apply", "--server-side", "-f", "-")
	}
	label := func(mode string) {
		t.Helper()
		kubectl(true, "labeled", "", "label", "--overwrite", "crd", "widgets."+labelled, Label+"="+mode)
	}
	for _, group := range []string{free, labelled, enforced} {
		apply(true, "", group, original)
	}

	// While the guard is down, only enforced CRDs are held up, and labels can still change.
	label(enforce)
	apply(false, "failed calling webhook", labelled, extended)
	label(warn)
	apply(true, "", labelled, extended)

	guard := start()
	apply(true, "", free, retyped)
	apply(true, "Warning: widgets.labelled.example.com: breaking: v1: spec.colour was removed", labelled, original)
	label(enforce)
	apply(false, "spec.size changed type from integer to string", labelled, retyped)
	kubectl(true, "this drops the label", crd(labelled, "", original), "replace", "-f", "-")
	apply(true, "", enforced, extended)
	apply(false, "spec.colour was removed", enforced, original)
	kubectl(false, "deletes all of its objects", "", "delete", "crd", "widgets."+enforced)
	label(warn)
	kubectl(true, "deletes all of its objects", "", "delete", "crd", "widgets."+labelled)
	if log := guard.Output(t); strings.Contains(log, free) || !strings.Contains(log, "widgets."+enforced) {
		t.Errorf("the guard checked the wrong CRDs:\n%s", log)
	}
}

func TestChartInstallsUnderTheRestrictedPodStandard(t *testing.T) {
	cluster := testenv.APIServer(t)
	cluster.Run(t, "", "kubectl", "label", "namespace", "default", "pod-security.kubernetes.io/warn=restricted")
	out, err := cluster.Command(t, "helm4", "install", "hubd-guard", filepath.Join(testenv.Root(t), "deploy", "guard"),
		"--set", "image=registry.example.com/hubd:1", "--set", `groups.example\.com=warn`).CombinedOutput()
	if err != nil || strings.Contains(string(out), "PodSecurity") {
		t.Fatalf("%v\n%s", err, out)
	}
	args := cluster.Run(t, "", "kubectl", "get", "deployment", "hubd-guard", "-o", "jsonpath={.spec.template.spec.containers[0].args[*]}")
	cmd := Command()
	if err := cmd.ParseFlags(strings.Fields(args)); err != nil || cmd.Flag("warn-groups").Value.String() != "[example.com]" {
		t.Errorf("the pod's arguments are %s: %v", args, err)
	}
}
