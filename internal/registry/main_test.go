package registry_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	olm "github.com/operator-framework/operator-registry/alpha/model"
	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/operator-framework/operator-registry/pkg/image"
	opm "github.com/operator-framework/operator-registry/pkg/registry"
	"github.com/sirupsen/logrus"

	"example.com/hubd/internal/hubtest"
)

func TestMain(m *testing.M) {
	logrus.SetOutput(io.Discard) // opm's library tells of each optional file
	os.Exit(hubtest.Main(m))
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func on(h *hubtest.Hub, reference string) string {
	return strings.TrimPrefix(h.URL, "http://") + "/" + reference
}

// pull returns an image, whose digests it has checked, and the folder that it is unpacked in.
func pull(t testing.TB, reference string) (v1.Image, string) {
	t.Helper()
	pulled := must(remote.Image(must(name.ParseReference(reference))(t)))(t)
	if err := validate.Image(pulled); err != nil {
		t.Fatalf("%s: %v", reference, err)
	}
	layer := must(must(pulled.Layers())(t)[0].Uncompressed())(t)
	defer layer.Close()
	files := map[string]string{}
	for archive := tar.NewReader(layer); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if must(header, err)(t).Typeflag == tar.TypeReg {
			files[header.Name] = string(must(io.ReadAll(archive))(t))
		}
	}
	dir := t.TempDir()
	hubtest.WriteFiles(t, dir, files)
	return pulled, dir
}

// pullCatalog does what `opm render` and `opm validate` do with a catalog's
// image, and what `opm serve` does with each bundle.
func pullCatalog(t testing.TB, reference string) olm.Model {
	t.Helper()
	pulled, dir := pull(t, reference)
	configs := must(pulled.ConfigFile())(t).Config.Labels["operators.operatorframework.io.index.configs.v1"]
	if configs != "/configs" {
		t.Fatalf("%s has its catalog in %q", reference, configs)
	}
	catalog := must(declcfg.ConvertToModel(*must(declcfg.LoadFS(t.Context(), os.DirFS(filepath.Join(dir, configs))))(t)))(t)
	for _, p := range catalog {
		for _, c := range p.Channels {
			head := must(c.Head())(t)
			for _, b := range c.Bundles {
				if served := must(api.ConvertModelBundleToAPIBundle(*b))(t); b == head && served.CsvJson == "" {
					t.Fatalf("%s, the head of %s, has no CSV to show", b.Name, c.Name)
				}
			}
		}
	}
	return catalog
}

func parseCatalog(t testing.TB, stream []byte) olm.Model {
	t.Helper()
	return must(declcfg.ConvertToModel(*must(declcfg.LoadReader(bytes.NewReader(stream)))(t)))(t)
}

// readBundle does what `opm render` does with a bundle's files.
func readBundle(dir string) (*opm.Bundle, error) {
	input, err := opm.NewImageInput(image.SimpleReference("example.com/bundle"), dir)
	if err != nil {
		return nil, err
	}
	return input.Bundle, nil
}

// edges describes a channel, as in "b<a~c" where b replaces a and skips c.
func edges(c *olm.Channel) string {
	var words []string
	for _, bundle := range slices.Sorted(maps.Keys(c.Bundles)) {
		b := c.Bundles[bundle]
		words = append(words, strings.Join(append([]string{strings.TrimSuffix(b.Name+"<"+b.Replaces, "<")}, b.Skips...), "~"))
	}
	return strings.ReplaceAll(strings.Join(words, " "), c.Package.Name+".v", "")
}
