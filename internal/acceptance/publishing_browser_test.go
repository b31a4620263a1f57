//go:build e2e

package acceptance

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/hubd/internal/browsertest"
	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/git/gittest"
	"example.com/hubd/internal/store/pgtest"
)

func TestPublishingInABrowser(t *testing.T) {
	s := binary.Serve(t, binary.Options{DatabaseURL: pgtest.URL(t), Flags: []string{"--allow-net=127.0.0.0/8", "--registration=open"}})
	repo := gittest.New(t)
	release := func(version string) {
		repo.Commit(charttest.New("widget", version).With("crds/widget.yaml", charttest.CRD("Widget")).Files)
		repo.Tag("v" + version)
	}
	release("1.0.0")
	b := browsertest.New(t)

	b.Open(s.URL)
	b.Follow(`nav a[href="/publish"]`)
	b.Type("#url", strings.TrimSuffix(repo.URL, "o.git"))
	b.Follow(`button[value="preview"]`)
	contains(t, b.Text("[role=alert]"), "cannot be read")
	browsertest.Eval[bool](b, `document.getElementById("url").value += "o.git"; true`)
	b.Follow(`button[value="preview"]`)
	contains(t, b.Text("#preview"), "Found 1 release", "Runs widget.", "Widget")
	b.Audit()

	b.Follow(`button[value="register"]`)
	token, address, secret := b.Text("#token pre"), b.Text("#webhook-url pre"), b.Text("#webhook-secret pre")
	repo.Write(map[string]string{"hubd-owner.txt": b.Text("#proof pre")})
	b.Audit()
	b.Follow("#manage")
	b.Until(`document.getElementById("packages").textContent.includes("widget 1.0.0")`)
	b.Screen(375, 700, "dark")
	browsertest.Eval[bool](b, `document.querySelectorAll("details").forEach((fold) => { fold.open = true; }); true`)
	b.Audit()
	b.Screen(1280, 900, "light")

	release("1.1.0")
	const push = `{"ref": "refs/tags/v1.1.0"}`
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(push))
	header := http.Header{"X-Github-Event": {"push"}, "X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", mac.Sum(nil))}}
	reply, err := s.Try(http.MethodPost, strings.TrimPrefix(address, s.URL), push, header)
	if must(t, err); reply.Status != http.StatusAccepted {
		t.Fatalf("the webhook got %+v", reply)
	}
	s.Await("search finds the release, verified", func() bool {
		b.Open(s.URL + "/?q=widget")
		card := b.Text(".card")
		return strings.Contains(card, "1.1.0") && strings.Contains(card, "Verified")
	})
	b.Follow(".card h3 a")
	contains(t, b.Text("main"), "1.1.0", "Runs widget.")

	b.DisableScript()
	b.Open(s.URL + "/publish/sources/repo")
	b.Follow(`button[value="leave"]`)
	b.Type("#token", token)
	b.Follow(`button[value="open"]`)
	contains(t, b.Text("#syncs"), "request", "1 new")
	if strings.Contains(s.Output(), token) || strings.Contains(b.URL(), token) {
		t.Error("the token is in the log or the address")
	}
}
