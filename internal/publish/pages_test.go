package publish_test

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/publish"
	"example.com/hubd/internal/source/chart/charttest"
)

// A visitor is a browser without script.
type visitor struct {
	t      *testing.T
	base   string
	client *http.Client
	site   string // what it says of where a request comes from
}

func (h testHub) visitor() visitor {
	jar, err := cookiejar.New(nil)
	must(h.t, err)
	return visitor{h.t, h.URL, &http.Client{Jar: jar}, "same-origin"}
}

// visit gets a page, or posts a form to it: a name, a value, and so on.
func (v visitor) visit(path string, form ...string) answer {
	v.t.Helper()
	method, values := http.MethodGet, url.Values{}
	for i := 0; i < len(form); i += 2 {
		method = http.MethodPost
		values.Set(form[i], form[i+1])
	}
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Sec-Fetch-Site": {v.site}}
	a := send(v.t, v.client, method, v.base+path, header, strings.NewReader(values.Encode()))
	if a.Header.Get("Cache-Control") != "no-store" || strings.Contains(a.Request.URL.String(), "hubd_source_") {
		v.t.Errorf("%s has the headers %v", a.Request.URL, a.Header)
	}
	return a
}

var proofValue = regexp.MustCompile(`hubd-owner-\w+`)

func TestFormsKeepWhatWasTyped(t *testing.T) {
	h := start(t)
	_, grant := h.listed()
	v := h.visitor()
	for _, action := range []string{"preview", "register"} {
		v.visit("/publish", "action", action, "url", `"><b>x`, "name", "mine", "kind", "helm", "tags", "v*", "include", "a*, b").
			is(http.StatusBadRequest, "use an https://", `value="&#34;&gt;&lt;b&gt;x"`, `value="mine"`, "<option selected>helm", `value="v*"`, `value="a*, b"`, "<details open>")
	}
	if a := v.visit("/publish", "action", "open", "token", "hubd_source_wrong").is(http.StatusUnauthorized, "not valid"); strings.Contains(a.body, "hubd_source_wrong") {
		t.Error("the token is repeated")
	}
	v.visit("/publish", "action", "open", "token", " "+grant.Token+"\n").is(http.StatusOK, "Manage acme")
	v.visit("/publish/sources/acme", "action", "edit", "url", "nonsense", "exclude", "a*").is(http.StatusBadRequest, `value="nonsense"`, `value="a*"`, `id="settings" open`)
	long := strings.Repeat("x", 501)
	v.visit("/publish/sources/acme", "action", "deprecate", "notice", long).is(http.StatusBadRequest, long)
	v.visit("/publish/sources/acme", "action", "remove", "name", "acne").is(http.StatusBadRequest, "type its name")
	h.logged("visitor register")
}

func TestLookingAfterASourceOnItsPage(t *testing.T) {
	h := start(t)
	repo := charttest.Serve(t, charttest.New("widget", "1.0.0").With("crds/widget.yaml", charttest.CRD("Widget")))
	v, page := h.visitor(), "/publish/sources/acme"
	v.visit("/publish", "action", "preview", "url", repo.URL).is(http.StatusOK, "Found 1 release", "Runs widget.", "Custom resources: Widget")
	h.logged()
	v.visit("/publish", "action", "register", "url", repo.URL, "name", "acme").is(http.StatusCreated, "hubd_source_", "whsec_", "/api/v1/hooks/acme")
	v.visit(page).is(http.StatusOK, "data-busy")
	h.Sync()
	if a := v.visit(page).is(http.StatusOK, "widget 1.0.0", "1 new"); strings.Contains(a.body, "hubd_source_") || strings.Contains(a.body, "whsec_") {
		t.Error("a secret is shown again")
	}
	h.visitor().visit(page).is(http.StatusUnauthorized)

	forged := v
	forged.site = "cross-site"
	forged.visit(page, "action", "remove", "name", "acme").is(http.StatusForbidden)
	forged.visit("/publish", "action", "register", "url", repo.URL+"?x").is(http.StatusForbidden)

	v.visit(page, "action", "rotate", "secret", "token").is(http.StatusOK, "hubd_source_")
	v.visit(page, "action", "deprecate", "notice", "<i>Old.").is(http.StatusOK, "Deprecated", "&lt;i&gt;Old.")
	v.visit(page, "action", "edit", "url", repo.URL, "include", "w*, g*").is(http.StatusOK, "settings are saved", `value="w*, g*"`)
	repo.Remove("widget", "1.0.0")
	v.visit(page, "action", "sync").is(http.StatusOK)
	h.Sync()
	v.visit(page).is(http.StatusOK, "Withdraw those releases")
	v.visit(page, "action", "confirm").is(http.StatusOK, "is confirmed")
	v.visit(page, "action", "remove", "name", "acme").is(http.StatusOK, "acme is removed")
	h.logged("visitor register", "owner rotate", "owner deprecate", "owner edit", "owner confirm removal", "owner remove")
}

func TestClaimingOnThePage(t *testing.T) {
	h := start(t)
	repo, _ := h.listed()
	v, page := h.visitor(), "/publish/sources/acme"
	v.visit("/publish", "action", "preview", "url", repo.URL).is(http.StatusConflict, "Claim acme")
	granted := v.visit("/publish", "action", "claim", "source", "acme").is(http.StatusCreated, "Your claim on acme")
	v.visit(page, "action", "sync").is(http.StatusOK, "Prove your claim", "data-busy")
	h.prove(repo, model.Grant{Proof: model.Proof{Value: proofValue.FindString(granted.body)}})
	v.visit(page).is(http.StatusOK, "Verified", "Rotate the token")
	v.visit(page, "action", "leave").is(http.StatusOK)
	v.visit(page).is(http.StatusUnauthorized)
}

func TestThePageOfAClosedHub(t *testing.T) {
	v := start(t, inMode(publish.ModeClosed)).visitor()
	v.visit("/publish").is(http.StatusOK, "Registration is closed", "Look after a source")
	v.visit("/publish", "action", "register", "url", charttest.Serve(t).URL).is(http.StatusForbidden)
}

func TestTheCookieBehindAProxy(t *testing.T) {
	h := start(t, func(_ *hub.Config, serving *hub.ServeConfig) { serving.BaseURL = "https://hub.example.com/ops" })
	a := h.visitor().visit("/ops/publish", "action", "register", "url", charttest.Serve(t).URL, "name", "acme").
		is(http.StatusCreated, "https://hub.example.com/ops/api/v1/hooks/acme", `href="/ops/publish/sources/acme"`)
	if c := a.Cookies()[0]; !c.Secure || !c.HttpOnly || c.Path != "/ops/publish/sources/acme" {
		t.Errorf("cookie: %+v", c)
	}
}
