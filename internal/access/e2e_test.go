//go:build e2e

package access_test

import (
	"net/http"
	"strings"
	"testing"

	"example.com/hubd/internal/access"
	"example.com/hubd/internal/access/accesstest"
	"example.com/hubd/internal/browsertest"
	"example.com/hubd/internal/hubtest"
)

func TestSigningInWithABrowser(t *testing.T) {
	provider := accesstest.Start(t)
	provider.SignsIn(ada)
	h := start(t, examples(t), signInAt(provider, staff))
	h.Sync()
	b := browsertest.New(t)
	shows := func(selector, text string) {
		t.Helper()
		if got := b.Text(selector); !strings.Contains(got, text) {
			t.Fatalf("%s at %s is %q, not %q", selector, b.URL(), got, text)
		}
	}

	b.Open(h.URL + "/operators/cache-operator")
	shows("h1", "Cache")
	b.Until(`[...document.images].every(image => image.naturalWidth > 0)`)

	// A session may end while a page is open.
	sessions, err := h.Store.Passes(t.Context())
	if err != nil || len(sessions) != 1 || h.Store.RevokePass(t.Context(), sessions[0].ID) != nil {
		t.Fatalf("could not revoke the one session of %v (%v)", sessions, err)
	}
	hubtest.Eventually(t, "the session is refused", func() bool {
		return browsertest.Eval[int](b, `fetch("/metrics").then(reply => reply.status)`) == http.StatusUnauthorized
	})
	b.Type("header [name=q]", "backup")
	b.Press("\r")
	b.Text(`main a[href*="backup-operator"]`)

	b.Follow(`nav a[href$="` + access.AccountPath + `"]`)
	shows("main", "ada@example.com")
	b.Type("[name=name]", "laptop")
	b.Follow("button.solid")
	token := bearer(t, tokenText.FindString(b.Text("pre")))
	token.get(h.URL+operators).is(t, http.StatusOK, "cache-operator")
	b.Audit()
	b.Screen(375, 700, "dark")
	b.Audit()

	b.Follow(".token button")
	token.get(h.URL+operators).is(t, http.StatusUnauthorized, "")
	b.Follow(`[action$="/sign-out"] button`)
	shows("h1", "Signed out")
	b.Audit()
}
