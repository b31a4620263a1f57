//go:build corpus

package olmcatalog_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/olmcatalog"
	"example.com/hubd/internal/source/sourcetest"
	"example.com/hubd/internal/source/tree"
	"example.com/hubd/internal/testenv"
)

func TestCorpusCatalog(t *testing.T) {
	dir := testenv.Corpus(t, "olm-catalog")
	env := sourcetest.Env(t, model.Source{URL: dir, Path: "catalogs/v4.20"})
	contents := sourcetest.ReadAll(t, olmcatalog.List, env)
	got, want := map[string]string{}, map[string]string{}
	for _, row := range testenv.Truth(t, "olm-catalog.tsv") {
		want[row["package"]+"/"+row["channel"]] = row["head"] + " " + row["entries"] + " " + row["is_default"]
	}
	for _, declared := range contents.Declarations {
		g, _ := graphOf(contents, declared)
		for _, c := range g.Channels {
			for _, entry := range c.Entries {
				if entry.Version == c.Head {
					got[declared.Name+"/"+c.Name] = fmt.Sprint(entry.Bundle, " ", len(c.Entries), " ", c.Name == g.DefaultChannel)
				}
			}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" || contents.Partial {
		t.Errorf("partial is %t\n%s", contents.Partial, diff)
	}
	for _, p := range contents.Problems {
		if p.Code != model.CodeAddressRefused { // the images are out of reach
			t.Log(p)
		}
	}

	files, err := tree.FromDir(dir, env.Limits.File)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files.Files {
		if data, err := files.Read(f); err != nil || !olmcatalog.Holds(data[:min(len(data), 512)]) {
			t.Errorf("%s is not recognised: %v", f.Path, err)
		}
	}
}
