package author_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"

	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/footprint"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

// accepted holds a bundle to the operator-framework's own loader and validators.
func accepted(t *testing.T, dir string) *manifests.Bundle {
	t.Helper()
	loaded, err := manifests.GetBundleFromDir(dir)
	check(t, err)
	for _, result := range append(validation.DefaultBundleValidators, validation.ObjectValidator).Validate(loaded.ObjectsToValidate()...) {
		for _, fault := range result.Errors {
			t.Errorf("%s: %v", dir, fault)
		}
	}
	return loaded
}

// releaseIn returns the one release that the hub reads from dir.
func releaseIn(t *testing.T, dir string) *model.Release {
	t.Helper()
	w, err := workspace.Open(dir)
	check(t, err)
	defer w.Close()
	all, err := w.Tree()
	check(t, err)
	contents, err := w.Contents(t.Context(), w.Finder().List(t.Context(), all))
	check(t, err)
	if len(contents.Releases) != 1 {
		t.Fatalf("%s holds %d releases: %v", dir, len(contents.Releases), contents.Problems)
	}
	return contents.Releases[0]
}

func footprintOf(t *testing.T, text string, withoutKinds ...string) model.Footprint {
	t.Helper()
	objects, problems := manifest.Skim("", []byte(text))
	equal(t, nil, problems)
	f, _ := footprint.Of(slices.DeleteFunc(objects, func(o manifest.Object) bool { return slices.Contains(withoutKinds, o.Kind) }))
	return f
}

// facts spells a footprint without what depends on its method: files, and the names of roles.
func facts(f model.Footprint) (lines []string) {
	add := func(parts ...any) { lines = append(lines, fmt.Sprintln(parts...)) }
	for _, crd := range f.CRDs {
		add("crd", crd.Name, crd.Kind, crd.Scope, crd.Versions)
	}
	for _, p := range f.Permissions {
		if p.External {
			add("binding", p.Subject, p.ClusterWide, p.Role)
		}
		for _, rule := range p.Rules {
			add("rule", p.Subject, p.ClusterWide, p.Namespace, rule)
		}
	}
	for _, image := range f.Images {
		add("image", image)
	}
	for _, w := range f.Webhooks {
		add("webhook", w)
	}
	for _, w := range f.Workloads {
		add("workload", w)
	}
	for _, u := range f.Unknown {
		add("unknown", u.Area)
	}
	slices.Sort(lines)
	return lines
}
