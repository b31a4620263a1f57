package guard

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// crd is a CRD of widgets whose spec has the given properties.
func crd(group, label, properties string) string {
	labels := "{}"
	if label != "" {
		labels = fmt.Sprintf("{%q: %q}", Label, label)
	}
	return fmt.Sprintf(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"name": "widgets.%s", "labels": %s},
		"spec": {"group": %[1]q, "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
			"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema":
				{"type": "object", "properties": {"spec": {"type": "object", "properties": {%[3]s}}}}}}]}}`, group, labels, properties)
}

const (
	original  = `"size": {"type": "integer"}`
	extended  = original + `, "colour": {"type": "string"}`
	defaulted = `"size": {"type": "integer", "default": 1}`
	retyped   = `"size": {"type": "string"}`
)

func post(body string) *httptest.ResponseRecorder {
	guard := &Guard{Warn: []string{"warned.example.com"}, Enforce: []string{"enforced.example.com"}}
	reply := httptest.NewRecorder()
	guard.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/validate", strings.NewReader(body)))
	return reply
}

func TestDecisions(t *testing.T) {
	const free, warned, enforced = "free.example.com", "warned.example.com", "enforced.example.com"
	for name, tc := range map[string]struct {
		operation, old, next string
		allowed              bool
		says                 string
	}{
		"not opted in":              {"UPDATE", crd(free, "", original), crd(free, "", retyped), true, ""},
		"the author cannot opt in":  {"UPDATE", crd(free, "", original), crd(free, enforce, retyped), true, ""},
		"the author cannot opt out": {"UPDATE", crd(free, enforce, original), crd(free, warn, retyped), false, "kubectl label"},
		"warned by label":           {"UPDATE", crd(free, warn, original), crd(free, warn, retyped), true, "spec.size changed type"},
		"warned by group":           {"UPDATE", crd(warned, "", original), crd(warned, "", retyped), true, "breaking"},
		"the stricter group wins":   {"UPDATE", crd(enforced, warn, original), crd(enforced, warn, retyped), false, "set the group"},
		"the stricter label wins":   {"UPDATE", crd(warned, enforce, original), crd(warned, enforce, retyped), false, "spec.size"},
		"safe":                      {"UPDATE", crd(enforced, "", original), crd(enforced, "", extended), true, ""},
		"for review":                {"UPDATE", crd(enforced, "", original), crd(enforced, "", defaulted), true, "review: v1: spec.size: default"},
		"unreadable":                {"UPDATE", crd(enforced, "", original), crd(enforced, "", `"size": 3`), false, "unknown"},
		"label dropped":             {"UPDATE", crd(free, enforce, original), crd(free, "", extended), true, "drops the label"},
		"created":                   {"CREATE", "null", crd(enforced, "", original), true, ""},
		"deleted":                   {"DELETE", crd(enforced, "", original), "null", false, "deletes all"},
	} {
		t.Run(name, func(t *testing.T) {
			reply := post(fmt.Sprintf(`{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
				"request": {"uid": "7", "operation": %q, "oldObject": %s, "object": %s}}`, tc.operation, tc.old, tc.next))
			var out review
			if err := json.Unmarshal(reply.Body.Bytes(), &out); err != nil || out.Kind != "AdmissionReview" || out.Response.UID != "7" {
				t.Fatalf("%v: %s", err, reply.Body)
			}
			said := strings.Join(out.Response.Warnings, "\n")
			if out.Response.Status != nil {
				said += out.Response.Status.Message
			}
			if out.Response.Allowed != tc.allowed || !strings.Contains(said, tc.says) || (said == "") != (tc.says == "") {
				t.Errorf("want allowed %t, saying %q; got %s", tc.allowed, tc.says, reply.Body)
			}
		})
	}
}

func TestBadRequests(t *testing.T) {
	for _, body := range []string{"", "{}", "[", strings.Repeat(" ", maxRequest) + `{"request": {}}`} {
		if reply := post(body); reply.Code != http.StatusBadRequest {
			t.Errorf("%.20q: status %d", body, reply.Code)
		}
	}
}

func TestBadFlags(t *testing.T) {
	for args, want := range map[string]string{
		"--warn-groups=*.example.com":       "not a CRD's API group",
		"--enforce-groups=example.com":      "give --tls-cert",
		"--tls-cert=absent --tls-key=other": "absent",
	} {
		cmd := Command()
		cmd.SilenceErrors, cmd.SilenceUsage = true, true
		cmd.SetArgs(strings.Fields(args))
		if err := cmd.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
