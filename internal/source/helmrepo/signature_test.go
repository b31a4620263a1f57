package helmrepo_test

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/ocitest"
)

func wantSignature(t *testing.T, r *model.Release, want string) {
	t.Helper()
	got := "none"
	if s := r.Signature; s != nil {
		if got = s.Type + " present"; s.Verified {
			got = s.Type + " verified"
		}
		if s.Verified != (s.Signer != "") {
			t.Errorf("the signer of %+v", s)
		}
	}
	if got != want {
		t.Errorf("%s: got %s, want %s", r.Version, got, want)
	}
}

func TestProvenance(t *testing.T) {
	key := charttest.NewKey(t, packet.PubKeyAlgoEdDSA)
	public, stranger := key.Public, charttest.NewKey(t, packet.PubKeyAlgoEdDSA).Public
	keys := charttest.Serve(t)
	keys.SetFile("key.asc", []byte(stranger+"\n"+public))
	t.Setenv("KEY", public)
	declaring := func(file, fingerprint string) charttest.Chart {
		return widget1.WithMetadata(fmt.Sprintf(`annotations: {artifacthub.io/signKey: "{url: '%s/%s', fingerprint: '%s'}"}`, keys.URL, file, fingerprint))
	}
	declared := declaring("key.asc", fmt.Sprintf("% X", key.PrimaryKey.Fingerprint))
	wrongPrint, lostKey := declaring("key.asc", strings.Repeat("AB", 20)), declaring("absent.asc", "")
	const failed = "invalid-signature warning transient"
	for name, test := range map[string]struct {
		chart         charttest.Chart
		file          []byte
		pinned        string
		want, problem string
	}{
		"unsigned":           {widget1, nil, "", "none", ""},
		"a catch-all page":   {widget1, []byte("<html>"), "", "none", ""},
		"no key":             {widget1, widget1.Provenance(t, key), "", "provenance present", ""},
		"the chart's key":    {declared, declared.Provenance(t, key), "", "provenance verified", ""},
		"the source's key":   {widget1, widget1.Provenance(t, key), public, "provenance verified", ""},
		"a key by reference": {widget1, widget1.Provenance(t, key), "env:KEY", "provenance verified", ""},
		"the source's wins":  {declared, declared.Provenance(t, key), stranger, "provenance present", failed},
		"another archive":    {widget1, widget2.Provenance(t, key), public, "provenance present", failed},
		"altered":            {widget1, bytes.Replace(widget1.Provenance(t, key), []byte("widget"), []byte("gadget"), 1), public, "provenance present", failed},
		"wrong fingerprint":  {wrongPrint, wrongPrint.Provenance(t, key), "", "provenance present", failed},
		"a lost key":         {lostKey, lostKey.Provenance(t, key), "", "provenance present", failed},
		"not signed yet":     {declared, nil, "", "none", "unsigned warning transient"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := charttest.Serve(t, test.chart)
			repo.SetFile("widget-1.0.0.tgz.prov", test.file)
			got := readAll(t, model.Source{URL: repo.URL, SigningKey: test.pinned})
			wantReleases(t, got, "widget 1.0.0")
			wantSignature(t, got.Releases[0], test.want)
			wantProblems(t, got, slices.DeleteFunc([]string{test.problem}, func(p string) bool { return p == "" })...)
		})
	}
}

func TestOlderVersionsOfASignedChartAreSearched(t *testing.T) {
	key := charttest.NewKey(t, packet.PubKeyAlgoEdDSA)
	repo := charttest.Serve(t, widget1, widget2)
	repo.SetFile("widget-1.0.0.tgz.prov", widget1.Provenance(t, key))
	repo.SetFile("widget-2.0.0.tgz.prov", widget2.Provenance(t, key))
	got := readAll(t, model.Source{URL: repo.URL})
	wantReleases(t, got, "widget 1.0.0", "widget 2.0.0")
	wantSignature(t, got.Releases[0], "provenance present")
}

func TestCosign(t *testing.T) {
	key, stranger := ocitest.NewKey(t), ocitest.NewKey(t)
	other := model.DigestOf(nil)
	forms := map[string]func(*ocitest.Registry, string, model.Digest, model.Digest, ocitest.Key){
		"tag": (*ocitest.Registry).SignByTag, "referrer": (*ocitest.Registry).SignByReferrer,
	}
	for form, sign := range forms {
		for name, test := range map[string]struct {
			claimed  model.Digest
			pinned   string
			want     string
			problems []string
		}{
			"no key":        {"", "", "cosign present", nil},
			"the key":       {"", stranger.Public + key.Public, "cosign verified", nil},
			"another key":   {"", stranger.Public, "cosign present", []string{"invalid-signature warning transient"}},
			"another image": {other, key.Public, "cosign present", []string{"invalid-signature warning transient"}},
		} {
			t.Run(form+", "+name, func(t *testing.T) {
				registry := ocitest.Serve(t)
				manifest := registry.PushChart("widget:1.0.0", widget1.Archive(t))
				sign(registry, "widget", manifest, cmp.Or(test.claimed, manifest), key)
				got := readAll(t, model.Source{URL: registry.URL("widget"), SigningKey: test.pinned})
				wantReleases(t, got, "widget 1.0.0")
				wantSignature(t, got.Releases[0], test.want)
				wantProblems(t, got, test.problems...)
			})
		}
	}
}

func TestAttestationIsNoSignature(t *testing.T) {
	registry, key := ocitest.Serve(t), ocitest.NewKey(t)
	manifest := registry.PushChart("widget:1.0.0", widget1.Archive(t))
	registry.Attest("widget", manifest, manifest, "https://example.com/scan", key)
	wantSignature(t, readAll(t, model.Source{URL: registry.URL("widget"), SigningKey: key.Public}).Releases[0], "none")
}

func TestLateSignatureChangesTheStamp(t *testing.T) {
	registry := ocitest.Serve(t)
	manifest := registry.PushChart("widget:1.0.0", widget1.Archive(t))
	before := list(t, registry.URL("widget"), "")
	registry.SignByTag("widget", manifest, manifest, ocitest.NewKey(t))
	if after := list(t, registry.URL("widget"), before.Cursor); after.Unchanged || after.Items[0].Stamp == before.Items[0].Stamp {
		t.Errorf("got %+v", after)
	}
}
