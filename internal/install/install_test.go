package install

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/model"
)

// A change makes a request differ from the usual one in one way.
type change = func(*Request)

func modes(modes ...string) change { return func(r *Request) { r.Release.OLM.InstallModes = modes } }

func TestEachToolIsOfferedOnlyWhereItCanWork(t *testing.T) {
	for _, test := range []struct {
		name    string
		change  change
		refused map[Tool]string
	}{
		{"usual", func(*Request) {}, nil},
		{"no catalog", func(r *Request) { r.Source.CatalogImage = "" }, map[Tool]string{OLMv0: "catalog image", OLMv1: "catalog image"}},
		{"only a bundle image", func(r *Request) { r.Source.CatalogImage, r.Release.OLM.Image = "", "registry.example.com/b:1" }, map[Tool]string{OLMv1: "catalog image"}},
		{"in no channel", func(r *Request) { r.Package.Channels = nil }, map[Tool]string{OLMv0: "no channel", OLMv1: "no channel"}},
		{"own namespace only", modes(ownNamespace), map[Tool]string{OLMv1: "all namespaces"}},
		{"dependencies", func(r *Request) { r.Release.Dependencies = []model.Dependency{{Name: "gears"}} }, map[Tool]string{OLMv1: "gears"}},
		{
			"aggregated API", func(r *Request) { r.Release.OLM.OwnsAPIServices = true },
			map[Tool]string{OLMv1: "aggregated", Kubectl: "aggregated", Flux: "aggregated", ArgoCD: "aggregated"},
		},
		{
			"removed API", func(r *Request) { r.Release.APIs[0].APIVersion = "apiextensions.k8s.io/v1beta1" },
			map[Tool]string{OLMv1: "1.22", Kubectl: "1.22", Flux: "1.22", ArgoCD: "1.22"},
		},
		{
			"its own issuer", func(r *Request) { r.Release.CRDs[0].Group, r.Release.CRDs[0].Kind = "cert-manager.io", "Certificate" },
			map[Tool]string{Kubectl: "certificates", Flux: "certificates", ArgoCD: "certificates"},
		},
		{
			"left out of the hub's catalog", func(r *Request) { r.Source.CatalogImage, r.NoHubCatalog = "", "OLM refuses its version." },
			map[Tool]string{OLMv0: "its version", OLMv1: "its version"},
		},
		{"not read yet", func(r *Request) { r.Release.OLM = &model.OLMBundle{} }, map[Tool]string{Kubectl: "not read", Flux: "not read", ArgoCD: "not read"}},
		{"no hub address", func(r *Request) { r.HubURL = "" }, map[Tool]string{Kubectl: "--base-url", Flux: "--base-url", ArgoCD: "--base-url"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			r, _ := bundleRequest(t)
			test.change(&r)
			for _, tool := range []Tool{OLMv0, OLMv1, Kubectl, Flux, ArgoCD} {
				o := optionFor(t, r, tool)
				want, refused := test.refused[tool]
				if refused != (o.Unavailable != "") || !strings.Contains(o.Unavailable, want) || refused != (len(o.Steps) == 0) {
					t.Errorf("%s has %d steps and the reason %q, want the reason %q", tool, len(o.Steps), o.Unavailable, want)
				}
			}
		})
	}
}

func TestNothingIsOfferedForABadRequest(t *testing.T) {
	for reason, change := range map[string]change{
		"withdrawn":          func(r *Request) { r.Release.Withdrawn = true },
		"is not a namespace": func(r *Request) { r.Namespace = "a; b" },
		"in stable, 3.10":    func(r *Request) { r.Channel = "old" },
	} {
		r := chartRequest("https://charts.example.com")
		change(&r)
		if err := r.Validate(); errors.Is(err, model.ErrInvalid) == r.Release.Withdrawn {
			t.Errorf("%s: Validate returned %v", reason, err)
		}
		for _, tool := range []Tool{Helm, Flux, ArgoCD} {
			if o := optionFor(t, r, tool); !strings.Contains(o.Unavailable, reason) || scriptOf(o.Steps, o.Upgrade.Steps) != "" {
				t.Errorf("%s: got %+v", reason, o)
			}
		}
	}
}

