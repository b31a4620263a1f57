package author_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"example.com/hubd/internal/author/bundler"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
)

const (
	sample    = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: small, namespace: demo}\nspec: {mode: \"on\"}\n"
	rbac      = "\n---\napiVersion: rbac.authorization.k8s.io/v1\n"
	toAccount = "subjects: [{kind: ServiceAccount, name: widget, namespace: widget-system}]\n"
	gadgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  names: {kind: Gadget, plural: gadgets}
  scope: Cluster
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`
)

func names(content files) []string { return slices.Sorted(maps.Keys(content)) }

func modes(csv *v1alpha1.ClusterServiceVersion) (supported []string) {
	for _, mode := range csv.Spec.InstallModes {
		if mode.Supported {
			supported = append(supported, string(mode.Type))
		}
	}
	return supported
}

func TestBundleFromManifests(t *testing.T) {
	inFolder(t, files{"install.yaml": install, "samples/widget.yaml": sample})
	result := bundle(t, "install.yaml", "samples")
	equal(t, "widget-operator.v1.0.0", result.Bundle)
	contains(t, told(result.Problems, true), "spec has no description, icon, maintainers, minKubeVersion, provider")
	equal(t, []string{
		"bundle.Dockerfile", "manifests/widget-operator.clusterserviceversion.yaml", "manifests/widget-viewer.clusterrole.yaml",
		"manifests/widget-webhook.service.yaml", "manifests/widgets.example.com.crd.yaml", "metadata/annotations.yaml",
	}, names(snapshot(t, "bundle")))
	equal(t, facts(footprintOf(t, install)), facts(releaseIn(t, "bundle").Footprint))

	loaded := accepted(t, "bundle")
	spec := loaded.CSV.Spec
	equal(t, []string{"OwnNamespace", "SingleNamespace", "AllNamespaces"}, modes(loaded.CSV))
	equal(t, "A Widget is one widget.", spec.CustomResourceDefinitions.Owned[0].Description)
	equal(t, `"on" "off" "1.10" "=" `, func() (text string) {
		for _, value := range loaded.V1CRDs[0].Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["mode"].Enum {
			text += string(value.Raw) + " "
		}
		return text
	}())
	hook := spec.WebhookDefinitions[0]
	equal(t, "widget-operator 443 9443 /check", fmt.Sprint(hook.DeploymentName, " ", hook.ContainerPort, " ", hook.TargetPort, " ", *hook.WebhookPath))
	pod := spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Template.Spec
	equal(t, 0, len(pod.Volumes)+len(pod.Containers[0].VolumeMounts))
	equal(t, "registry", pod.ImagePullSecrets[0].Name)
	equal(t, "metadata.annotations['olm.targetNamespaces']", pod.Containers[0].Env[0].ValueFrom.FieldRef.FieldPath)
	equal(t, []v1alpha1.RelatedImage{
		{Name: "widget-operator", Image: "registry.example.com/widget-operator:1.0.0"}, {Name: "widget", Image: "registry.example.com/widget:7"},
	}, spec.RelatedImages)
	contains(t, loaded.CSV.Annotations["alm-examples"], `"name": "small"`, `"mode": "on"`)
	lacks(t, fmt.Sprint(snapshot(t, "bundle")), "cert-manager", "namespace: demo", " namespace: widget-system")
}

func TestBundleGivesTheSameBytes(t *testing.T) {
	inFolder(t, files{"install.yaml": install})
	bundle(t, "install.yaml")
	want := snapshot(t, "bundle")
	again := bundle(t, "install.yaml", "--check")
	equal(t, nil, slices.Concat(again.Written, again.Removed))

	for name, saved := range map[string]string{
		"crlf": strings.ReplaceAll(install, "\n", "\r\n"), "bom": "\uFEFF" + install, "blank": "\n---\n\n" + install + "\n---\n",
	} {
		_, err := run(t, saved, "bundle", "-", "--to", name)
		check(t, err)
		equal(t, want, snapshot(t, name))
	}
	edit(t, "install.yaml", "verbs: [get]}", "verbs: [list]}")
	equal(t, "", refused(t, "install.yaml", "--check"))
}

// However the objects are spread over files, the bundle installs the same.
func TestBundleFootprintIgnoresLayout(t *testing.T) {
	want, documents := facts(footprintOf(t, install)), strings.Split(install, "---\n")
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		content := files{}
		for _, i := range random.Perm(len(documents)) {
			content[fmt.Sprintf("deploy/%d/%d.yaml", random.IntN(2), random.IntN(3))] += "---\n" + documents[i]
		}
		inFolder(t, content)
		bundle(t, ".")
		equal(t, want, facts(releaseIn(t, "bundle").Footprint))
		bundle(t, ".", "--check")
	}
}

func TestBundleKeepsWhatPeopleWrote(t *testing.T) {
	inFolder(t, files{"install.yaml": install, "widget.yaml": sample})
	bundle(t, "install.yaml", "widget.yaml")
	written := []string{
		"  # Reviewed by the docs team.\n  description: |\n    ## Widgets\n      Indented.\n",
		"  x-vendor:\n    tier: gold\n",
		"      specDescriptors:\n      - path: mode\n",
		"  - {name: helper, image: 'registry.example.com/helper:1'}\n",
	}
	edit(t, csvFile, "\nspec:\n", "\nspec:\n"+written[0]+written[1])
	edit(t, csvFile, "      kind: Widget\n", "      kind: Widget\n"+written[2])
	edit(t, csvFile, "  relatedImages:\n", "  relatedImages:\n"+written[3])
	edit(t, csvFile, "  annotations:\n", "  annotations:\n    olm.skipRange: '>=0.1.0 <1.0.0'\n    createdAt: '2020-01-01'\n")
	edit(t, "bundle/metadata/annotations.yaml", "annotations:\n", "annotations:\n  com.redhat.openshift.versions: v4.10 # and later\n")
	own := files{"bundle/metadata/dependencies.yaml": "dependencies: []\n", "bundle/manifests/gadget.yaml": gadgetCRD, "bundle/NOTES.md": "Mine."}
	write(t, own)

	edit(t, "install.yaml", "operator:1.0.0", "operator:1.1.0")
	edit(t, "install.yaml", "name: widget-viewer", "name: widget-reader")
	edit(t, "install.yaml", "  versions:\n", "  versions:\n  - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}\n")
	result := bundle(t, "install.yaml")
	equal(t, []string{"bundle/manifests/widget-viewer.clusterrole.yaml"}, result.Removed)
	equal(t, "widget-operator.v1.0.0", result.Replaces)

	csv := read(t, csvFile)
	contains(t, csv, append(written, "<1.1.0", `"name": "small"`, "name: gadgets.example.com")...)
	equal(t, 2, strings.Count(csv, written[2]))
	lacks(t, csv, "operator:1.0.0", "createdAt")
	contains(t, read(t, "bundle/metadata/annotations.yaml"), "v4.10 # and later")
	for name, text := range own {
		equal(t, text, read(t, name))
	}
	accepted(t, "bundle")
	bundle(t, "install.yaml", "--check")
}

func TestBundleLosesNothingUnasked(t *testing.T) {
	inFolder(t, files{"install.yaml": install, "gadget.yaml": gadgetCRD})
	bundle(t, "install.yaml", "gadget.yaml")
	contains(t, refused(t, "install.yaml"), "gadgets.example.com v1 is described", "--force")
	contains(t, refused(t, "install.yaml", "gadget.yaml", "--exclude", "ValidatingWebhookConfiguration"), "the webhook check.example.com")
	equal(t, []string{"bundle/manifests/gadgets.example.com.crd.yaml"}, bundle(t, "install.yaml", "--force").Removed)

	write(t, files{"bundle/manifests/mine.yaml": gadgetCRD})
	equal(t, []string{csvFile}, bundle(t, "install.yaml", "gadget.yaml").Written)
	edit(t, "gadget.yaml", "Cluster", "Namespaced")
	contains(t, refused(t, "install.yaml", "gadget.yaml"), "mine.yaml: hubd did not make this file")
	equal(t, []string{"bundle/manifests/mine.yaml"}, bundle(t, "install.yaml", "gadget.yaml", "--force").Removed)

	contains(t, refused(t, "install.yaml", "gadget.yaml", "--version", "0.9.0"), "above 0.9.0")
	edit(t, csvFile, "\nspec:\n", "\nspec:\n\tbroken\n")
	contains(t, refused(t, "install.yaml", "--force"), csvFile+":", "not valid YAML")
}

func TestBundleHistory(t *testing.T) {
	steps := []struct{ version, flag, want string }{
		{"v1.0", "", "[stable] stable  []"},
		{"1.1.0-rc.1", "", "[candidate] stable widget-operator.v1.0.0 []"},
		{"1.1.0-rc.2", "", "[candidate] stable widget-operator.v1.0.0 [widget-operator.v1.1.0-rc.1]"},
		{"1.1.0", "", "[candidate stable] stable widget-operator.v1.0.0 [widget-operator.v1.1.0-rc.1 widget-operator.v1.1.0-rc.2]"},
		{"1.10.0", "--channels=stable,candidate", "[stable candidate] stable widget-operator.v1.1.0 []"},
		{"1.10.0", "", "[stable candidate] stable widget-operator.v1.1.0 []"},
		{"2.0.0", "--replaces=v1.10", "[stable candidate] stable widget-operator.v1.10.0 []"},
	}
	for _, to := range []string{"bundle", "operators/widget/${version}"} {
		inFolder(t, files{"install.yaml": install})
		for _, step := range steps {
			r := bundle(t, strings.Fields("install.yaml --to "+to+" --version "+step.version+" "+step.flag)...)
			equal(t, step.want, fmt.Sprint(r.Channels, " ", r.DefaultChannel, " ", r.Replaces, " ", r.Skips))
		}
	}
	report := linted(t, true, "operators")
	equal(t, []string{"olm widget-operator 2.0.0 1.10.0 1.1.0 1.1.0-rc.2 1.1.0-rc.1 1.0.0"}, listed(report.Packages))
	lacks(t, told(report.Problems, true), "heads")
}

func TestBundleWarnsOfABackport(t *testing.T) {
	inFolder(t, files{"install.yaml": install})
	warnings := func(args ...string) string {
		return told(bundle(t, append([]string{"install.yaml", "--to", "v/${version}", "--version"}, args...)...).Problems, true)
	}
	lacks(t, warnings("1.0.0")+warnings("1.1.0")+warnings("1.0.1", "--channels", "1.0"), "two heads")
	contains(t, warnings("1.0.2", "--channels", "stable"), "widget-operator.v1.1.0 neither replaces nor skips widget-operator.v1.0.2")
}

func TestBundleWarnsOfAMissingBinding(t *testing.T) {
	inFolder(t, files{"install.yaml": install})
	lacks(t, told(bundle(t, "install.yaml").Problems, true), "bound to nobody")
	contains(t, told(bundle(t, "install.yaml", "--exclude", "*Binding/*").Problems, true), "is bound to nobody, and the CSV grants the operator nothing")
}

func TestBundleWarnsIfAHubWouldNotListIt(t *testing.T) {
	const config = "apiVersion: hubd/v1\nkind: Operator\nname: widget-operator\ninstall:\n  manifest: {path: install.yaml}\n"
	inFolder(t, files{"install.yaml": install, "hubd.yaml": config})
	contains(t, told(bundle(t).Problems, true), "a hub will not list it", "olm: {bundle: bundle}")
	inFolder(t, files{"install.yaml": install, "hubd.yaml": config + "  olm: {bundle: bundle}\n"})
	lacks(t, told(bundle(t).Problems, true), "a hub will not list it")
}

func TestBundleStartsFromTheVersionBefore(t *testing.T) {
	inFolder(t, files{"install.yaml": install})
	bundle(t, "install.yaml", "--to", "v/${version}", "--channels", "3.10")
	edit(t, "v/1.0.0/manifests/widget-operator.clusterserviceversion.yaml", "Widget Operator", "Widgets Deluxe")
	write(t, files{"v/1.0.0/metadata/dependencies.yaml": "dependencies: []\n"})
	before := snapshot(t, "v/1.0.0")
	bundle(t, "install.yaml", "--to", "v/${version}", "--version", "1.1.0")
	equal(t, before, snapshot(t, "v/1.0.0"))
	equal(t, names(before), names(snapshot(t, "v/1.1.0")))
	next := accepted(t, "v/1.1.0")
	equal(t, "Widgets Deluxe 3.10", next.CSV.Spec.DisplayName+" "+next.DefaultChannel)
}

func TestBundleFollowsConfig(t *testing.T) {
	const config = `apiVersion: hubd/v1
kind: Operator
name: widgets
description: Runs widgets.
icon: icon.svg
provider: Example
install: {olm: {bundle: olm}}
bundle:
  from: [deploy]
  exclude: ["*-dev.yaml", ClusterRole/widget-viewer]
  channels: [fast]
`
	inFolder(t, files{
		"repo/hubd.yaml": config, "repo/icon.svg": `<svg xmlns="http://www.w3.org/2000/svg"/>`,
		"repo/deploy/install.yaml": install, "repo/deploy/widget-dev.yaml": "broken: [",
	})
	equal(t, "repo/olm", bundle(t, "--config", "repo/hubd.yaml").Folder)
	b := accepted(t, "repo/olm")
	equal(t, "widgets [fast] Runs widgets. Example image/svg+xml",
		fmt.Sprint(b.Package, " ", b.Channels, " ", b.CSV.Spec.Description, " ", b.CSV.Spec.Provider.Name, " ", b.CSV.Spec.Icon[0].MediaType))
	lacks(t, fmt.Sprint(names(snapshot(t, "repo/olm"))), "viewer")

	t.Chdir("repo")
	bundle(t, "--check")
	edit(t, "hubd.yaml", "exclude:", "exlude:")
	contains(t, refused(t), "hubd.yaml:10", "exclude")
}

func TestBundleTakesAnInputCSV(t *testing.T) {
	inFolder(t, files{"install.yaml": install, "base.yaml": `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: widget-operator.v0.0.0, annotations: {alm-examples: '[]', categories: Database}}
