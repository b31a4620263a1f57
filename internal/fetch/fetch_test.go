package fetch

import (
	"compress/gzip"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/hubd/internal/model"
)

func TestAllows(t *testing.T) {
	open := Policy{AllowNet: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}}
	for address, want := range map[string]bool{
		"93.184.216.34": true, "2606:2800:220:1::1": true, "64:ff9b::5db8:d822": true, "10.1.2.3": true, "::ffff:10.1.2.3": true,
		"10.2.0.1": false, "127.0.0.1": false, "::1": false, "0.0.0.0": false, "::": false, "0.1.2.3": false,
		"169.254.169.254": false, "::ffff:169.254.169.254": false, "64:ff9b::a9fe:a9fe": false, "2002:a9fe:a9fe::1": false,
		"172.16.0.1": false, "192.168.1.1": false, "100.100.100.200": false, "168.63.129.16": false, "::a00:1": false,
		"fd00:ec2::254": false, "fe80::1%eth0": false, "224.0.0.1": false, "255.255.255.255": false,
	} {
		addr := netip.MustParseAddr(address)
		if got := open.Allows(addr, false); got != want {
			t.Errorf("Allows(%s) = %t, want %t", address, got, want)
		}
		if !open.Allows(addr, true) {
			t.Errorf("%s is refused as a curated source's own host", address)
		}
		if got := (Policy{Offline: true}).Allows(addr, true); got != addr.IsLoopback() {
			t.Errorf("offline, Allows(%s) = %t", address, got)
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func offlinePolicy() Policy { return Policy{Offline: true, Limits: model.DefaultLimits()} }

func client(t *testing.T, policy Policy, source model.Source) *Client {
	t.Helper()
	c, err := NewClient(policy, source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func curated(t *testing.T, address string) *Client {
	return client(t, offlinePolicy(), model.Source{URL: address, Curated: true})
}

func wantProblem(t *testing.T, err error, code model.Code, text string) {
	t.Helper()
	if p, _ := errors.AsType[model.Problem](err); p.Code != code || !strings.Contains(p.Message, text) {
		t.Errorf("got %s: %v; want %s: …%s…", p.Code, err, code, text)
	}
}

func TestOnlyACuratedSourceReachesItsPrivateHost(t *testing.T) {
	var hits atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		if r.URL.Path == "/away" {
			http.Redirect(w, r, "http://"+strings.Replace(r.Host, "127.0.0.1", "localhost", 1), http.StatusFound)
		}
	})
	_, err := client(t, offlinePolicy(), model.Source{URL: address}).Bytes(t.Context(), address, 10)
	wantProblem(t, err, model.CodeAddressRefused, "not a public address")
	if hits.Load() != 0 {
		t.Error("the refused request arrived")
	}
	c := curated(t, address)
	if _, err := c.Bytes(t.Context(), address, 10); err != nil {
		t.Error(err)
	}
	_, err = c.Bytes(t.Context(), address+"/away", 10)
	wantProblem(t, err, model.CodeAddressRefused, "localhost is not a public address")
	_, err = c.Bytes(t.Context(), "https://charts.example.com/", 10)
	wantProblem(t, err, model.CodeAddressRefused, "--offline")
	_, err = c.Bytes(t.Context(), "file:///etc/hostname", 10)
	wantProblem(t, err, model.CodeAddressRefused, "only http and https")
}

func TestCredentialsStayWithTheirOrigin(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Authorization"), r.Header.Get("Referer"))
	}
	other := serve(t, echo)
	own := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, other, http.StatusFound)
		case "/missing":
			http.NotFound(w, r)
		default:
			echo(w, r)
		}
	})
	t.Setenv("TEST_TOKEN", "hunter2\n")
	c := client(t, offlinePolicy(), model.Source{URL: own, Curated: true, Auth: &model.Auth{Token: "env:TEST_TOKEN"}})
	for address, want := range map[string]string{own: "Bearer hunter2", other: "", own + "/away?signature=s3": ""} {
		if got, err := c.Bytes(t.Context(), address, 100); err != nil || string(got) != want {
			t.Errorf("%s received %q, %v; want %q", address, got, err, want)
		}
	}
	if _, err := c.Bytes(t.Context(), own+"/missing?token=s3cret", 100); err == nil || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("the error is %v", err)
	}
	if _, err := NewClient(offlinePolicy(), model.Source{Auth: &model.Auth{Token: "env:TEST_UNSET"}}); err == nil || !strings.Contains(err.Error(), "TEST_UNSET") {
		t.Errorf("an unset variable gave %v", err)
	}
}

func TestOwnAuthority(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	_, err := curated(t, server.URL).Bytes(t.Context(), server.URL, 10)
	wantProblem(t, err, model.CodeCertificate, "not trusted")

	caFile := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := client(t, offlinePolicy(), model.Source{URL: server.URL, Curated: true, CAFile: caFile}).Bytes(t.Context(), server.URL, 10); err != nil {
		t.Error(err)
	}
}

func TestProxyCarriesOnlyWhatTheGuardAllows(t *testing.T) {
	proxy, err := url.Parse(serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "proxied ", r.URL.Path) }))
	if err != nil {
		t.Fatal(err)
	}
	target := serve(t, http.NotFound)
	policy := Policy{Proxy: http.ProxyURL(proxy), Limits: model.DefaultLimits()}
	if got, err := client(t, policy, model.Source{URL: target, Curated: true}).Bytes(t.Context(), target+"/x", 100); string(got) != "proxied /x" {
		t.Errorf("got %q, %v", got, err)
	}
	_, err = client(t, policy, model.Source{URL: target}).Bytes(t.Context(), target, 100)
	wantProblem(t, err, model.CodeAddressRefused, "not a public address")
}

