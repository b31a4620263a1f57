package publish_test

import (
	"net/http"
	"strings"
	"testing"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/ingest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
)

func TestOnlyTheRightTokenIsObeyed(t *testing.T) {
	h := start(t)
	_, grant := h.listed()
	other := h.register("", fields{"url": charttest.Serve(t).URL})
	claim := h.claim()

	owners := map[string]any{
		"PATCH /sources/acme": fields{"include": []string{"x"}}, "DELETE /sources/acme": nil, "POST /sources/acme/confirm": nil,
		"PUT /sources/acme/deprecation": fields{"notice": "x"}, "POST /sources/acme/rotate/token": nil,
		"POST /sources/acme/sync": nil, "GET /sources/acme/registration": nil,
	}
	for request, body := range owners {
		for _, token := range []string{"", "wrong", grant.Token + "x", grant.WebhookSecret, grant.Proof.Value} {
			h.call(token, request, body).is(http.StatusUnauthorized)
		}
		h.call(other.Token, request, body).is(http.StatusForbidden, "another source")
		if body != nil || !strings.HasSuffix(request, "/sync") && !strings.HasSuffix(request, "/registration") {
			h.call(claim.Token, request, body).is(http.StatusForbidden, "claim")
		}
		h.call(hostToken, strings.Replace(request, "acme", "nobody%00", 1), body).is(http.StatusNotFound)
	}
	for _, request := range []string{
		"GET /registrations", "GET /audit", "GET /blocks", "GET /takedowns", "POST /blocks", "POST /takedowns", "DELETE /blocks?target=acme",
		"DELETE /takedowns?target=acme/helm/widget", "POST /sources/acme/approve", "POST /sources/acme/claims/1/grant", "DELETE /sources/acme/claims/1",
	} {
		h.call(grant.Token, request, fields{"target": "acme"}).is(http.StatusUnauthorized, "host's token")
	}
	if seen := h.show(claim); seen.Status != nil || len(seen.Changes) > 0 || seen.Proof != claim.Proof {
		t.Errorf("a claimant sees %+v", seen)
	}
	h.offers("acme/helm/widget@1.1.0")
	h.logged("visitor register", "visitor register", "visitor claim")
}

func TestTheOwnerSeesEachSync(t *testing.T) {
	h := start(t)
	repo, grant := h.listed()
	index := repo.File("index.yaml")
	repo.SetFile("index.yaml", nil)
	h.Sync()
	repo.SetFile("index.yaml", index)
	repo.Remove("widget", "1.0.0")
	h.Sync()

	seen := h.show(grant)
	if s := seen.Syncs; len(s) != 3 || s[0].Withdrawn != 1 || s[1].Failure.Code != model.CodeNotFound || s[2].Added != 2 {
		t.Errorf("syncs: %+v", s)
	}
	if len(seen.Changes) != 1 || seen.Changes[0].Client != "" {
		t.Errorf("changes: %+v", seen.Changes)
	}
	h.call(hostToken, "GET /audit?source=acme", nil).is(http.StatusOK, `"client":"127.0.0.1"`)

	source, err := h.Store.Source(t.Context(), "acme")
	must(t, err)
	lease, err := h.Store.Lease(t.Context(), source.ID)
	must(t, err)
	lease.Requested = false
	for range 3 {
		must(t, h.Syncer.Warden.Record(t.Context(), lease, ingest.Report{State: model.StateOK, Unchanged: true}))
	}
	lease.Release(t.Context())
	if s := h.show(grant).Syncs; len(s) != 4 || s[0].Requested {
		t.Errorf("after three idle polls: %+v", s)
	}

	for range 50 {
		h.Sync()
	}
	if kept := len(h.show(grant).Syncs); kept != 50 {
		t.Errorf("%d syncs are kept", kept)
	}
}

func TestConfirmingAHeldRemoval(t *testing.T) {
	h := start(t)
	repo, grant := h.listed()
	h.call(grant.Token, "POST /sources/acme/confirm", nil).is(http.StatusConflict, "no removal is held")
	repo.Remove("widget", "1.0.0")
	repo.Remove("widget", "1.1.0")
	h.Sync()
	h.offers("acme/helm/widget@1.1.0")
	h.call(grant.Token, "POST /sources/acme/confirm", nil).is(http.StatusAccepted)
	h.Sync()
	h.offers("acme/helm/widget@")
	h.logged("visitor register", "owner confirm removal")
}

func TestRotating(t *testing.T) {
	h := start(t)
	repo, grant := h.listed()
	h.prove(repo, grant)
	rotate := func(token, which string) model.Grant {
		return decode[model.Grant](h.call(token, "POST /sources/acme/rotate/"+which, nil).is(http.StatusOK))
	}
	token := rotate(grant.Token, "token").Token
	h.call(grant.Token, "POST /sources/acme/sync", nil).is(http.StatusUnauthorized)
	h.call(grant.WebhookSecret, "POST /hooks/acme", nil).is(http.StatusAccepted)

	secret := rotate(token, "webhook-secret").WebhookSecret
	h.call(grant.WebhookSecret, "POST /hooks/acme", nil).is(http.StatusUnauthorized)
	h.call(secret, "POST /hooks/acme", nil).is(http.StatusAccepted)

	proof := rotate(token, "proof")
	if h.Sync(); h.verified("acme") {
		t.Error("the old proof still counts")
	}
	if h.prove(repo, proof); !h.verified("acme") {
		t.Error("the new proof does not count")
	}
	h.call(token, "POST /sources/acme/rotate/password", nil).is(http.StatusBadRequest)
	h.call(token, "POST /sources/acme/rotate/token", fields{"value": "a-token-of-my-own-choice"}).is(http.StatusBadRequest)
	h.call(token, "POST /sources/acme/rotate/webhook-secret", fields{"value": "short"}).is(http.StatusBadRequest)
	h.call(secret, "POST /hooks/acme", nil).is(http.StatusAccepted)
}

