// Package install turns a release into commands that install it. It touches
// neither a cluster nor the network.
package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

// A Tool is what a user installs with.
type Tool string

// The tools.
const (
	Helm    Tool = "helm"
	Kubectl Tool = "kubectl"
	OLMv0   Tool = "olm-v0"
	OLMv1   Tool = "olm-v1"
	Flux    Tool = "flux"
	ArgoCD  Tool = "argocd"
)

// Tools lists every tool.
var Tools = []Tool{Helm, Kubectl, OLMv0, OLMv1, Flux, ArgoCD}

var toolTitles = map[Tool]string{
	Helm: "Helm", Kubectl: "kubectl", OLMv0: "OLM v0", OLMv1: "OLM v1", Flux: "Flux", ArgoCD: "Argo CD",
}

// A Request asks how to install one release.
type Request struct {
	Ref     model.Ref
	Source  model.SourceInfo
	Package *model.Package
	Release *model.ReleaseDetail
	// Channel is the one to follow. By default it is the package's default
	// channel if that holds the release, and else the first that does.
	Channel string
	// Namespace is [DefaultNamespace] unless given.
	Namespace string
	// HubURL is the hub's base URL, as users reach it.
	HubURL string
	// HubCatalogImage is the hub's own OLM catalog of the package, with its
	// files in /configs. It is empty where no cluster could pull it.
	HubCatalogImage string
	// NoHubCatalog says why HubCatalogImage is empty, where the cause is the release and not the hub.
	NoHubCatalog string
	// PrivateHub is true if fetching from the hub needs a read token.
	PrivateHub bool
}

// An Option is how to install a release with one tool.
type Option struct {
	Tool  Tool   `json:"tool"`
	Title string `json:"title"`
	// Unavailable says why the tool cannot install the release. There are no steps then.
	Unavailable string `json:"unavailable,omitempty"`
	// Notes are plain text, to be read before the steps are run.
	Notes     []string `json:"notes,omitempty"`
	Steps     []Step   `json:"steps"`
	Upgrade   Guide    `json:"upgrade,omitzero"` // from an earlier release to this one
	Uninstall Guide    `json:"uninstall,omitzero"`
}

// A Step is a command for a POSIX shell, perhaps of several lines.
type Step struct {
	Title   string `json:"title"`
	Command string `json:"command"`
}

// A Guide is advice, with steps where there are any.
type Guide struct {
	Note  string `json:"note"`
	Steps []Step `json:"steps,omitempty"`
}

// Validate checks what a user chose: the namespace and the channel. Its errors
// are [model.ErrInvalid].
func (r Request) Validate() error {
	if r.Namespace != "" {
		if err := ValidateNamespace(r.Namespace); err != nil {
			return err
		}
	}
	if channels := r.channels(); r.Channel != "" && !slices.Contains(channels, r.Channel) {
		return model.Errorf(model.ErrInvalid, "%s is not in a channel named %q: it is in %s",
			r.Release.Version, r.Channel, cmp.Or(strings.Join(channels, ", "), "none"))
	}
	return nil
}

// channels returns the channels that hold the release, the default one first.
func (r Request) channels() []string {
	if r.Package == nil {
		return r.Release.Channels
	}
	var names []string
	for _, channel := range r.Package.Channels {
		if !slices.ContainsFunc(channel.Entries, func(e model.ChannelEntry) bool { return e.Version == r.Release.Version }) {
			continue
		}
		if channel.Name == r.Package.DefaultChannel {
			names = slices.Insert(names, 0, channel.Name)
		} else {
			names = append(names, channel.Name)
		}
	}
	return names
}

// Options returns an option for each tool that the release's method has. All
// are unavailable if the release is withdrawn or r fails [Request.Validate].
func Options(r Request) []Option {
	t := target{
		Request:   r,
		name:      objectName(r.Ref.Name),
		namespace: cmp.Or(r.Namespace, DefaultNamespace(r.Ref, &r.Release.Release)),
	}
	var options []Option
	switch {
	case r.Release.Helm != nil:
		options = t.chartOptions()
	case r.Release.OLM != nil:
		options = t.bundleOptions()
	case r.Release.Manifest != nil:
		options = t.manifestOptions()
	}

	refusal := ""
	if r.Release.Withdrawn {
		refusal = fmt.Sprintf("Version %s is withdrawn: its source no longer offers it.", r.Release.Version)
	} else if err := r.Validate(); err != nil {
		refusal = err.Error()
	}
	for i, option := range options {
		if reason := cmp.Or(refusal, option.Unavailable); reason != "" {
			options[i] = Option{Tool: option.Tool, Title: option.Title, Unavailable: reason, Steps: []Step{}}
		}
		options[i].Title = cmp.Or(option.Title, toolTitles[option.Tool])
	}
	return options
}

// A target is a request with its defaults filled in.
type target struct {
	Request
	name      string // of the Helm release, and of objects that the steps create
	namespace string
}

// noHubURL is the reason for steps that would fetch from a hub without an address.
const noHubURL = "The files come from this hub, which does not know its own address. Its host can set --base-url."

// onHub returns the address of path on the hub, or "" if that is not known.
func (t target) onHub(path string) string {
	if t.HubURL == "" {
		return ""
	}
	return strings.TrimRight(t.HubURL, "/") + path
}

// needsToken is true of the addresses of a private hub, and of no other host's.
func (t target) needsToken(address string) bool {
	return t.PrivateHub && t.HubURL != "" && strings.HasPrefix(address, t.onHub("/"))
}

// fetchable returns an address as a shell word. helm, kubectl and curl all send
// the login in an address, and a private hub takes a token for the password.
func (t target) fetchable(address string) string {
	if !t.needsToken(address) {
		return quote(address)
	}
	scheme, rest, _ := strings.Cut(address, "://")
	return quote(scheme+"://hubd:") + `"$HUBD_TOKEN"` + quote("@"+rest)
}

const privateHubNote = "This hub is private: set HUBD_TOKEN to a read token first."

func unavailable(reason string, tools ...Tool) []Option {
	options := make([]Option, len(tools))
	for i, tool := range tools {
		options[i] = Option{Tool: tool, Unavailable: reason}
	}
	return options
}
