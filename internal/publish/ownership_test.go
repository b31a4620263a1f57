package publish_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"sync/atomic"
	"testing"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/git/gittest"
	"example.com/hubd/internal/source/ocitest"
)

func (h testHub) claim() model.Grant {
	h.t.Helper()
	return decode[model.Grant](h.call("", "POST /sources/acme/claims", nil).is(http.StatusCreated))
}

func (h testHub) syncsAs(verified bool, when string) {
	h.t.Helper()
	if h.Sync(); h.verified("acme") != verified {
		h.t.Errorf("%s, verified is %v", when, !verified)
	}
}

func TestTheProofInGit(t *testing.T) {
	h := start(t)
	repo := gittest.New(t)
	repo.AllowFilter()
	repo.Commit(charttest.New("widget", "1.0.0").Files)
	repo.Git("branch", "stable")
	grant := h.register("", fields{"url": repo.URL, "name": "acme", "ref": "stable"})
	repo.Commit(map[string]string{"docs/" + proofFile: grant.Proof.Value})
	h.syncsAs(false, "with the proof in another folder")
	repo.Commit(map[string]string{proofFile: "\ufeff# ours\r\n" + grant.Proof.Value + "\r\n"})
	h.syncsAs(true, "with the proof on the default branch")
	h.syncsAs(true, "with no change")
	repo.Remove(proofFile)
	repo.Commit(nil)
	h.syncsAs(false, "without the proof")
	h.logged("visitor register", "hub verify", "hub unverify")
}

func TestTheProofInARegistry(t *testing.T) {
	h := start(t)
	registry, archive := ocitest.Serve(t), charttest.New("widget", "1.0.0").Archive(t)
	registry.PushChart("acme/widget:1.0.0", archive)
	grant := h.register("", fields{"url": registry.URL("acme/widget")})
	h.syncsAs(false, "at first")
	registry.PushChart("acme/widget:"+grant.Proof.Value, archive)
	h.syncsAs(true, "with the tag")
	h.offers("acme/helm/widget@1.0.0")
}

func TestNothingIsListedUnderAMarkThatCannotBeChecked(t *testing.T) {
	h := start(t)
	repo := charttest.Serve(t, charttest.New("widget", "1.0.0"))
	var status atomic.Int32
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if code := int(status.Load()); code != 0 && path.Base(r.URL.Path) == proofFile {
			w.WriteHeader(code)
			return
		}
		repo.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	h.prove(repo, h.register("", fields{"url": front.URL + "/charts/index.yaml", "name": "acme"}))

	repo.Publish(charttest.New("widget", "2.0.0"))
	status.Store(http.StatusBadGateway)
	h.syncsAs(true, "while the proof cannot be read")
	h.offers("acme/helm/widget@1.0.0")
	status.Store(http.StatusForbidden)
	h.syncsAs(false, "once a bucket has no such file")
	h.offers("acme/helm/widget@2.0.0")
}

func TestOneOwnersSourcesShareAListing(t *testing.T) {
	h := start(t)
	chart := charttest.New("widget", "1.0.0").With("crds/widget.yaml", charttest.CRD("Widget"))
	first, second, copied := charttest.Serve(t, chart), charttest.Serve(t, chart), charttest.Serve(t, chart)
	grant := h.register("", fields{"url": first.URL, "name": "first"})
	sibling := h.register(grant.Token, fields{"url": second.URL, "name": "second"})
	stranger := h.register("", fields{"url": copied.URL, "name": "stranger"})
	h.prove(first, grant)
	h.prove(second, sibling)
	h.prove(copied, grant, stranger)

	listing := hubtest.JSON[model.Operator](h.Hub, "/operators/widget--first")
	if len(listing.Packages) != 2 || !listing.Verified || listing.Packages[0].Source == "stranger" || listing.Packages[1].Source == "stranger" {
		t.Errorf("listing: %+v", listing)
	}
}

func TestTheRealOwnerTakesOverAnUnverifiedSource(t *testing.T) {
	h := start(t)
	repo, squatter := h.listed()
	idle, claim := h.claim(), h.claim()
	h.call(squatter.Token, "DELETE /sources/acme", nil).is(http.StatusNoContent)
	squatter = h.register("", fields{"url": repo.URL})
	h.call(squatter.Token, "PUT /sources/acme/deprecation", fields{"notice": "Use my fork."}).is(http.StatusNoContent)
	h.call(claim.WebhookSecret, "POST /hooks/acme", nil).is(http.StatusUnauthorized)
	h.call(claim.Token, "POST /sources/acme/sync", nil).is(http.StatusAccepted)
	h.syncsAs(false, "with a claim that is not proved")
	h.show(squatter)

	// The claim is settled even though the source cannot be listed.
	repo.SetFile("index.yaml", []byte("entries:\n  widget: ["))
	h.prove(repo, claim)
	if seen := h.show(claim); seen.Standing != model.StandingApproved || !seen.Verified || seen.Deprecation != "" {
		t.Errorf("after the takeover: %+v", seen.Registration)
	}
	h.call(squatter.Token, "POST /sources/acme/sync", nil).is(http.StatusUnauthorized, "taken over")
	h.call(squatter.WebhookSecret, "POST /hooks/acme", nil).is(http.StatusUnauthorized)
	h.call(claim.WebhookSecret, "POST /hooks/acme", nil).is(http.StatusAccepted)
	if standing := h.show(idle).Standing; standing != model.StandingClaimed {
		t.Errorf("the other claim is %s", standing)
	}
	h.offers("acme/helm/widget@1.1.0")
}

func TestTakingOverAVerifiedSourceWaitsForTheHost(t *testing.T) {
	h := start(t)
	repo, owner := h.listed()
	h.prove(repo, owner)
	h.prove(repo) // as when its domain changes hands
	denied, granted, unproved := h.claim(), h.claim(), h.claim()
	h.prove(repo, denied, granted)
	claims := h.show(owner).Claims
	if h.show(granted).Standing != model.StandingContested || h.show(unproved).Standing != model.StandingClaimed || len(claims) != 2 || h.verified("acme") {
		t.Fatalf("claims: %+v", claims)
	}
	h.call(hostToken, "GET /registrations", nil).is(http.StatusOK, granted.Proof.Value)

	h.call(hostToken, fmt.Sprintf("POST /sources/acme/claims/%d/grant", claims[1].ID+1), nil).is(http.StatusNotFound)
	h.call(hostToken, fmt.Sprintf("DELETE /sources/acme/claims/%d", claims[0].ID), nil).is(http.StatusNoContent)
	h.call(hostToken, fmt.Sprintf("POST /sources/acme/claims/%d/grant", claims[1].ID), nil).is(http.StatusNoContent)
	h.syncsAs(true, "after the host's grant")
	for token, status := range map[string]int{owner.Token: http.StatusUnauthorized, denied.Token: http.StatusUnauthorized, granted.Token: http.StatusOK} {
		h.call(token, "POST /sources/acme/rotate/webhook-secret", nil).is(status)
	}
}
