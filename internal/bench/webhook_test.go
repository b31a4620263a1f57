//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/git/gittest"
)

// BenchmarkRegisteredWebhook pushes tags to a registered git repository that is
// verified, so that each sync checks its proof first.
func BenchmarkRegisteredWebhook(b *testing.B) {
	const earlier, rounds = 10, 7
	s, repo := emptyHub(b, "--allow-net=127.0.0.0/8", "--registration=open"), gittest.New(b)
	large := generated(b, "large", 2000)
	released := 0
	release := func() string {
		chart := generate.Chart("widget", released)
		chart = chart.With(helm.ChartFile, fmt.Sprintf("{apiVersion: v2, name: widget, version: %s, description: %[1]s}", chart.Version))
		repo.Commit(chart.Files)
		repo.Tag("v" + chart.Version)
		released++
		return chart.Version
	}
	for range earlier {
		release()
	}
	var grant model.Grant
	registered := must(s.Try(http.MethodPost, model.APIPrefix+"/sources", fmt.Sprintf(`{"url": %q}`, repo.URL), nil))(b)
	check(b, json.Unmarshal(registered.Body, &grant))
	repo.Commit(map[string]string{"hubd-owner.txt": grant.Proof.Value})
	requestSync(b, s, grant.Name)
	s.Await("it is verified", func() bool { return s.AwaitSync(grant.Name).Verified })

	measure := func(name string) {
		var times []time.Duration
		for range rounds {
			version := release()
			time.Sleep(time.Second) // or the webhooks would be one burst
			start := time.Now()
			must(s.Try(http.MethodPost, model.APIPrefix+"/hooks/"+grant.Name, "", binary.Bearer(grant.WebhookSecret)))(b)
			s.Await("search has "+version, func() bool {
				type hit struct{ Summary string }
				return slices.Contains(binary.JSON[struct{ Items []hit }](s, "/operators?q=widget&source="+grant.Name).Items, hit{version})
			})
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		report(figure{name + ": median", "ms", milliseconds(times[rounds/2]), 1000, 0})
		report(figure{"  slowest", "ms", milliseconds(times[rounds-1]), 1000, 0})
	}
	measure("Webhook to searchable, a verified git source")
	setSources(b, s, large)
	s.Await("the large source is syncing", func() bool { return total(s, "/packages") > 1 })
	measure("The same, while a large source syncs")
	if binary.JSON[model.SourceStatus](s, "/sources/"+large.Name).State != model.StateSyncing {
		b.Error("the large source ended before the last webhook")
	}
}
