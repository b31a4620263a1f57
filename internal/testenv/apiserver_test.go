//go:build e2e

package testenv

import (
	"strings"
	"testing"
)

func TestAPIServerServesBothHelmsAndEnforcesRights(t *testing.T) {
	cluster := APIServer(t)
	for tool, version := range map[string]string{"helm": "v3.", "helm4": "v4."} {
		cluster.Run(t, "", tool, "list")
		if got := cluster.Run(t, "", tool, "version", "--short"); !strings.HasPrefix(got, version) {
			t.Errorf("%s is %s", tool, got)
		}
	}
	out, err := cluster.Command(t, "kubectl", "--kubeconfig", cluster.UserKubeconfig, "get", "secrets").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "Forbidden") {
		t.Errorf("a user without rights got %s", out)
	}
}