func TestDeprecatingNeedsNoSync(t *testing.T) {
	h := start(t)
	repo, grant := h.listed()
	notices := func(want string) {
		t.Helper()
		if got := hubtest.JSON[model.Package](h.Hub, "/packages/acme/helm/widget").Deprecation; got != want {
			t.Errorf("the notice is %q, want %q", got, want)
		}
		if got := hubtest.JSON[model.Operator](h.Hub, "/operators/widget--acme").Deprecated; got != (want != "") {
			t.Errorf("deprecated: %v", got)
		}
	}
	h.call(grant.Token, "PUT /sources/acme/deprecation", fields{"notice": "Use\x00\r\ngadget."}).is(http.StatusNoContent)
	notices("Use gadget.")
	repo.Publish(charttest.New("widget", "1.2.0"))
	h.Sync()
	h.call(grant.Token, "PUT /sources/acme/deprecation", fields{"notice": strings.Repeat("é", 501)}).is(http.StatusBadRequest, "500 characters")
	h.call(grant.Token, "PUT /sources/acme/deprecation", nil).is(http.StatusBadRequest, "notice: missing")
	notices("Use gadget.")
	h.call(grant.Token, "PUT /sources/acme/deprecation", fields{"notice": ""}).is(http.StatusNoContent)
	notices("")
}

func TestEditing(t *testing.T) {
	h := start(t)
	repo, grant := h.listed()
	repo.Publish(charttest.New("gadget", "2.0.0"))
	h.call(grant.Token, "PATCH /sources/acme", fields{"exclude": []string{"wid*"}}).is(http.StatusOK)
	h.Sync()
	h.offers("acme/helm/gadget@2.0.0")
	h.call(grant.Token, "PATCH /sources/acme", fields{"exclude": []string{"gad*"}}).is(http.StatusOK, `"detail":"exclude"`)
	h.offers("acme/helm/widget@1.1.0")

	for saying, body := range map[string]fields{
		"signingKey: give": {"signingKey": "file:/key"}, "unknown field": {"caFile": "ca.pem"}, "use an https": {"url": t.TempDir()},
		"once the source is verified": {"catalogImage": "registry.example.com/catalog"}, "cannot be read": {"kind": "git"},
	} {
		h.call(grant.Token, "PATCH /sources/acme", body).is(http.StatusBadRequest, saying)
	}
	h.call(grant.Token, "PATCH /sources/acme", fields{"include": []string{}}).is(http.StatusOK)
	h.logged("visitor register", "owner edit", "owner edit")
}

func TestAListedSourceMovesOnlyBetweenItsOwnersPlaces(t *testing.T) {
	h := start(t)
	repo, grant := h.listed()
	next := charttest.Serve(t, charttest.New("widget", "1.1.0"), charttest.New("widget", "2.0.0"))
	move := fields{"url": next.URL}
	h.call(grant.Token, "PATCH /sources/acme", move).is(http.StatusForbidden, "once it is verified")
	h.prove(repo, grant)
	h.call(grant.Token, "PATCH /sources/acme", move).is(http.StatusForbidden, "at the new place first")
	next.SetFile(proofFile, []byte(grant.Proof.Value))
	h.call(grant.Token, "PATCH /sources/acme", move).is(http.StatusOK, `"verified":true`)
	h.Sync()
	h.offers("acme/helm/widget@2.0.0")

	h.register("", fields{"url": repo.URL, "name": "heir"})
	h.call(grant.Token, "PATCH /sources/acme", fields{"url": repo.URL}).is(http.StatusConflict, "heir")
}

func TestRemovingKeepsHistory(t *testing.T) {
	h := start(t)
	repo, grant := h.listed()
	h.prove(repo, grant)
	h.call(grant.Token, "DELETE /sources/acme", nil).is(http.StatusNoContent)
	h.offers()
	h.call(grant.Token, "POST /sources/acme/sync", nil).is(http.StatusUnauthorized)
	h.call(grant.WebhookSecret, "POST /hooks/acme", nil).is(http.StatusUnauthorized)
	h.call("", "POST /sources", fields{"url": charttest.Serve(t).URL, "name": "acme"}).is(http.StatusConflict)

	repo.Remove("widget", "1.0.0")
	h.register("", fields{"url": repo.URL, "name": "again"})
	if h.verified("again") {
		t.Error("the mark came back with another's registration")
	}
	h.Sync()
	h.offers("again/helm/widget@1.1.0")
	h.call("", "GET /packages/acme/helm/widget/releases/1.0.0", nil).is(http.StatusOK, `"withdrawn":true`)

	mistake := h.register("", fields{"url": charttest.Serve(t).URL, "name": "mistake"})
	h.call(mistake.Token, "DELETE /sources/mistake", nil).is(http.StatusNoContent)
	h.register("", fields{"url": charttest.Serve(t).URL, "name": "mistake"})
}