spec:
  displayName: From the base
  icon: [{base64data: "", mediatype: ""}]
  install: {spec: {deployments: null}, strategy: ""}
  customresourcedefinitions: {owned: [{name: widgets.example.com, version: v1, kind: Widget, displayName: Fine widget}]}
  version: 0.0.0
`})
	bundle(t, ".")
	csv := accepted(t, "bundle").CSV
	equal(t, "From the base/Fine widget/Database/1.0.0",
		strings.Join([]string{csv.Spec.DisplayName, csv.Spec.CustomResourceDefinitions.Owned[0].DisplayName, csv.Annotations["categories"], csv.Spec.Version.String()}, "/"))
	bundle(t, ".", "--check")
}

func TestBundleFromChart(t *testing.T) {
	inFolder(t, chart("chart", "widget-operator", "0.3.0"))
	write(t, files{
		"prod.yaml":                   "image: {tag: prod}\n",
		"chart/templates/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: password}\ndata: {p: {{ randAlpha 9 | sha256sum | b64enc }}}\n",
		"chart/templates/hook.yaml":   "apiVersion: batch/v1\nkind: Job\nmetadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}\n",
	})
	result := bundle(t, "chart", "--values", "prod.yaml")
	contains(t, told(result.Problems, true), "Secret/password is left out", "Job/migrate is left out")
	lacks(t, fmt.Sprint(snapshot(t, "bundle")), "password")
	equal(t, facts(footprintOf(t, edited(t, install, "operator:1.0.0", "operator:prod"))), facts(releaseIn(t, "bundle").Footprint))
	spec := accepted(t, "bundle").CSV.Spec
	equal(t, "1.0.0 Runs widgets. 1.28.0", fmt.Sprint(spec.Version, " ", spec.Description, " ", spec.MinKubeVersion))

	write(t, files{"prod.yaml": "image: [", "chart/templates/bad.yaml": `{{ fail "no licence key" }}`})
	contains(t, refused(t, "chart", "--values", "prod.yaml"), "prod.yaml: not a values file")
	contains(t, refused(t, "chart"), "no licence key")
}

func TestBundleAdaptsToOLM(t *testing.T) {
	conversion := "  conversion:\n    strategy: Webhook\n    webhook: {conversionReviewVersions: [v1], clientConfig: {caBundle: Cg==, service: {name: widget-webhook, namespace: widget-system}}}\n"
	webhook := install[strings.LastIndex(install, "---\n"):]
	for name, c := range map[string]struct {
		input         string
		warning, has  string
		modes         []string
		sameFootprint bool
	}{
		"conversion": {input: edited(t, install, "  group: example.com\n", "  group: example.com\n"+conversion), has: "convert.widgets.example.com", modes: []string{"AllNamespaces"}, sameFootprint: true},
		"own namespace": {
			input: edited(t, install, `value: ""`, "valueFrom: {fieldRef: {fieldPath: metadata.namespace}}"),
			modes: []string{"OwnNamespace", "SingleNamespace"}, sameFootprint: true,
		},
		"certificate elsewhere": {input: edited(t, install, "/tmp/k8s-webhook-server/serving-certs", "/certs"), has: "secretName: widget-operator-service-cert", sameFootprint: true},
		"namesake webhooks":     {input: install + edited(t, webhook, "Validating", "Mutating"), has: "generateName: check.example.com-2"},
		"selector":              {input: install + "  namespaceSelector: {matchLabels: {a: b}}\n", warning: "loses the namespaceSelector"},
		"secrets":               {input: edited(t, install, "[coordination.k8s.io], resources: [leases]", `[""], resources: [secrets]`), warning: "may read every Secret", sameFootprint: true},
		"unsupported kind":      {input: install + "---\napiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: ui}\n", warning: "Ingress/ui is left out"},
		"shared binding":        {input: edited(t, install, "subjects:\n", "subjects:\n- {kind: Group, name: admins}\n"), has: "name: admins", sameFootprint: true},
		"cluster's role": {
			input:   install + rbac + "kind: ClusterRoleBinding\nmetadata: {name: auth}\nroleRef: {kind: ClusterRole, name: 'system:auth-delegator'}\n" + toAccount,
			warning: "only where the operator is installed in widget-system", sameFootprint: true,
		},
		"other namespace": {
			input:   install + rbac + "kind: RoleBinding\nmetadata: {name: auth, namespace: kube-system}\nroleRef: {kind: Role, name: reader}\n" + toAccount,
			warning: "cannot grant rights in kube-system",
		},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, files{"install.yaml": c.input})
			contains(t, told(bundle(t, "install.yaml").Problems, true), c.warning)
			contains(t, fmt.Sprint(snapshot(t, "bundle")), c.has)
			if loaded := accepted(t, "bundle"); c.modes != nil {
				equal(t, c.modes, modes(loaded.CSV))
			}
			if c.sameFootprint {
				equal(t, facts(footprintOf(t, c.input)), facts(releaseIn(t, "bundle").Footprint))
			}
		})
	}
}

func TestBundleRefusesBadInput(t *testing.T) {
	for want, c := range map[string]struct{ input, flags string }{
		"--exclude DaemonSet/agent":                  {input: install + "---\napiVersion: apps/v1\nkind: DaemonSet\nmetadata: {name: agent}\n"},
		"holds no Deployment":                        {input: gadgetCRD},
		"install.yaml:2: not valid YAML":             {input: "a: b\n\tc: d\n---\n" + install},
		"nothing in the input tells the version":     {input: edited(t, install, "operator:1.0.0", "operator:latest")},
		`"one" is not a semantic version`:            {input: install, flags: "--version one"},
		`"Big_Name" cannot be a package's name`:      {input: install, flags: "--package Big_Name"},
		`"a/b" cannot be a channel's name`:           {input: install, flags: "--channels a/b"},
		"absent.yaml: there is no such file":         {input: install, flags: "absent.yaml"},
		`"widget-webhook", which the input lacks`:    {input: install, flags: "--exclude Service"},
		"differs from the one in":                    {input: install + rbac + "kind: ClusterRole\nmetadata: {name: widget-viewer}\n"},
		"install.yaml:6: CustomResourceDefinition/w": {input: edited(t, install, "storage: true", "storage: false")},
		"OLM refuses a rule over all API groups":     {input: edited(t, install, "[example.com], apiVersions", `["*"], apiVersions`)},
	} {
		inFolder(t, files{"install.yaml": c.input})
		contains(t, refused(t, strings.Fields("install.yaml "+c.flags)...), want)
	}
}

