package hub

import (
	"fmt"
	"strings"
	"testing"

	"example.com/hubd/internal/model"
)

func TestAFrequentProblemHidesNoOther(t *testing.T) {
	var problems []model.Problem
	for i := range 500 {
		problems = append(problems, model.Warningf(model.CodeUnreachable, fmt.Sprint("bundle-", i), "r%d.example.com cannot be reached", i))
	}
	problems = append(problems,
		model.Warningf(model.CodeUnreachable, "slow", "the reply stalled"),
		model.Warningf(model.CodeInvalidIcon, "icon", "it is no picture"),
		model.Problemf(model.CodeInvalidYAML, "csv.yaml", "not valid YAML"))
	status := &model.SourceStatus{Problems: model.RankProblems(problems)}
	status.Name = "catalog"

	var got strings.Builder
	writeProblems(&got, synced{status: status})
	const want = `
catalog:
  error: csv.yaml: not valid YAML
  warning: bundle-0: r0.example.com cannot be reached
  warning: bundle-1: r1.example.com cannot be reached
  warning: bundle-2: r2.example.com cannot be reached
  warning: slow: the reply stalled
  warning: bundle-3: r3.example.com cannot be reached
    and 496 more with the code unreachable, at /api/v1/sources/catalog
  warning: icon: it is no picture
`
	if got.String() != want {
		t.Errorf("got:%s\nwant:%s", &got, want)
	}
}
