//go:build corpus

package registry_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	olm "github.com/operator-framework/operator-registry/alpha/model"
	"github.com/operator-framework/operator-registry/alpha/property"
	opm "github.com/operator-framework/operator-registry/pkg/registry"

	"example.com/hubd/internal/format/fbc"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/testenv"
)

func TestOpmTakesTheWholeCorpus(t *testing.T) {
	published := testenv.Corpus(t, "olm-catalog")
	h := hubtest.New(t,
		model.Source{Name: "bundles", URL: testenv.Corpus(t, "olm-bundles-1")},
		model.Source{Name: "legacy", URL: testenv.Corpus(t, "olm-legacy")},
		model.Source{Name: "catalog", URL: published, Kind: model.KindOLMCatalog})
	catalogs := map[string]olm.Model{}
	for _, source := range h.Catalog.View().Sources() {
		catalogs[source.Name] = pullCatalog(t, on(h, "catalogs/"+source.Name))
	}
	if want := len(testenv.Truth(t, "olm-packages.tsv")); len(catalogs["bundles"]) != want {
		t.Errorf("the catalog has %d packages of %d", len(catalogs["bundles"]), want)
	}

	t.Run("it has the hub's releases and heads", func(t *testing.T) {
		for _, summary := range h.Catalog.View().Packages() {
			p, served := must(h.Catalog.Package(t.Context(), summary.Ref))(t), catalogs[summary.Source][summary.Name]
			if served == nil || served.DefaultChannel.Name != p.DefaultChannel {
				t.Errorf("%s is missing, or has another default channel", p.Ref)
				continue
			}
			for _, c := range p.Channels {
				compareChannel(t, h, p, c, served.Channels[c.Name])
			}
		}
	})

	t.Run("a published catalog keeps its edges", func(t *testing.T) {
		dir := must(filepath.Glob(filepath.Join(published, "catalogs", "*")))(t)[0]
		for name, p := range must(declcfg.ConvertToModel(*must(declcfg.LoadFS(t.Context(), os.DirFS(dir)))(t)))(t) {
			for _, c := range p.Channels {
				if diff := cmp.Diff(edgesAndRanges(c), edgesAndRanges(catalogs["catalog"][name].Channels[c.Name])); diff != "" {
					t.Errorf("%s %s:\n%s", name, c.Name, diff)
				}
			}
		}
	})

	t.Run("opm finds the same properties in each latest bundle", func(t *testing.T) {
		for _, source := range []string{"bundles", "legacy"} {
			for _, p := range catalogs[source] {
				head := must(p.DefaultChannel.Head())(t)
				_, dir := pull(t, head.Image)
				bundle, err := readBundle(dir)
				if err != nil {
					t.Errorf("%s: %v", head.Name, err)
					continue
				}
				_, want, err := opm.ObjectsAndPropertiesFromBundle(bundle)
				if diff := cmp.Diff(resolvedBy(want), resolvedBy(head.Properties)); err != nil || diff != "" || bundle.Name != head.Name {
					t.Errorf("%s, which opm calls %s: %v\n%s", head.Name, bundle.Name, err, diff)
				}
			}
		}
	})
}

// compareChannel lets a release be missing only if its install steps say so.
func compareChannel(t *testing.T, h *hubtest.Hub, p *model.Package, c model.Channel, served *olm.Channel) {
	t.Helper()
	for _, e := range c.Entries {
		if served != nil && served.Bundles[e.Bundle] != nil && served.Bundles[e.Bundle].Version.String() == e.Version {
			if head := must(served.Head())(t); e.Version == c.Head && head.Name != e.Bundle {
				t.Errorf("%s %s has the head %s, not %s", p.Ref, c.Name, head.Name, e.Bundle)
			}
		} else if reason := fbc.WhyLeftOut(p, &must(h.Catalog.Release(t.Context(), p.Ref, e.Version))(t).Release); reason == "" {
			t.Errorf("%s %s is missing from %s", p.Ref, e.Version, c.Name)
		} else {
			t.Logf("%s %s: %s", p.Ref, e.Version, reason)
		}
	}
}

func edgesAndRanges(c *olm.Channel) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Bundles)) {
		b := c.Bundles[name]
		lines = append(lines, fmt.Sprint(name, "<", b.Replaces, slices.Compact(slices.Sorted(slices.Values(b.Skips))), b.SkipRange))
	}
	return lines
}

// resolvedBy returns the properties that OLM's resolver goes by.
func resolvedBy(properties []property.Property) (lines []string) {
	for _, p := range properties {
		var value any
		if p.Type != property.TypeBundleObject && p.Type != property.TypeCSVMetadata {
			err := json.Unmarshal(p.Value, &value)
			lines = append(lines, fmt.Sprintln(p.Type, value, err))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
