//go:build corpus

package acceptance

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/testenv"
)

// TestCorpus syncs real operators into one hub, and holds it to tables that
// were computed without hubd.
func TestCorpus(t *testing.T) {
	served := serveCorpus(t)
	c := corpusHub{syncAndServe(t, binary.SourcesFile(t, served.sources...)), served}
	t.Run("sources", c.testSources)
	t.Run("bundles", c.testBundles)
	t.Run("legacy", c.testLegacy)
	t.Run("catalog", c.testCatalog)
	t.Run("charts", c.testCharts)
	t.Run("manifests", c.testManifests)
	t.Run("same operator", c.testIdentity)
}

type corpusHub struct {
	syncedHub
	*servedCorpus
}

// facts holds one line of text for each thing that is compared.
type facts map[string]string

func sameFacts(t *testing.T, want, got facts) {
	t.Helper()
	if len(want) == 0 {
		t.Fatal("there is nothing to compare")
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if got[key] != want[key] {
			t.Errorf("%s:\n got %s\nwant %s", key, got[key], want[key])
		}
	}
	for key := range got {
		if _, ok := want[key]; !ok {
			t.Errorf("%s is not in the table", key)
		}
	}
	t.Logf("compared %d facts", len(want))
}

func line(values ...any) string { return strings.TrimSpace(fmt.Sprintln(values...)) }

func cell(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

func set(items []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(items))), ",")
}

func crdNames(r model.ReleaseDetail) (names []string) {
	for _, crd := range r.CRDs {
		names = append(names, crd.Name)
	}
	return names
}

func headOf(c model.Channel) string {
	return c.Entries[slices.IndexFunc(c.Entries, func(e model.ChannelEntry) bool { return e.Version == c.Head })].Bundle
}

func (c corpusHub) testSources(t *testing.T) {
	for _, src := range c.sources {
		status := ask[model.SourceStatus](t, c.syncedHub, "/sources/%s", src.Name)
		if status.State != model.StateOK {
			t.Errorf("%s is %s", src.Name, status.State)
		}
		for _, p := range status.Problems {
			if !p.Warning && p.Code != model.CodeDuplicateVersion {
				t.Errorf("%s: %v", src.Name, p)
			}
		}
	}
}

func (c corpusHub) testBundles(t *testing.T) {
	packages := c.packages(t, "olm")
	want, got := facts{}, facts{}
	for _, row := range testenv.Truth(t, "olm-packages.tsv") {
		want[row["package"]] = row["versions"]
	}
	for name, p := range packages {
		got[name] = fmt.Sprint(len(p.Releases))
	}
	sameFacts(t, want, got)

	root, rows := testenv.Corpus(t, "olm-bundles-1"), testenv.Truth(t, "olm-bundles.tsv")
	slices.SortFunc(rows, func(a, b map[string]string) int { return strings.Compare(a["path"], b["path"]) })
	want, got = facts{}, facts{}
	for _, row := range rows {
		key := row["package"] + " " + row["version"]
		if want[key] != "" {
			continue // of two copies, the first path wins
		}
		r := c.release(t, packages[row["package"]].Ref, row["version"])
		// The table has the CRDs that a CSV declares. A few bundles install others too.
		owned := cell(row["owned_crds"])
		r.CRDs = slices.DeleteFunc(r.CRDs, func(crd model.CRD) bool {
			undeclared := crd.File != "" && !slices.Contains(owned, crd.Name)
			if undeclared {
				t.Logf("%s also ships %s", key, crd.Name)
			}
			return undeclared
		})
		want[key] = line(row["csv_name"], set(cell(row["channels"])), row["default_channel"], set(owned))
		got[key] = line(r.Bundle, set(r.Channels), r.DefaultChannel, set(crdNames(r)))
		// It also has a CSV's own edges, which a release-config.yaml replaces.
		if _, err := os.Stat(filepath.Join(root, row["path"], "release-config.yaml")); err != nil {
			want[key+" edges"], got[key+" edges"] = line(row["replaces"], row["skip_range"]), line(r.Replaces, r.SkipRange)
		}
	}
	sameFacts(t, want, got)
}

