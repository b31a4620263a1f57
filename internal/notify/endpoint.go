package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
)

const (
	replyWait = 15 * time.Second
	// shortestSecret is the 24 bytes that the specification asks for, in base64.
	shortestSecret = 32
)

var errGone = errors.New("the endpoint answered 410 Gone")

// An endpoint is a subscription with its references resolved. No error repeats
// its address, whose path is often a secret.
type endpoint struct {
	address, caFile string
	signers         []*webhooks.Webhook
}

func resolve(s model.Subscription) (e endpoint, err error) {
	e = endpoint{address: s.URL, caFile: s.CAFile}
	if fetch.IsReference(s.URL) {
		if e.address, err = fetch.Secret(s.URL); err != nil {
			return e, fmt.Errorf("read the url: %w", err)
		}
	}
	if !model.IsWebURL(e.address) {
		return e, fmt.Errorf("%s holds no http or https address", s.URL)
	}
	secrets, err := fetch.Secret(s.Secret)
	if err != nil {
		return e, fmt.Errorf("read the secret: %w", err)
	}
	for secret := range strings.FieldsSeq(secrets) {
		signer, err := webhooks.NewWebhook(secret)
		if err != nil || len(strings.TrimPrefix(secret, "whsec_")) < shortestSecret {
			return e, fmt.Errorf("%s must hold whsec_ and at least 24 random bytes in base64", s.Secret)
		}
		e.signers = append(e.signers, signer)
	}
	if len(e.signers) == 0 {
		return e, fmt.Errorf("%s is empty", s.Secret)
	}
	return e, nil
}

func (e endpoint) post(ctx context.Context, policy fetch.Policy, m Message) error {
	// The host chose the address, so it may be private, as a curated source's may.
	client, err := fetch.NewClient(policy, model.Source{URL: e.address, CAFile: e.caFile, Curated: true})
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, replyWait)
	defer cancel()
	req, err := e.request(ctx, m)
	if err != nil {
		return err
	}
	web := client.HTTP()
	web.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	resp, err := web.Do(req)
	if err != nil {
		return fetch.Explain(err, "")
	}
	defer resp.Body.Close()
	switch {
	case resp.StatusCode == http.StatusGone:
		return errGone
	case resp.StatusCode/100 != 2:
		return fmt.Errorf("the endpoint answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	return nil
}

func (e endpoint) request(ctx context.Context, m Message) (*http.Request, error) {
	body, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signatures := make([]string, len(e.signers))
	for i, signer := range e.signers {
		if signatures[i], err = signer.Sign(m.id(), now, body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.address, bytes.NewReader(body))
	if err != nil {
		return nil, fetch.Explain(err, "")
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set(webhooks.HeaderWebhookID, m.id())
	req.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	req.Header.Set(webhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return req, nil
}
