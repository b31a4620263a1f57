package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/netip"
	"net/url"
	"strings"

	"example.com/hubd/internal/model"
)

const ociScheme = "oci://"

// A chart is a target that Helm installs.
type chart struct {
	target
	*model.HelmChart
	version string
	archive string // its address on the hub, if it has no repository
	values  object // suggested by the publisher
}

func (t target) chartOptions() []Option {
	c := chart{target: t, HelmChart: t.Release.Helm, version: cmp.Or(t.Release.Helm.Version, t.Release.Version)}
	if c.Repository == "" {
		c.archive = t.onHub(model.FilePath(c.Archive, c.Chart+"-"+c.version+".tgz"))
	}
	if reason := c.obstacle(); reason != "" {
		return unavailable(reason, Helm, Flux, ArgoCD)
	}
	notes := apiNotes(&t.Release.Release)
	if t.needsToken(c.archive) {
		notes = append(notes, privateHubNote)
	}
	if reason := t.Release.WhyUnknown(model.AreaWorkloads); reason != "" {
		notes = append(notes, "The steps may fail without values of your own: "+reason)
	}
	if len(c.SuggestedValues) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(c.SuggestedValues))
		decoder.UseNumber()
		if decoder.Decode(&c.values) != nil {
			notes = append(notes, "The values that the publisher suggests cannot be read, and are left out.")
		}
	}
	if c.ValuesNote != "" {
		notes = append(notes, "The publisher says of the values: "+c.ValuesNote)
	}
	options := []Option{c.withHelm(), c.withFlux(), c.withArgoCD()}
	for i := range options {
		options[i].Notes = append(options[i].Notes, notes...)
	}
	return options
}

func (c chart) obstacle() string {
	switch {
	case !model.ValidName(c.Chart):
		return "The chart's name is not one that Helm can be given."
	case c.Repository == "" && c.Archive == "":
		return "The chart is in no repository, and the hub has no copy of it."
	case c.Repository == "" && c.archive == "":
		return noHubURL
	case c.Repository != "" && !c.inRegistry() && !model.IsWebURL(c.Repository):
		return "The chart's repository has no http, https or oci address."
	}
	return ""
}

func (c chart) inRegistry() bool { return strings.HasPrefix(c.Repository, ociScheme) }

func (c chart) registryURL() string { return strings.TrimRight(c.Repository, "/") + "/" + c.Chart }

// plainHTTP follows the custom of OCI clients, which Helm does not share, that
// a registry on loopback has no TLS.
func (c chart) plainHTTP() bool {
	u, err := url.Parse(c.Repository)
	if err != nil {
		return false
	}
	address, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && address.IsLoopback()
}

// helm returns a command of helm on the chart, with the flags on lines of their own.
func (c chart) helm(action []string, flags string) string {
	head := "helm " + command(action...) + " "
	version := command("--version", c.version)
	switch {
	case c.archive != "":
		return continued(head+c.fetchable(c.archive), flags)
	case c.inRegistry() && c.plainHTTP():
		return continued(head+quote(c.registryURL()), version+" --plain-http", flags)
	case c.inRegistry():
		return continued(head+quote(c.registryURL()), version, flags)
	}
	// Given --repo, Helm would still prefer a folder that has the chart's name.
	alias := objectName("hubd-" + c.Ref.Source)
	return inOrder(
		command("helm", "repo", "add", "--force-update", alias, c.Repository),
		continued(head+quote(alias+"/"+c.Chart), version+" "+flags),
	)
}

// upgradeCRDs applies the crds/ folders of the chart and its subcharts. It
// cannot use "helm show crds", which runs files together so that all but the
// last are lost without a word.
func (c chart) upgradeCRDs() Step {
	return Step{Title: "Upgrade the CRDs", Command: inOrder(
		`chart="$(mktemp -d)"`,
		c.helm([]string{"pull"}, `--untar --untardir "$chart"`),
		`find "$chart" -type d -name crds -exec test -f '{}/../Chart.yaml' ';' -print0 |`+
			"\n  xargs -0 -n 1 kubectl apply --server-side --force-conflicts --recursive --filename",
	)}
}

func (c chart) withHelm() Option {
	install := c.helm([]string{"upgrade", "--install", c.name}, command("--namespace", c.namespace, "--create-namespace"))
	if len(c.values) > 0 {
		install = withInput(install+" --values -", c.values)
	}
	upgrade := Guide{Note: "Helm carries over the values that you set before."}
	var notes []string
	if c.HasCRDsDir {
		notes = []string{"Helm installs this chart's CRDs, but never upgrades them. Over an earlier version, use the upgrade steps."}
		upgrade.Note = "Helm never upgrades the CRDs in a chart's crds/ folder, so apply them first. " + upgrade.Note
		upgrade.Steps = []Step{c.upgradeCRDs()}
	}
	upgrade.Steps = append(upgrade.Steps, Step{
		Title:   "Upgrade the release",
		Command: c.helm([]string{"upgrade", c.name}, command("--namespace", c.namespace, "--reset-then-reuse-values")),
	})

	return Option{
		Tool:    Helm,
		Notes:   notes,
		Steps:   []Step{{Title: "Install the chart", Command: install}},
		Upgrade: upgrade,
		Uninstall: Guide{
			Note: deleteResourcesFirst + " CRDs from the chart's crds/ folder stay. CRDs among its templates are deleted, " +
				"with every resource of their kinds, unless the chart marks them to be kept.",
			Steps: []Step{{Title: "Uninstall the release", Command: command("helm", "uninstall", c.name, "--namespace", c.namespace)}},
		},
	}
}

const deleteResourcesFirst = "Delete the operator's custom resources first, while it can still clean up after them."