// refusedOrStable holds for any input and any CSV that is there: either nothing
// is written, or a bundle is that a second run leaves alone.
func refusedOrStable(t *testing.T, input, csv string) {
	dir := t.TempDir()
	if csv != "" {
		write(t, files{dir + "/manifests/widget.clusterserviceversion.yaml": csv})
	}
	generate := func() *bundler.Result {
		options := bundler.Options{Version: "2.0.0", Package: "widget", Stdin: strings.NewReader(input)}
		options.From, options.To = []string{"-"}, dir
		return bundler.Generate(t.Context(), options)
	}
	if before := snapshot(t, dir); told(generate().Problems, false) != "" {
		equal(t, before, snapshot(t, dir))
		return
	}
	objects, _ := manifest.Parse("", []byte(read(t, dir+"/manifests/widget.clusterserviceversion.yaml")))
	equal(t, "2.0.0", yamldoc.Text(objects[0].Node, "spec", "version"))
	made := snapshot(t, dir)
	equal(t, "", told(generate().Problems, false))
	equal(t, made, snapshot(t, dir))
}

func TestBundleSurvivesDamage(t *testing.T) {
	inFolder(t, files{"install.yaml": install, "widget.yaml": sample})
	bundle(t, ".")
	csv, random := read(t, csvFile), rand.New(rand.NewPCG(3, 4))
	for range 60 {
		refusedOrStable(t, damaged(t, random, install), "")
		refusedOrStable(t, install, damaged(t, random, csv))
	}
}

