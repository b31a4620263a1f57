package bundler

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

const (
	stableChannel = "stable"
	// candidateChannel keeps a pre-release from those who did not ask for one.
	candidateChannel = "candidate"
	noPredecessor    = "none"
)

// otherVersions returns the folders of the higher and of the lower versions, highest first.
func (g *generator) otherVersions() (higher, lower []string) {
	prefix, suffix, _ := strings.Cut(filepath.Clean(g.options.To), versionPlaceholder)
	dirs, _ := filepath.Glob(escapeGlob(prefix) + "*" + escapeGlob(suffix)) // escaped, it is a valid pattern
	versionOf := func(dir string) string { return strings.TrimSuffix(strings.TrimPrefix(dir, prefix), suffix) }
	slices.SortFunc(dirs, func(a, b string) int { return model.CompareVersions(versionOf(b), versionOf(a)) })
	for _, dir := range dirs {
		switch order := model.CompareVersions(strings.TrimPrefix(versionOf(dir), "v"), g.Version); {
		case !model.ValidVersion(versionOf(dir)) || !exists(dir, annotationsFile):
		case order > 0:
			higher = append(higher, dir)
		case order < 0:
			lower = append(lower, dir)
		}
	}
	return higher, lower
}

// earlierFolders returns the bundles of lower versions, highest first, as far
// down as it takes to find one in each channel that the new one may join.
func (g *generator) earlierFolders() (earlier []*folder, err error) {
	_, lower := g.otherVersions()
	for _, dir := range lower {
		f, err := readFolder(dir)
		if err != nil {
			return nil, err
		}
		if f.csv == nil {
			continue
		}
		earlier = append(earlier, f)
		_, released := splitPreviews(earlier)
		if !slices.ContainsFunc(g.channelsAfter(earlier[0]), func(name string) bool { return lastIn(released, name) == nil }) {
			break
		}
	}
	return earlier, nil
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace

func lastIn(earlier []*folder, channel string) *folder {
	if i := slices.IndexFunc(earlier, func(f *folder) bool { return slices.Contains(f.Channels, channel) }); i >= 0 {
		return earlier[i]
	}
	return nil
}

// channelsAfter returns the channels of the version that follows previous.
func (g *generator) channelsAfter(previous *folder) []string {
	channels := previous.Channels
	switch was, is := model.IsPrerelease(previous.version()), model.IsPrerelease(g.Version); {
	case len(g.options.Channels) > 0:
		return g.options.Channels
	case is && !was:
		return []string{candidateChannel}
	case was && !is, len(channels) == 0:
		if usual := cmp.Or(g.options.DefaultChannel, previous.DefaultChannel, stableChannel); !slices.Contains(channels, usual) {
			return append(slices.Clip(channels), usual)
		}
	}
	return channels
}

// place chooses the channels and the upgrade edges. A version that is made
// again keeps those that it has.
func (g *generator) place(earlier []*folder) error {
	g.Channels = g.channelsAfter(g.base)
	g.DefaultChannel = cmp.Or(g.options.DefaultChannel, g.base.DefaultChannel)
	if g.DefaultChannel == "" && !model.IsPrerelease(g.Version) {
		g.DefaultChannel = g.Channels[max(0, slices.Index(g.Channels, stableChannel))]
	}
	for _, name := range append([]string{cmp.Or(g.DefaultChannel, stableChannel)}, g.Channels...) {
		if !model.ValidName(name) {
			return model.Problemf(model.CodeInvalidField, "", "%q cannot be a channel's name", name).WithFix(model.NameRule)
		}
	}
	switch wanted := g.options.Replaces; {
	case wanted == noPredecessor:
	case model.ValidVersion(wanted):
		version, _ := fullVersion(wanted)
		g.Replaces = bundleName(g.Package, version)
	case wanted != "":
		g.Replaces = wanted
	case !g.isNewVersion():
		g.Replaces = g.base.replaces()
	case g.base.csv == nil:
	case model.CompareVersions(g.base.version(), g.Version) > 0:
		return model.Problemf(model.CodeInvalidVersion, g.base.csvPath(), "the bundle is at %s, which is above %s", g.base.version(), g.Version).
			WithFix("give a higher --version, or say what this one follows with --replaces")
	default:
		g.follow(earlier)
	}
	return nil
}

// follow makes the bundle the one head of each of its channels. It replaces the
// last stable version, and skips the pre-releases since and any other head.
func (g *generator) follow(earlier []*folder) {
	previews, released := splitPreviews(earlier)
	var heads []string
	for _, f := range released {
		if slices.ContainsFunc(g.Channels, func(name string) bool { return lastIn(released, name) == f }) {
			heads = append(heads, f.name())
		}
	}
	switch before := earlier[0].replaces(); {
	case len(heads) > 0:
	case len(released) > 0:
		heads = []string{released[0].name()}
	case before != "" && !namesPrerelease(before): // a folder that is rewritten in place shows no more of it
		heads = []string{before}
	default:
		heads, previews = []string{earlier[0].name()}, nil
	}
	g.Replaces, g.Skips = heads[0], heads[1:]
	for _, f := range slices.Backward(previews) {
		g.Skips = append(g.Skips, f.name())
	}
}

// noteFork tells where a new version, such as a backport, is put below another
// of its channel. Nothing upgrades from it then, and OLM refuses two heads.
func (g *generator) noteFork() error {
	higher, _ := g.otherVersions()
	for _, dir := range slices.Backward(higher) {
		next, err := readFolder(dir)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(g.Channels, func(name string) bool { return slices.Contains(next.Channels, name) })
		if i < 0 {
			continue
		}
		skips := yamldoc.Items(yamldoc.Get(next.csv, "spec", "skips"))
		if next.replaces() != g.Bundle && !slices.ContainsFunc(skips, func(skip *yamldoc.Node) bool { return skip.Value == g.Bundle }) {
			g.report(model.Warningf(model.CodeInvalidGraph, next.csvPath(), "%s neither replaces nor skips %s, so the channel %s has two heads", next.name(), g.Bundle, g.Channels[i]).
				WithFix("add it to spec.skips there, or give it a channel of its own with --channels"))
		}
		break
	}
	return nil
}

// splitPreviews cuts earlier before its highest stable version.
func splitPreviews(earlier []*folder) (previews, released []*folder) {
	n := 0
	for n < len(earlier) && model.IsPrerelease(earlier[n].version()) {
		n++
	}
	return earlier[:n], earlier[n:]
}

func namesPrerelease(bundle string) bool {
	_, version, found := strings.CutLast(bundle, ".v")
	return found && model.IsPrerelease(version)
}

func (f *folder) name() string     { return yamldoc.Text(f.csv, "metadata", "name") }
func (f *folder) replaces() string { return yamldoc.Text(f.csv, "spec", "replaces") }

func (f *folder) version() string {
	version, _ := fullVersion(strings.TrimSpace(yamldoc.Text(f.csv, "spec", "version"))) // a bad one is as good as none
	return version
}
