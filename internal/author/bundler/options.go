package bundler

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/model"
)

const (
	versionPlaceholder = "${version}"
	// stdinName is the input that stands for standard input.
	stdinName = "-"
)

// Options say what to make. What they leave empty is taken from the config
// file, then from the earlier bundles, then from the input.
type Options struct {
	channel.Bundle
	// Config is a hubd.yaml. If it is empty, the working folder's is used, if any.
	Config string

	Package, Version, DefaultChannel string
	// Replaces is a version, a bundle's name or "none".
	Replaces string
	// Force allows what people may have written to be replaced or removed.
	Force bool
	// Check only tells what would change.
	Check bool
	Stdin io.Reader
}

// configure fills in the options from the config file.
func (g *generator) configure() error {
	o := &g.options
	if _, err := os.Stat(channel.FileName); err == nil {
		o.Config = cmp.Or(o.Config, channel.FileName)
	}
	if o.Config != "" {
		data, err := workspace.ReadFile(o.Config)
		if err != nil {
			return err
		}
		file, problems := channel.Parse(o.Config, data)
		for _, p := range problems {
			// The hub can do without this section; here, a misspelling would change the bundle.
			p.Warning = file != nil && !strings.HasPrefix(p.Message, "bundle")
			g.report(p)
		}
		if file != nil {
			g.config = *file
		}
	}

	set, install := cmp.Or(g.config.Bundle, &channel.Bundle{}), g.config.Install
	if len(o.From) == 0 {
		o.From = g.besideConfig(set.From...)
	}
	if len(o.From) == 0 {
		o.From = g.besideConfig(localInput(install)...)
	}
	if len(o.Values) == 0 {
		o.Values = g.besideConfig(set.Values...)
	}
	if len(o.Channels) == 0 {
		o.Channels = set.Channels
	}
	o.Exclude = slices.Concat(set.Exclude, o.Exclude)
	published := cmp.Or(install.OLM, &channel.OLM{})
	o.To = cmp.Or(o.To, g.besideConfig(cmp.Or(set.To, published.Bundle, "bundle"))[0])
	o.Package, o.DefaultChannel = cmp.Or(o.Package, published.Package), cmp.Or(o.DefaultChannel, g.config.DefaultChannel)

	switch {
	case g.failed():
		return nil
	case len(o.From) == 0:
		return model.Problemf(model.CodeNothingFound, "", "no input is named").WithFix("give manifests or a chart, as in: hubd bundle dist/install.yaml")
	case strings.Contains(strings.ReplaceAll(o.To, versionPlaceholder, ""), "${") || strings.Count(o.To, versionPlaceholder) > 1:
		return model.Problemf(model.CodeInvalidField, "", "the folder %s may hold %s once, and no other placeholder", o.To, versionPlaceholder)
	}
	return nil
}

// noteUnpublished tells once, of a new folder, that hubd.yaml keeps a hub from finding it.
func (g *generator) noteUnpublished() {
	if g.options.Config != channel.FileName || g.existing.csv != nil {
		return
	}
	installs := []channel.Install{g.config.Install}
	for _, release := range g.config.Releases {
		if version, _ := fullVersion(release.Version); version == g.Version { // a bad one is not it
			installs = append(installs, release.Install)
		}
	}
	if !slices.ContainsFunc(installs, func(install channel.Install) bool { return install.OLM != nil }) {
		g.report(model.Warningf(model.CodeInvalidField, g.options.Config, "no install names this bundle, so a hub will not list it").
			WithFix("add olm: {bundle: %s} to the release's install", g.Folder))
	}
}

// localInput returns the manifest, or else the chart, that install publishes from the repository.
func localInput(install channel.Install) []string {
	var ref string
	if m := install.Manifest; m != nil && !strings.Contains(m.URL, "://") {
		ref = cmp.Or(m.Path, m.URL)
	} else if install.Helm != nil {
		ref = install.Helm.Path
	}
	if ref == "" {
		return nil
	}
	return []string{ref}
}

func (g *generator) besideConfig(names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		if paths[i] = name; !filepath.IsAbs(name) {
			paths[i] = filepath.Join(filepath.Dir(g.options.Config), name)
		}
	}
	return paths
}