func TestSteps(t *testing.T) {
	bundle := func(change change) Request {
		r, _ := bundleRequest(t)
		change(&r)
		return r
	}
	hubCatalog := func(r *Request) { r.HubCatalogImage = "hub.example.com/catalog@sha256:abc" }
	for _, test := range []struct {
		name        string
		request     Request
		tool        Tool
		with, lacks string // lists, split at "|"
	}{
		{"default channel, pinned", bundle(hubCatalog), OLMv0, "channel: stable|startingCSV: widget.v1.2.0|Manual|catalog:latest|registryPoll", "extractContent|targetNamespaces"},
		{"chosen channel", bundle(func(r *Request) { r.Channel = "3.10" }), OLMv0, `channel: "3.10"`, "stable"},
		{"the release's catalog wins", bundle(func(r *Request) { r.Release.OLM.CatalogImage = "own.example.com/c" }), OLMv0, "own.example.com", "catalog:latest"},
		{"the hub's catalog", bundle(func(r *Request) { hubCatalog(r); r.Source.CatalogImage = "" }), OLMv0, "catalogDir: \"/configs\"", "registryPoll"},
		{"a digest is not polled", bundle(func(r *Request) { hubCatalog(r); r.Source.CatalogImage = "" }), OLMv1, `version: "1.2.0"|- stable`, "pollInterval"},
		{"own namespace", bundle(modes(singleNamespace, ownNamespace)), OLMv0, "targetNamespaces:\n  - widget\n", "watched"},
		{"single namespace", bundle(modes(singleNamespace)), OLMv0, "create namespace widget-watched|- widget-watched", "- widget\n"},
		{"suggested namespace", bundle(func(r *Request) { r.Release.OLM.Namespace = "toys" }), Kubectl, "https://hub.example.com/api/v1/packages/main/olm/widget/releases/1.2.0/manifests/toys.yaml", "namespace widget"},
		{"OCI with Flux", chartRequest("oci://registry.example.com/charts/"), Flux, "oci://registry.example.com/charts/widget|1.2.0_build.1|crds: CreateReplace|resource-policy", "insecure"},
		{"OCI with Argo CD", chartRequest("oci://registry.example.com/charts"), ArgoCD, "repoURL: registry.example.com/charts|prune: false|ServerSideApply=true", "finalizers"},
		{"manifests for their own namespace", manifestRequest(t, "kind: Secret\nmetadata: {namespace: toys}"), Kubectl, "create namespace toys|--namespace toys", "widget"},
		{"manifests with their namespace", manifestRequest(t, "kind: Namespace\nmetadata: {name: toys}"), Kubectl, "--server-side", "create namespace"},
		{"manifests bound to a namespace", manifestRequest(t, "apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nsubjects: [{namespace: toys}]"), Kubectl, "--namespace toys", "widget"},
	} {
		t.Run(test.name, func(t *testing.T) {
			script := scriptOf(optionFor(t, test.request, test.tool).Steps)
			for want := range strings.SplitSeq(test.with, "|") {
				if !strings.Contains(script, want) {
					t.Errorf("lacks %q:\n%s", want, script)
				}
			}
			for unwanted := range strings.SplitSeq(test.lacks, "|") {
				if strings.Contains(script, unwanted) {
					t.Errorf("has %q:\n%s", unwanted, script)
				}
			}
		})
	}
}

func TestNotesWarnOfWhatTheStepsLack(t *testing.T) {
	unrendered := chartRequest("https://charts.example.com")
	unrendered.Release.MarkUnknown("clusterName is required")
	private, _ := bundleRequest(t)
	private.Source.CatalogImage, private.HubCatalogImage, private.PrivateHub = "", "hub.example.com/catalog", true
	for tool, test := range map[Tool]struct {
		request Request
		want    string
	}{Helm: {unrendered, "clusterName is required"}, OLMv0: {private, "pull secret"}, OLMv1: {private, "pull secret"}} {
		if notes := strings.Join(optionFor(t, test.request, tool).Notes, " "); !strings.Contains(notes, test.want) {
			t.Errorf("%s: %s", tool, notes)
		}
	}
}

func TestTheTokenGoesOnlyToAPrivateHub(t *testing.T) {
	for _, test := range []struct {
		address        string
		private, sends bool
	}{
		{"", true, true},
		{"", false, false},
		{"https://hub.example.com.example.org/install.yaml", true, false},
		{"https://example.org/?https://hub.example.com/", true, false},
	} {
		r := manifestRequest(t, "kind: Secret")
		r.PrivateHub, r.Release.Manifest.Files[0].URL = test.private, test.address
		for _, o := range Options(r) {
			if strings.Contains(scriptOf(o.Steps), "HUBD_TOKEN") != test.sends || slices.Contains(o.Notes, privateHubNote) != test.sends {
				t.Errorf("%+v: got %+v", test, o)
			}
		}
	}
}

func TestAnyPackageNameGivesANamespace(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"Widget_Operator.v2", "3scale", "x-", strings.Repeat("a-", 60) + "1", strings.Repeat("a-", 60) + "2"} {
		namespace := DefaultNamespace(model.Ref{Name: name}, &model.Release{OLM: &model.OLMBundle{Namespace: "Not Valid"}})
		if err := ValidateNamespace(namespace); err != nil || len(namespace) > maxName || seen[namespace] {
			t.Errorf("%s gives %s: %v", name, namespace, err)
		}
		seen[namespace] = true
	}
}
