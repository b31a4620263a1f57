//go:build e2e

package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/store/pgtest"
	"example.com/hubd/internal/testenv"
)

const prometheusConfig = `
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs:
  - job_name: hubd
    authorization: {credentials: %q}
    static_configs: [{targets: [%q]}]
`

// alerts returns the names of the alerts that are raised, once each rule has been evaluated without error.
func alerts(address string) (raised []string, evaluated bool) {
	resp, err := http.Get("http://" + address + "/api/v1/rules")
	if err != nil {
		return nil, false
	}
	defer resp.Body.Close()
	var reply struct {
		Data struct {
			Groups []struct {
				Rules []struct{ Name, Health, State string }
			}
		}
	}
	if json.NewDecoder(resp.Body).Decode(&reply) != nil || len(reply.Data.Groups) == 0 {
		return nil, false
	}
	for _, rule := range reply.Data.Groups[0].Rules {
		if rule.Health != "ok" {
			return nil, false
		}
		if rule.State != "inactive" && rule.Name != "HubdSlow" { // which is up to the machine
			raised = append(raised, rule.Name)
		}
	}
	return raised, true
}

func TestAlertsInPrometheus(t *testing.T) {
	content := fmt.Sprintf("sources:\n  - {name: charts, url: %q}\n", inCheckout(t, "examples/charts"))
	sources, file := newConfigMap(t, content)
	s := binary.Serve(t, binary.Options{DatabaseURL: pgtest.URL(t), SourcesFile: file, Flags: []string{"--private"}})
	token, rulesFile, dir, address := newReadToken(t, s), inCheckout(t, "deploy/chart/alerts.yaml"), t.TempDir(), testenv.FreeAddress(t)

	rules, err := os.ReadFile(rulesFile)
	must(t, err)
	for _, name := range regexp.MustCompile(`hubd_\w+`).FindAllString(string(rules), -1) {
		s.Await("the hub has the metric "+name, func() bool {
			reply, err := s.Try(http.MethodGet, "/metrics", "", binary.Bearer(token))
			return err == nil && regexp.MustCompile(`(?m)^`+name+`[ {]`).Match(reply.Body)
		})
	}

	hubtest.WriteFiles(t, dir, map[string]string{"prometheus.yaml": fmt.Sprintf(prometheusConfig, rulesFile, token, strings.TrimPrefix(s.URL, "http://"))})
	prometheus := testenv.Background(t, testenv.Tool(t, "prometheus"),
		"--config.file="+filepath.Join(dir, "prometheus.yaml"), "--storage.tsdb.path="+filepath.Join(dir, "data"), "--web.listen-address="+address)
	raises := func(want ...string) {
		t.Helper()
		prometheus.Await(t, func() bool {
			raised, evaluated := alerts(address)
			return evaluated && slices.Equal(raised, want)
		})
	}
	raises()
	sources.set(content + "  - {name: gone, url: ./gone}\n")
	raises("HubdSourceFailing")
	sources.set("sources: [")
	raises("HubdSourcesFileRefused", "HubdSourceFailing")
	s.Stop()
	raises("HubdDown")
}
