package install

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

// manifests are files of plain objects: a publisher's, or a rendered bundle.
type manifests struct {
	addresses []string // as shell words
	// namespace is for the objects that name none; empty leaves it to the context.
	namespace         string
	missingNamespaces []string // needed, but not among the objects
	notes             []string
}

// kubectl reads the value of --filename as a line of CSV.
var csvEscaper = strings.NewReplacer(",", "%2C", `"`, "%22")

func (t target) addAddress(m *manifests, address string) {
	m.addresses = append(m.addresses, t.fetchable(csvEscaper.Replace(address)))
	if t.needsToken(address) && !slices.Contains(m.notes, privateHubNote) {
		m.notes = append(m.notes, privateHubNote)
	}
}

func (t target) manifestOptions() []Option {
	release := &t.Release.Release
	var m manifests
	for _, file := range release.Manifest.Files {
		address := file.URL
		if !model.IsWebURL(address) {
			if address = t.onHub(model.FilePath(file.Digest, path.Base(file.Path))); address == "" {
				return unavailable(noHubURL, Kubectl, Flux, ArgoCD)
			}
		}
		t.addAddress(&m, address)
	}
	if len(m.addresses) == 0 {
		return unavailable("The release has no manifests.", Kubectl, Flux, ArgoCD)
	}
	if description := release.Manifest.Description; description != "" {
		m.notes = append(m.notes, description)
	}
	m.notes = append(m.notes, apiNotes(release)...)
	t.placeManifests(&m)

	option := Option{
		Tool:    Kubectl,
		Notes:   m.notes,
		Steps:   m.steps(t.applyManifests(m)),
		Upgrade: m.upgrade(),
		Uninstall: Guide{
			Note:  deleteResourcesFirst + " This deletes the CRDs too, with every resource of their kinds, and any namespace in the manifests.",
			Steps: []Step{{Title: "Delete the objects", Command: m.kubectl("delete", "--ignore-not-found")}},
		},
	}
	return append([]Option{option}, t.withGitOps(m)...)
}

// placeManifests settles the namespaces. Those that manifests name cannot be
// changed from outside: bindings, webhooks and flags refer to them.
func (t target) placeManifests(m *manifests) {
	var named []string
	for _, namespace := range t.Release.Namespaces {
		if ValidateNamespace(namespace.Name) != nil {
			continue
		}
		named = append(named, namespace.Name)
		if !namespace.Shipped && !isBuiltInNamespace(namespace.Name) {
			m.missingNamespaces = append(m.missingNamespaces, namespace.Name)
		}
	}
	switch len(named) {
	case 0:
		m.namespace = t.namespace
		if !isBuiltInNamespace(t.namespace) {
			m.missingNamespaces = []string{t.namespace}
		}
		return
	case 1:
		m.namespace = named[0]
	}
	if t.Namespace != "" && !slices.Contains(named, t.Namespace) {
		m.notes = append(m.notes, fmt.Sprintf("The manifests are written for the namespace %s, so %s is not used.", strings.Join(named, " and "), t.Namespace))
	}
}

func isBuiltInNamespace(name string) bool {
	return slices.Contains([]string{"default", "kube-system", "kube-public", "kube-node-lease"}, name)
}

// applyManifests applies twice where the manifests hold resources of their own
// CRDs, since kubectl looks up all kinds before it creates any.
func (t target) applyManifests(m manifests) string {
	line := m.kubectl("apply", "--server-side")
	if !slices.ContainsFunc(t.Release.APIs, func(a model.API) bool { return isOwnKind(&t.Release.Release, a) }) {
		return line
	}
	return line + " || {\n  kubectl wait --for condition=Established --all customresourcedefinitions &&\n  " + line + "\n}"
}

func (m manifests) steps(apply string) []Step {
	var steps []Step
	for _, name := range m.missingNamespaces {
		steps = append(steps, createNamespace(name))
	}
	return append(steps, Step{Title: "Apply the manifests", Command: apply})
}

func (m manifests) upgrade() Guide {
	return Guide{
		Note:  "Objects that the new version no longer has stay in the cluster.",
		Steps: []Step{{Title: "Apply the new manifests", Command: m.kubectl("apply", "--server-side", "--force-conflicts")}},
	}
}

func (m manifests) kubectl(args ...string) string {
	if m.namespace != "" {
		args = append(args, "--namespace", m.namespace)
	}
	parts := []string{"kubectl " + command(args...)}
	for _, address := range m.addresses {
		parts = append(parts, "--filename "+address)
	}
	return continued(parts...)
}
