package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
)

func all(string) bool { return true }

// tarball fills each regular file with zeros.
func tarball(t testing.TB, headers ...tar.Header) []byte {
	t.Helper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	for _, header := range headers {
		err := entries.WriteHeader(&header)
		_, errContent := entries.Write(make([]byte, header.Size))
		if err := errors.Join(err, errContent); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(entries.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func wantProblem(t *testing.T, err error, code model.Code, text string) {
	t.Helper()
	if p, ok := errors.AsType[model.Problem](err); !ok || p.Code != code || !strings.Contains(p.Error(), text) {
		t.Errorf("got %#v, want a problem %s that says %q", err, code, text)
	}
}

func TestUnpackRefuses(t *testing.T) {
	limits := model.Limits{Archive: 4 << 10, File: 1 << 10, Unpacked: 16 << 10}
	repeated := func(n int, size int64) []byte {
		headers := make([]tar.Header, n)
		for i := range headers {
			headers[i] = tar.Header{Name: "c/f", Size: size}
		}
		return tarball(t, headers...)
	}
	whole := repeated(3, 1000)
	for name, test := range map[string]struct {
		archive []byte
		code    model.Code
		text    string
	}{
		"oversized":         {make([]byte, 4<<10+1), model.CodeTooLarge, "4.0 KiB"},
		"a large file":      {repeated(1, 1<<10+1), model.CodeTooLarge, "f is larger"},
		"highly compressed": {repeated(17, 1<<10), model.CodeTooLarge, "unpacked"},
		"only headers":      {repeated(100, 0), model.CodeTooLarge, "unpacked"},
		"parent folder":     {tarball(t, tar.Header{Name: "c/a/../../x"}), model.CodeInvalidChart, "outside"},
		"parent at the top": {tarball(t, tar.Header{Name: "../x"}), model.CodeInvalidChart, "outside"},
		"backslashes":       {tarball(t, tar.Header{Name: `c\..\x`}), model.CodeInvalidChart, "outside"},
		"absolute":          {tarball(t, tar.Header{Name: "/etc/x"}), model.CodeInvalidChart, "outside"},
		"no folder":         {tarball(t, tar.Header{Name: "Chart.yaml"}), model.CodeInvalidChart, "outside"},
		"a web page":        {[]byte("<html></html>"), model.CodeInvalidChart, "not a gzipped"},
		"cut short":         {whole[:len(whole)/2], model.CodeInvalidChart, "cut short"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Unpack(test.archive, limits, func(string) bool { return false })
			wantProblem(t, err, test.code, test.text)
		})
	}
}

func TestUnpackFollowsNoLink(t *testing.T) {
	archive := tarball(t,
		tar.Header{Name: "c/", Typeflag: tar.TypeDir},
		tar.Header{Name: "c/README.md", Typeflag: tar.TypeSymlink, Linkname: "../../secret"},
		tar.Header{Name: "c/values.yaml", Typeflag: tar.TypeLink, Linkname: "c/a"},
		tar.Header{Name: `c\templates\a`, Size: 1})
	got, err := Unpack(archive, model.DefaultLimits(), all)
	if diff := cmp.Diff(Files{"templates/a": {0}, "README.md": nil, "values.yaml": nil}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestPackIsStable(t *testing.T) {
	files := Files{ChartFile: []byte("name: c"), "templates/" + strings.Repeat("long", 60): []byte("x"), "z": {}}
	first, err := Pack("c", files)
	if err != nil {
		t.Fatal(err)
	}
	// A change here shows every chart that lives in a folder as republished.
	if got, want := model.DigestOf(first), model.Digest("sha256:6b558c835d56b49bdbe4cf4bca015965fe098c9f4d5b9e6080e012906dae8c38"); got != want {
		t.Errorf("the archive has the digest %s, want %s", got, want)
	}
	unpacked, err := Unpack(first, model.DefaultLimits(), all)
	if diff := cmp.Diff(files, unpacked); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func FuzzChart(f *testing.F) {
	f.Add(tarball(f, tar.Header{Name: "c/Chart.yaml", Size: 3}))
	f.Add([]byte("name: c\nversion: 1.10\nannotations: {artifacthub.io/changes: '[a, {kind: b}]'}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		files, _ := Unpack(data, model.Limits{Archive: 1 << 20, File: 1 << 20, Unpacked: 1 << 20}, all)
		for name := range files {
			if strings.HasPrefix(name, "/") || strings.HasPrefix(name, "../") {
				t.Errorf("%q leaves the chart", name)
			}
		}
		if chart, _, err := ParseChart(Files{ChartFile: data}); err == nil {
			annotations, _ := chart.ReadAnnotations()
			if m := chart.Metadata(annotations); !model.ValidName(m.Name) || !model.ValidVersion(m.Version) {
				t.Errorf("accepted %q %q", m.Name, m.Version)
			}
		}
	})
}