func TestBadUpstreams(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch kind, count, _ := strings.Cut(r.URL.Path[1:], "/"); kind {
		case "hops":
			if n, _ := strconv.Atoi(count); n > 0 {
				http.Redirect(w, r, "/hops/"+strconv.Itoa(n-1), http.StatusFound)
			}
		case "compressed":
			w.Header().Set("Content-Encoding", "gzip")
			packer := gzip.NewWriter(w)
			_, _ = packer.Write(make([]byte, 1<<20))
			_ = packer.Close()
		case "short":
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "half")
		case "hang":
			<-r.Context().Done()
		case "drip":
			for r.Context().Err() == nil {
				fmt.Fprint(w, "x")
				_ = http.NewResponseController(w).Flush()
				time.Sleep(10 * time.Millisecond)
			}
		}
	})
	c := curated(t, address)
	if _, err := c.Bytes(t.Context(), address+"/hops/5", 100); err != nil {
		t.Errorf("five redirects: %v", err)
	}
	_, err := c.Bytes(t.Context(), address+"/hops/6", 100)
	wantProblem(t, err, model.CodeUnreachable, "more than 5 redirects")
	_, err = c.Bytes(t.Context(), address+"/compressed", 1<<20-1)
	wantProblem(t, err, model.CodeTooLarge, "limit")
	_, err = c.Bytes(t.Context(), address+"/short", 100)
	wantProblem(t, err, model.CodeUnreachable, "cut short")

	impatient := offlinePolicy()
	impatient.Stall = 300 * time.Millisecond
	c = client(t, impatient, model.Source{URL: address, Curated: true})
	_, err = c.Bytes(t.Context(), address+"/hang", 100)
	wantProblem(t, err, model.CodeUnreachable, "did not answer in time")
	_, err = c.Bytes(t.Context(), address+"/drip", 1<<20)
	wantProblem(t, err, model.CodeUnreachable, "sent under 32 KiB")

	quota := offlinePolicy()
	quota.AllowNet, quota.Limits.SourceBytes = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}, 1000
	_, err = client(t, quota, model.Source{URL: address}).Bytes(t.Context(), address+"/compressed", 2<<20)
	wantProblem(t, err, model.CodeTooLarge, "quota")
}

func TestAHostThatAsksForAPauseGetsIt(t *testing.T) {
	for _, status := range []int{http.StatusTooManyRequests, http.StatusServiceUnavailable} {
		var hits atomic.Int32
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			hits.Add(1)
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(status)
		})
		c := curated(t, address)
		askThrice := func(get func() *Client) {
			var err error
			for range 3 {
				_, err = get().Bytes(t.Context(), address, 10)
			}
			wantProblem(t, err, model.CodeRateLimited, "429")
		}
		if askThrice(c.Aside); hits.Load() != 1 || !c.PausedUntil().IsZero() {
			t.Errorf("%d, aside: %d requests arrived, and the source waits until %s", status, hits.Load(), c.PausedUntil())
		}
		askThrice(func() *Client { return c })
		if wait := time.Until(c.PausedUntil()); hits.Load() != 2 || wait < 50*time.Minute {
			t.Errorf("%d: %d requests arrived, and the pause is %s", status, hits.Load(), wait)
		}
	}
}

func TestOnlyAHostThatKeepsStallingIsGivenUp(t *testing.T) {
	for path, givenUp := range map[string]bool{"/head": true, "/body": true, "/reset": false} {
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/reset":
				panic(http.ErrAbortHandler)
			case "/body":
				_ = http.NewResponseController(w).Flush()
			}
			<-r.Context().Done()
		})
		impatient := offlinePolicy()
		impatient.Stall = 500 * time.Millisecond
		c := client(t, impatient, model.Source{URL: address, Curated: true})
		c.note(strings.TrimPrefix(address, "http://"), nil) // as after its index
		var requests sync.WaitGroup
		for range maxFailures {
			requests.Go(func() { _, _ = c.Bytes(t.Context(), address+path, 10) })
		}
		requests.Wait()
		if objection := c.objection(httptest.NewRequest(http.MethodGet, address+"/sound", nil)); (objection != nil) != givenUp {
			t.Errorf("after %s, the objection is %v", path, objection)
		}
	}
}

func TestProblemsKeepTheHubsNetworkToThemselves(t *testing.T) {
	inside := &net.TCPAddr{IP: net.IPv4(10, 1, 2, 3), Port: 3128}
	for want, err := range map[string]error{
		"connection reset by peer":              &net.OpError{Op: "read", Source: inside, Err: syscall.ECONNRESET},
		"connection refused":                    &net.OpError{Op: "proxyconnect", Err: &net.OpError{Op: "dial", Addr: inside, Err: syscall.ECONNREFUSED}},
		"there is no host of that name":         &net.OpError{Op: "dial", Err: &net.DNSError{Server: inside.String(), IsNotFound: true}},
		"the host's name could not be resolved": &net.DNSError{Err: "read udp " + inside.String()},
	} {
		if got := Explain(&url.Error{URL: "https://example.com/?key=1", Err: err}, "https://example.com/").Message; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPollNoticesAChangeWithinOneSecond(t *testing.T) {
	var content atomic.Value
	modified := time.Now()
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", modified, strings.NewReader(content.Load().(string)))
	})
	c, cursor := curated(t, address), ""
	for _, step := range []struct {
		content   string
		unchanged bool
	}{{"one", false}, {"one", true}, {"two", false}} {
		content.Store(step.content)
		document, err := c.Poll(t.Context(), address, cursor, 10)
		if err != nil || document.Unchanged != step.unchanged {
			t.Fatalf("%+v gave %+v, %v", step, document, err)
		}
		cursor = document.Cursor
	}
}