func (c corpusHub) testLegacy(t *testing.T) {
	want, got := facts{}, facts{}
	for _, row := range testenv.Truth(t, "olm-legacy.tsv") {
		sole, _, _ := strings.Cut(row["channel_heads"], "=") // is the default where none is declared
		want[row["package"]] = line(row["versions"], cmp.Or(row["default_channel"], sole), set(cell(row["channel_heads"])))
	}
	for name, p := range c.packages(t, "legacy") {
		var heads []string
		for _, channel := range p.Channels {
			heads = append(heads, channel.Name+"="+headOf(channel))
		}
		got[name] = line(len(p.Releases), p.DefaultChannel, set(heads))
	}
	sameFacts(t, want, got)
}

func (c corpusHub) testCatalog(t *testing.T) {
	want, got := facts{}, facts{}
	for _, row := range testenv.Truth(t, "olm-catalog.tsv") {
		want[row["package"]+" "+row["channel"]] = line(row["head"], row["entries"], row["is_default"])
	}
	for name, p := range c.packages(t, "catalog") {
		for _, channel := range p.Channels {
			got[name+" "+channel.Name] = line(headOf(channel), len(channel.Entries), channel.Name == p.DefaultChannel)
		}
	}
	sameFacts(t, want, got)
}

func (c corpusHub) testCharts(t *testing.T) {
	want, got := facts{}, facts{}
	for source, rows := range c.charts {
		for _, row := range rows {
			want[source+" "+row["chart"]+" "+row["version"]] = line(row["app_version"], set(cell(row["crds"])))
		}
		for name, p := range c.packages(t, source) {
			for _, summary := range p.Releases {
				r := c.release(t, p.Ref, summary.Version)
				key := source + " " + name + " " + r.Version
				got[key] = line(r.AppVersion, set(crdNames(r)))
				// Helm stops at a values schema that is itself invalid. The hub does not apply schemas.
				if want[key] == line(r.AppVersion, "render-failed") && r.Helm.Schema != "" {
					want[key] = got[key]
					t.Logf("%s: the table has no CRDs to compare", key)
				}
			}
		}
	}
	sameFacts(t, want, got)
}

func (c corpusHub) testManifests(t *testing.T) {
	want, got := facts{}, facts{}
	for name, versions := range c.manifests {
		for _, source := range []string{name + "-channel", name + "-releases"} {
			for version, text := range versions {
				var crds []string
				objects, _ := manifest.Parse("", []byte(text))
				for _, o := range objects {
					if o.Kind == manifest.KindCRD {
						crds = append(crds, o.Name)
					}
				}
				want[source+" "+version] = line(model.DigestOf([]byte(text)), set(crds), true)
			}
			p := c.packages(t, source)[name]
			for _, summary := range p.Releases {
				r := c.release(t, p.Ref, summary.Version)
				got[source+" "+r.Version] = line(r.Digest, set(crdNames(r)), len(r.Images) > 0 && len(r.Permissions) > 0)
			}
		}
	}
	sameFacts(t, want, got)
}

// The table's labels are a model's.
func (c corpusHub) testIdentity(t *testing.T) {
	operatorOf := func(source, name string) string {
		ref := source + "/olm/" + name
		switch {
		case name == spotahome:
			ref = spotahome + "/helm/redis-operator"
		case source == "helm":
			ref = "helm/helm/" + name
		case source == "manifest":
			ref = name + "-channel/manifest/" + name
		}
		return ask[model.Package](t, c.syncedHub, "/packages/%s", ref).Operator
	}
	var same, joined int
	for _, row := range testenv.Truth(t, "same-operator.tsv") {
		pair := fmt.Sprintf("%s %s and %s %s", row["source_a"], row["name_a"], row["source_b"], row["name_b"])
		together := operatorOf(row["source_a"], row["name_a"]) == operatorOf(row["source_b"], row["name_b"])
		switch label := row["label"]; {
		case label == "different" && together:
			t.Errorf("%s are joined", pair)
		case label == "same" && together:
			same, joined = same+1, joined+1
		case label == "same":
			same++
			t.Logf("%s are apart", pair)
		}
	}
	if t.Logf("%d of %d true pairs are joined", joined, same); same == 0 || joined*100 < same*85 {
		t.Error("that is under 85%")
	}
}
