package signed_test

import (
	"os"
	"slices"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/ocitest"
)

func TestMain(m *testing.M) { os.Exit(hubtest.Main(m)) }

// want checks what the API says of a release's signature, and of its source's problems.
func want(t *testing.T, h *hubtest.Hub, ref, version, signature string, problems ...model.Code) model.ReleaseDetail {
	t.Helper()
	release := hubtest.JSON[model.ReleaseDetail](h, "/packages/"+ref+"/releases/"+version)
	got := "none"
	if s := release.Signature; s != nil {
		if got = s.Type + " present"; s.Verified {
			got = s.Type + " verified"
		}
	}
	status := hubtest.JSON[model.SourceStatus](h, "/sources/"+release.Ref.Source)
	var codes []model.Code
	for _, p := range status.Problems {
		codes = append(codes, p.Code)
	}
	if got != signature || !slices.Equal(codes, problems) {
		t.Errorf("%s %s: got %s and %v, want %s and %v", ref, version, got, status.Problems, signature, problems)
	}
	if len(release.Revisions) != 1 || release.Withdrawn {
		t.Errorf("%s %s: a signature has changed its history: %+v", ref, version, release.Revisions)
	}
	return release
}

func TestAChangeOfKeyChecksReleasesAgain(t *testing.T) {
	key, stranger := charttest.NewKey(t, packet.PubKeyAlgoEdDSA), charttest.NewKey(t, packet.PubKeyAlgoEdDSA)
	widget := charttest.New("widget", "1.0.0")
	repo := charttest.Serve(t, widget)
	repo.SetFile("widget-1.0.0.tgz.prov", widget.Provenance(t, key))
	h := hubtest.New(t)
	declare := func(key string) {
		h.Apply(settings.File{Sources: []model.Source{{Name: "charts", URL: repo.URL, SigningKey: key}}})
		h.Sync()
	}
	const ref = "charts/helm/widget"
	declare("")
	want(t, h, ref, "1.0.0", "provenance present")
	declare(key.Public)
	want(t, h, ref, "1.0.0", "provenance verified")
	declare(stranger.Public)
	want(t, h, ref, "1.0.0", "provenance present", model.CodeInvalidSignature)
	declare("")
	want(t, h, ref, "1.0.0", "provenance present")
}

func TestASignatureThatArrivesLate(t *testing.T) {
	pgp, cosign := charttest.NewKey(t, packet.PubKeyAlgoEdDSA), ocitest.NewKey(t)
	widget := charttest.New("widget", "1.0.0")
	repo, registry := charttest.Serve(t, widget), ocitest.Serve(t)
	manifest := registry.PushChart("widget:1.0.0", widget.Archive(t))
	h := hubtest.New(t,
		model.Source{Name: "http", URL: repo.URL, SigningKey: pgp.Public},
		model.Source{Name: "oci", URL: registry.URL("widget"), SigningKey: cosign.Public})
	want(t, h, "http/helm/widget", "1.0.0", "none", model.CodeUnsigned)
	want(t, h, "oci/helm/widget", "1.0.0", "none", model.CodeUnsigned)

	repo.SetFile("widget-1.0.0.tgz.prov", widget.Provenance(t, pgp))
	registry.SignByReferrer("widget", manifest, manifest, cosign)
	h.Sync()
	want(t, h, "http/helm/widget", "1.0.0", "provenance verified")
	want(t, h, "oci/helm/widget", "1.0.0", "cosign verified")
}

func TestARepublishedChartIsNotVouchedForByTheOldSignature(t *testing.T) {
	key, widget := charttest.NewKey(t, packet.PubKeyAlgoEdDSA), charttest.New("widget", "1.0.0")
	repo := charttest.Serve(t, widget)
	repo.SetFile("widget-1.0.0.tgz.prov", widget.Provenance(t, key))
	h := hubtest.New(t, model.Source{Name: "charts", URL: repo.URL, SigningKey: key.Public})
	want(t, h, "charts/helm/widget", "1.0.0", "provenance verified")

	repo.Publish(widget.With("README.md", "Rewritten."))
	h.Sync()
	if r := hubtest.JSON[model.ReleaseDetail](h, "/packages/charts/helm/widget/releases/1.0.0"); len(r.Revisions) != 2 || r.Signature.Verified {
		t.Errorf("%d revisions, and %+v", len(r.Revisions), r.Signature)
	}
}
