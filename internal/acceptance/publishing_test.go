package acceptance

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/store/pgtest"
)

func TestTheSourceCommands(t *testing.T) {
	s := binary.Serve(t, binary.Options{DatabaseURL: pgtest.URL(t), Flags: []string{"--allow-net=127.0.0.0/8"}})
	as := func(variable string) func(...string) *exec.Cmd {
		return func(args ...string) *exec.Cmd {
			cmd := hubd(t, append([]string{"source"}, args...)...)
			cmd.Env = append(os.Environ(), "HUBD_HUB="+s.URL, "HUBD_TOKEN=", "HUBD_ADMIN_TOKEN=", variable)
			return cmd
		}
	}
	says := func(cmd *exec.Cmd, parts ...string) {
		t.Helper()
		contains(t, strings.Join(strings.Fields(succeeds(t, cmd)), " "), parts...)
	}
	granted := func(cmd *exec.Cmd) (grant model.Grant) {
		t.Helper()
		must(t, json.Unmarshal([]byte(succeeds(t, cmd)), &grant))
		return grant
	}
	anyone, host := as("HUBD_TOKEN="), as("HUBD_ADMIN_TOKEN="+binary.AdminToken)
	repo := charttest.Serve(t, charttest.New("widget", "1.0.0"), charttest.New("gadget", "2.0.0"))

	says(host("add", repo.URL, "--dry-run"), "once its host has approved")
	says(anyone("add", repo.URL, "--dry-run", "--token", binary.AdminToken), "charts/helm/gadget 2.0.0 Runs gadget.")
	fails(t, anyone("add", repo.URL, "--signing-key=env:HOME"), "signingKey")
	first := granted(anyone("add", repo.URL, "--name=acme", "--exclude=gad*", "-o=json"))
	owner := as("HUBD_TOKEN=" + first.Token)
	fails(t, owner("sync", "acme"), "approval") // which --allow-net has made the default
	says(host("registrations"), "acme waiting unverified")
	repo.SetFile("hubd-owner.txt", []byte(first.Proof.Value))
	says(host("approve", "acme"), "approved")
	says(owner("sync", "acme", "--wait"), "State: ok", "Packages: 1")
	says(owner("edit", "acme", "--exclude="), "saved")
	says(owner("sync", "acme", "--wait"), "Trust: verified", "Packages: 2")
	says(owner("deprecate", "acme", "Use gizmo."), "deprecated")
	says(owner("show", "acme"), "Deprecated: Use gizmo.", "owner edit exclude")
	says(anyone("list"), "acme helm verified ok 2")
	fails(t, anyone("remove", "acme"), "HUBD_TOKEN")

	claim := granted(anyone("claim", "acme", "-o=json"))
	heir := as("HUBD_TOKEN=" + claim.Token)
	repo.SetFile("hubd-owner.txt", []byte(claim.Proof.Value))
	says(heir("sync", "acme"), "queued")
	s.Await("the claim is proved", func() bool { return strings.Contains(succeeds(t, host("registrations")), "Claim 1 on acme") })
	says(host("grant", "acme", "1"), "handed over")
	rotate := heir("rotate", "acme", "webhook-secret", "--stdin")
	rotate.Stdin = strings.NewReader("a-secret-of-my-own-choice\r\n")
	says(rotate, "Webhook secret: a-secret-of-my-own-choice Keep")

	repo.SetFile("index.yaml", nil)
	fails(t, heir("sync", "acme", "--wait"), "404", "ended as failed")
	says(host("takedown", "acme/helm/gadget@2.0.0", "--reason=Malware."), "taken down")
	says(host("block", "acme", "--reason=Spam."), "/charts is blocked")
	says(host("barred"), "/charts Spam.", "takedown acme/helm/gadget@2.0.0")
	says(host("restore", "acme/helm/gadget@2.0.0"), "again")
	says(host("unblock", "acme"), "lifted")
	says(heir("remove", "acme"), "removed")
	says(host("audit", "acme"), "host 127.0.0.1 take down acme acme/helm/gadget@2.0.0: Malware.")

	for _, secret := range []string{first.Token, first.WebhookSecret, claim.Token, binary.AdminToken} {
		if strings.Contains(s.Output(), secret) {
			t.Errorf("the log holds a secret:\n%s", s.Output())
		}
	}
}
