package footprint

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

func of(t *testing.T, documents ...string) (model.Footprint, []model.Problem) {
	t.Helper()
	text := strings.ReplaceAll(strings.Join(documents, "\n---\n"), "RBAC", "apiVersion: rbac.authorization.k8s.io/v1")
	objects, problems := manifest.Skim("all.yaml", []byte(text))
	if problems != nil {
		t.Fatal(problems)
	}
	return Of(objects)
}

func TestOf(t *testing.T) {
	got, problems := of(t,
		`{kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {group: example.com, version: v1, names: {kind: Widget}, conversion: {strategy: Webhook}}}`,
		`{RBAC, kind: ClusterRole, metadata: {name: reader}, rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]}`,
		`{RBAC, kind: ClusterRole, metadata: {name: unbound}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]}`,
		`{RBAC, kind: RoleBinding, metadata: {namespace: kube-system}, roleRef: {kind: ClusterRole, name: reader}, subjects: [{kind: ServiceAccount, name: sa, namespace: own}]}`,
		`{RBAC, kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: Group, name: all}]}`,
		`{kind: MutatingWebhookConfiguration, webhooks: [{name: m.example.com, rules: [{resources: [pods], operations: [CREATE]}]}]}`,
		`{kind: Pod, metadata: {annotations: {helm.sh/hook: test}}, spec: {containers: [{image: "example.com/test:1"}]}}`,
		`{kind: Deployment, metadata: {name: w}, spec: {template: {spec: {serviceAccountName: sa, containers: [{name: manager, image: "example.com/w:1",
		  args: ["--agent-image=example.com/agent:2", "--listen=localhost:8080"],
		  env: [{name: KAFKA_IMAGES, value: "3.9=example.com/k:3.9\n4.0=example.com/k:4.0"}, {name: IMAGE_PULL_POLICY, value: Always}, {name: IMAGE_REGISTRY, value: example.com/mirror}]}]}}}}`,
	)
	want := model.Footprint{
		CRDs: []model.CRD{{Name: "widgets.example.com", Group: "example.com", Kind: "Widget", Scope: "Namespaced", Versions: []model.CRDVersion{{Name: "v1", Served: true, Storage: true}}}},
		Permissions: []model.Permission{
			{Subject: "sa", Namespace: "kube-system", Role: "reader", Rules: []model.Rule{{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"get"}}}},
			{Subject: "Group:all", ClusterWide: true, Role: "view", External: true},
		},
		Images: []string{"example.com/agent:2", "example.com/k:3.9", "example.com/k:4.0", "example.com/w:1"},
		Webhooks: []model.Webhook{
			{Name: "widgets.example.com", Type: "conversion"},
			{Name: "m.example.com", Type: "mutating", FailurePolicy: "Fail", Rules: []model.Rule{{Resources: []string{"pods"}, Verbs: []string{"CREATE"}}}},
		},
		Workloads: []model.Workload{{Kind: "Deployment", Name: "w", ServiceAccount: "sa", Containers: []model.Container{{Name: "manager", Image: "example.com/w:1"}}}},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(model.Footprint{}, "APIs", "Namespaces")); diff != "" || problems != nil {
		t.Error(problems, diff)
	}
}

func TestWhatCannotBeToldIsUnknown(t *testing.T) {
	const bound = `{RBAC, kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: r}, subjects: [{kind: ServiceAccount, name: sa}]}`
	for name, c := range map[string]struct {
		documents []string
		area      model.Area
	}{
		"may create CRDs": {[]string{bound, `{RBAC, kind: ClusterRole, metadata: {name: r}, rules: [{apiGroups: [apiextensions.k8s.io], resources: ["*"], verbs: [create]}]}`}, model.AreaCRDs},
		"cluster-admin":   {[]string{strings.Replace(bound, "name: r", "name: cluster-admin", 1)}, model.AreaCRDs},
		"aggregated role": {[]string{bound, `{RBAC, kind: ClusterRole, metadata: {name: r}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}}`}, model.AreaPermissions},
		"broken rules":    {[]string{bound, `{RBAC, kind: ClusterRole, metadata: {name: r}, rules: everything}`}, model.AreaPermissions},
	} {
		if got, _ := of(t, c.documents...); len(got.Unknown) != 1 || got.Unknown[0].Area != c.area {
			t.Errorf("%s: unknown is %v, want %s alone", name, got.Unknown, c.area)
		}
	}
	var f model.Footprint
	Declare(&f, model.CRD{Name: "widgets.example.com", Kind: "Widget", SelfRegistered: true})
	if f.WhyUnknown(model.AreaCRDs) == "" || f.CRDs[0].Group != "example.com" {
		t.Errorf("a self-registered CRD gave %+v", f)
	}
}
