package testenv

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Cluster is a real Kubernetes API server with RBAC. It runs no controllers and no pods.
type Cluster struct {
	// URL is the server's address, on loopback.
	URL string
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string
	// UserKubeconfig is that of the user "user", who has no rights until a test grants some.
	UserKubeconfig string
}

const kubeconfig = `apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: test, user: {token: %q}}]
`

// APIServer starts etcd and kube-apiserver for the length of the test.
func APIServer(t testing.TB) *Cluster {
	t.Helper()
	dir := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(dir, name)
		check(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}

	etcd, peer := "http://"+FreeAddress(t), "http://"+FreeAddress(t)
	background(t, os.Kill, Tool(t, "etcd"), "--data-dir="+filepath.Join(dir, "etcd"),
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer,
	).Await(t, func() bool { return answers(t, etcd+"/health", "", nil) })

	address := FreeAddress(t)
	host, port, err := net.SplitHostPort(address)
	check(t, err)
	admin, user := rand.Text(), rand.Text()
	key := write("accounts.key", signingKey(t))
	server := background(t, os.Kill, Tool(t, "kube-apiserver"), "--etcd-servers="+etcd,
		"--bind-address="+host, "--advertise-address="+host, "--secure-port="+port, "--cert-dir="+dir,
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16", "--authorization-mode=RBAC",
		"--token-auth-file="+write("tokens.csv", admin+",admin,1,system:masters\n"+user+",user,2\n"),
		"--service-account-key-file="+key, "--service-account-signing-key-file="+key,
		"--service-account-issuer=https://cluster.example.com",
		"--disable-admission-plugins=ServiceAccount") // no controller makes the default accounts

	url, ca := "https://"+address, filepath.Join(dir, "apiserver.crt")
	server.Await(t, func() bool {
		roots := x509.NewCertPool()
		certificate, err := os.ReadFile(ca)
		return err == nil && roots.AppendCertsFromPEM(certificate) &&
			answers(t, url+"/readyz", admin, roots) && answers(t, url+"/api/v1/namespaces/default", admin, roots)
	})
	return &Cluster{
		URL:            url,
		Kubeconfig:     write("admin.kubeconfig", fmt.Sprintf(kubeconfig, url, ca, admin)),
		UserKubeconfig: write("user.kubeconfig", fmt.Sprintf(kubeconfig, url, ca, user)),
	}
}

// Command prepares a client, such as "kubectl" or "helm", to act as the
// administrator, apart from the user's own settings and caches.
func (c *Cluster) Command(t testing.TB, tool string, args ...string) *exec.Cmd {
	t.Helper()
	home := filepath.Dir(c.Kubeconfig)
	cmd := exec.CommandContext(t.Context(), Tool(t, tool), args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+filepath.Join(home, "cache"),
		"HELM_CACHE_HOME="+home, "HELM_CONFIG_HOME="+home, "HELM_DATA_HOME="+home)
	return cmd
}

// Run runs a client with the given standard input, and returns its standard
// output. The test fails if the client does.
func (c *Cluster) Run(t testing.TB, stdin, tool string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := c.Command(t, tool, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", tool, strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}

func signingKey(t testing.TB) string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	check(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
}

func answers(t testing.TB, url, token string, roots *x509.CertPool) bool {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, http.NoBody)
	check(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	client := http.Client{
		Timeout:   5 * time.Second,
		Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots}},
	}
	reply, err := client.Do(request)
	if err != nil {
		return false
	}
	defer reply.Body.Close()
	return reply.StatusCode == http.StatusOK
}
