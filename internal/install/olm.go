package install

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

// The install modes of a bundle.
const (
	allNamespaces   = model.AllNamespaces
	ownNamespace    = "OwnNamespace"
	singleNamespace = "SingleNamespace"
	multiNamespace  = "MultiNamespace"
)

const (
	noInstallMode = "The bundle supports no install mode."
	noCatalog     = "OLM installs from a catalog image. The publisher names none, and this hub cannot serve one to clusters: that needs a running hub with an https --base-url that has no path."
	noChannel     = "The release is in no channel, so no catalog offers it."
)

// A bundle is a target that OLM installs.
type bundle struct {
	target
	pkg        string // the name that OLM knows
	catalog    string
	hubCatalog bool
	channel    string // empty where the catalog's channels are not known
	watched    []string
}

func (t target) bundleOptions() []Option {
	olm := t.Release.OLM
	b := bundle{
		target:     t,
		pkg:        cmp.Or(olm.Package, t.Ref.Name),
		catalog:    cmp.Or(olm.CatalogImage, t.Source.CatalogImage, t.HubCatalogImage),
		hubCatalog: olm.CatalogImage == "" && t.Source.CatalogImage == "",
		watched:    watchedNamespaces(olm, t.namespace),
	}
	if channels := t.channels(); len(channels) > 0 && t.Release.Bundle != "" {
		b.channel = cmp.Or(t.Channel, channels[0])
	}
	return append([]Option{b.withOLMv0(), b.withOLMv1()}, b.withoutOLM()...)
}

// supports reports whether the bundle has an install mode. One whose modes are
// not known is taken to watch all namespaces, as nearly all do.
func supports(olm *model.OLMBundle, mode string) bool {
	return slices.Contains(olm.InstallModes, mode) || mode == allNamespaces && modesUnknown(olm)
}

func modesUnknown(olm *model.OLMBundle) bool {
	return len(olm.InstallModes) == 0 && len(olm.Files) == 0
}

func hasInstallMode(olm *model.OLMBundle) bool {
	return slices.ContainsFunc([]string{allNamespaces, ownNamespace, singleNamespace, multiNamespace}, func(mode string) bool { return supports(olm, mode) })
}

// watchedNamespaces returns what an operator in namespace is set to watch; nil
// means all. In OLM's terms, a single or multiple namespace is never its own.
func watchedNamespaces(olm *model.OLMBundle, namespace string) []string {
	switch {
	case supports(olm, allNamespaces):
		return nil
	case supports(olm, ownNamespace):
		return []string{namespace}
	case supports(olm, singleNamespace):
		return []string{objectName(namespace + "-watched")}
	}
	return []string{objectName(namespace + "-watched-1"), objectName(namespace + "-watched-2")}
}

// namespaces returns each namespace that the install needs.
func (b bundle) namespaces() []string {
	return slices.Compact(slices.Concat([]string{b.namespace}, b.watched))
}

func (b bundle) createNamespaces() []Step {
	var steps []Step
	for _, name := range b.namespaces() {
		steps = append(steps, createNamespace(name))
	}
	return steps
}

// scopeNotes say what the operator will watch, unless that is known to be everything.
func (b bundle) scopeNotes() []string {
	switch {
	case modesUnknown(b.Release.OLM):
		return []string{"The bundle's install modes are not known. The steps assume that it can watch all namespaces."}
	case b.watched != nil:
		return []string{"The operator cannot watch all namespaces. It is set to watch " + strings.Join(b.watched, " and ") + "."}
	}
	return nil
}

// catalogObstacle says why neither OLM can find the release, or returns "".
func (b bundle) catalogObstacle() string {
	switch {
	case b.catalog == "":
		return cmp.Or(b.NoHubCatalog, noCatalog)
	case b.channel == "" && b.Release.Bundle != "":
		return noChannel
	}
	return ""
}

func (b bundle) pullNotes() []string {
	if b.hubCatalog && b.PrivateHub {
		return []string{"This hub is private, so the cluster needs a pull secret for it, with a read token as the password."}
	}
	return nil
}

func (b bundle) catalogMayMove() bool { return !strings.Contains(b.catalog, "@") }

// withoutOLM returns the options that apply the rendered bundle.
func (b bundle) withoutOLM() []Option {
	release := &b.Release.Release
	address := b.onHub(b.Ref.ManifestsPath(release.Version, b.namespace))
	reason := RenderObstacle(release)
	if reason == "" && address == "" {
		reason = noHubURL
	}
	const title = "kubectl, without OLM"
	if reason != "" {
		options := unavailable(reason, Kubectl, Flux, ArgoCD)
		options[0].Title = title
		return options
	}

	m := manifests{
		missingNamespaces: slices.DeleteFunc(b.namespaces(), isBuiltInNamespace),
		notes:             slices.Concat([]string{"The hub renders the bundle to the objects that OLM would create. Nothing upgrades them by itself."}, b.scopeNotes(), apiNotes(release)),
	}
	b.addAddress(&m, address)
	if len(release.Webhooks) > 0 {
		m.notes = append(m.notes, "Its webhooks get their certificates from cert-manager, which the cluster must already run.")
	}
	if needs := dependencyNames(release); needs != "" {
		m.notes = append(m.notes, "Install first what it depends on: "+needs+".")
	}
	option := Option{
		Tool:    Kubectl,
		Title:   title,
		Notes:   m.notes,
		Steps:   m.steps(m.kubectl("apply", "--server-side")),
		Upgrade: b.upgradeRendered(m),
		Uninstall: Guide{
			Note:  deleteResourcesFirst + " The CRDs stay.",
			Steps: []Step{{Title: "Delete all but the CRDs", Command: m.kubectl("delete", "--ignore-not-found", "--selector", packageLabel)}},
		},
	}
	return append([]Option{option}, b.withGitOps(m)...)
}

func (b bundle) upgradeRendered(m manifests) Guide {
	former := packageLabel + "=" + objectName(b.Release.Name) + "," + versionLabel + "!=" + objectName(b.Release.Version)
	return Guide{
		Note: "Deployments that the new version no longer has are deleted. Its other former objects stay in the cluster.",
		Steps: []Step{{Title: "Apply the new manifests", Command: inOrder(
			m.kubectl("apply", "--server-side", "--force-conflicts"),
			continued(command("kubectl", "delete", "deployments", "--namespace", b.namespace), command("--selector", former)),
		)}},
	}
}

func dependencyNames(release *model.Release) string {
	names := make([]string, len(release.Dependencies))
	for i, d := range release.Dependencies {
		names[i] = strings.TrimSpace(d.Name + " " + d.Version)
	}
	return strings.Join(names, ", ")
}
