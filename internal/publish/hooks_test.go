package publish_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
)

const payload = `{"ref": "refs/tags/v9.9.9", "repository": {"clone_url": "https://git.example.com/a+b&c"}}`

func signature(secret, content string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(content))
	return hex.EncodeToString(mac.Sum(nil))
}

type delivery struct {
	query, body string
	header      http.Header
}

func (d delivery) to(t *testing.T, address string) answer {
	t.Helper()
	return send(t, http.DefaultClient, http.MethodPost, address+d.query, d.header, strings.NewReader(d.body))
}

func standard(t *testing.T, secret string, at time.Time) delivery {
	signer, err := standardwebhooks.NewWebhook(secret)
	must(t, err)
	signed, err := signer.Sign("id", at, []byte(payload))
	must(t, err)
	return delivery{body: payload, header: http.Header{
		"Webhook-Id": {"id"}, "Webhook-Timestamp": {strconv.FormatInt(at.Unix(), 10)}, "Webhook-Signature": {"v1,b2xk " + signed},
	}}
}

// deliveries returns what each sender sends when it is given a secret.
func deliveries(t *testing.T, secret string) map[string]delivery {
	form, formType := url.Values{"payload": {payload}}.Encode(), []string{"application/x-www-form-urlencoded"}
	signed := signature(secret, payload)
	with := func(name, value string) delivery { return delivery{body: payload, header: http.Header{name: {value}}} }
	return map[string]delivery{
		"GitHub":               with("X-Hub-Signature-256", "sha256="+signed),
		"GitHub, as a form":    {body: form, header: http.Header{"X-Hub-Signature-256": {"sha256=" + signature(secret, form)}, "Content-Type": formType}},
		"Gitea":                with("X-Gitea-Signature", signed),
		"Gitea, as a form":     {body: form, header: http.Header{"X-Gitea-Signature": {signed}, "X-Hub-Signature-256": {"sha256=" + signed}, "Content-Type": formType}},
		"Forgejo":              with("X-Forgejo-Signature", signed),
		"GitLab, signing":      standard(t, secret, time.Now()),
		"GitLab":               with("X-Gitlab-Token", secret),
		"Harbor":               with("Authorization", secret),
		"Quay and Docker Hub":  {body: payload, query: "?secret=" + secret},
		"curl":                 {header: http.Header{"Authorization": {"bearer " + secret}}},
		"curl, with a login":   with("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("ci:"+secret))),
		"curl, as Gitea would": {body: payload, header: http.Header{"X-Gitea-Signature": {strings.ToUpper(signed)}, "Content-Type": formType}},
	}
}

func TestEachSender(t *testing.T) {
	h := start(t)
	_, grant := h.listed()
	other := h.register("", fields{"url": charttest.Serve(t).URL})
	queued := func() bool {
		return hubtest.JSON[model.SourceStatus](h.Hub, "/sources/acme").State == model.StateSyncing
	}

	for sender, d := range deliveries(t, other.WebhookSecret) {
		wrong := d.to(t, grant.WebhookURL).is(http.StatusUnauthorized, "does not match")
		if unknown := d.to(t, grant.WebhookURL+"-not").is(http.StatusUnauthorized); unknown.body != wrong.body || queued() {
			t.Fatalf("%s, with a wrong secret: %s", sender, unknown.body)
		}
	}
	for sender, d := range deliveries(t, grant.WebhookSecret) {
		if strings.Contains(sender, "GitHub") || strings.Contains(sender, "signing") {
			altered := d
			altered.body += " "
			altered.to(t, grant.WebhookURL).is(http.StatusUnauthorized)
		}
		if queued() {
			t.Fatalf("before %s, a sync is queued", sender)
		}
		if d.to(t, grant.WebhookURL).is(http.StatusAccepted); !queued() {
			t.Errorf("%s queued no sync", sender)
		}
		h.Sync()
	}
	h.offers("acme/helm/widget@1.1.0")

	h.call(grant.Token, "POST /hooks/acme", nil).is(http.StatusAccepted)
	h.call(other.Token, "POST /hooks/acme", nil).is(http.StatusUnauthorized)
	h.call("", "POST /hooks/acme?secret="+grant.Token, nil).is(http.StatusUnauthorized)
	h.call("", "POST /hooks/acme", payload).is(http.StatusUnauthorized, "no signature")
	standard(t, grant.WebhookSecret, time.Now().Add(-time.Hour)).to(t, grant.WebhookURL).is(http.StatusUnauthorized, "timestamp")
}

func TestNoSecretSignsNothing(t *testing.T) {
	h := start(t)
	h.Apply(settings.File{Sources: []model.Source{{Name: "own", URL: t.TempDir(), Curated: true}}})
	for _, name := range []string{"X-Hub-Signature-256", "X-Gitea-Signature"} {
		for _, source := range []string{"own", "unknown"} {
			delivery{body: payload, header: http.Header{name: {signature("", payload)}}}.to(t, h.URL+"/api/v1/hooks/"+source).is(http.StatusUnauthorized)
		}
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestTheLimitOfAPayload(t *testing.T) {
	h := start(t)
	grant := h.register("", fields{"url": charttest.Serve(t).URL})
	for size, status := range map[int64]int{25 << 20: http.StatusAccepted, 25<<20 + 1: http.StatusRequestEntityTooLarge} {
		send(t, http.DefaultClient, http.MethodPost, grant.WebhookURL, http.Header{"X-Gitlab-Token": {grant.WebhookSecret}}, io.LimitReader(zeros{}, size)).is(status)
	}
}

func TestABurstBecomesOneSync(t *testing.T) {
	h := start(t)
	_, grant := h.listed()
	before, err := h.Store.QueueDepth(t.Context())
	must(t, err)
	for range 30 {
		h.call(grant.WebhookSecret, "POST /hooks/acme", nil).is(http.StatusAccepted)
	}
	if after, err := h.Store.QueueDepth(t.Context()); err != nil || after != before+1 {
		t.Errorf("%d jobs were queued: %v", after-before, err)
	}
}

func TestWebhooksThatKeepComingCostTwoSyncsASecond(t *testing.T) {
	h := startWith(t, hubtest.Options{Background: true})
	repo := charttest.Serve(t, charttest.New("widget", "1.0.0"))
	grant := h.register("", fields{"url": repo.URL, "name": "acme"})
	settled := func() bool { return hubtest.JSON[model.SourceStatus](h.Hub, "/sources/acme").State == model.StateOK }
	hubtest.Eventually(t, "the first sync ends", settled)
	repo.Requests()

	start := time.Now()
	for i := range 40 {
		if i == 39 {
			repo.Publish(charttest.New("widget", "2.0.0"))
		}
		h.call(grant.WebhookSecret, "POST /hooks/acme", nil).is(http.StatusAccepted)
	}
	allowed := 2 + int(time.Since(start)/(500*time.Millisecond))
	hubtest.Eventually(t, "the syncs end", settled)
	h.offers("acme/helm/widget@2.0.0")
	if syncs := strings.Count(strings.Join(repo.Requests(), " "), "index.yaml"); syncs > allowed {
		t.Errorf("there were %d syncs, want at most %d", syncs, allowed)
	}
}