// damaged returns text with one value, at any depth, of another type.
func damaged(t *testing.T, random *rand.Rand, text string) string {
	t.Helper()
	documents, err := yamldoc.Parse([]byte(text))
	check(t, err)
	misfits := []any{nil, "", "text", 7, true, []any{}, []any{nil}, []any{"a"}, map[string]any{}, map[string]any{"a": 1}}
	var edits []func(any)
	var visit func(any)
	visit = func(value any) {
		switch v := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				edits = append(edits, func(with any) { v[key] = with })
				visit(v[key])
			}
		case []any:
			for i := range v {
				edits = append(edits, func(with any) { v[i] = with })
				visit(v[i])
			}
		}
	}
	values := make([]any, len(documents))
	for i, document := range documents {
		values[i] = yamldoc.Value(document)
		visit(values[i])
	}
	edits[random.IntN(len(edits))](misfits[random.IntN(len(misfits))])
	var out strings.Builder
	for _, value := range values {
		data, err := json.Marshal(value)
		check(t, err)
		fmt.Fprintf(&out, "---\n%s\n", data)
	}
	return out.String()
}

func FuzzBundle(f *testing.F) {
	f.Add(install, "")
	f.Add(install, "kind: ClusterServiceVersion\nspec: {description: &a x, keywords: [*a]}\n")
	f.Fuzz(refusedOrStable)
}
