package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"example.com/hubd/internal/cluster"
	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/model"
)

func TestStatusTable(t *testing.T) {
	standing := func(version string, verdict compare.Verdict) cluster.Standing {
		ref := model.Ref{Source: "main", Method: model.MethodOLM, Name: "w"}
		return cluster.Standing{Ref: ref, Version: version, Newest: "3", Verdict: verdict}
	}
	stranded := standing("1", compare.Breaking)
	stranded.Withdrawn, stranded.Path = true, &compare.Path{}
	status := &cluster.Status{
		Operators: []cluster.Operator{
			{Namespace: "a", Name: "w", Version: "1", Evidence: cluster.FromOLMv0, Matches: []cluster.Standing{stranded}},
			{Namespace: "b", Name: "w", Evidence: cluster.FromImage, Ambiguous: true, Matches: []cluster.Standing{standing("3", ""), standing("2", compare.Safe)}},
		},
		Gaps: []string{"you may not list secrets"},
	}
	var out strings.Builder
	cmd := &cobra.Command{}
	cmd.SetOut(&out)
	if err := new(Flags).Print(cmd, status, func(w io.Writer) { writeStatus(w, status) }); err != nil {
		t.Fatal(err)
	}
	const want = `NAMESPACE  OPERATOR  VERSION  KNOWN FROM  PACKAGE               NEWEST  UPGRADE                        STATE
a          w         1        olm-v0      main/olm/w            3       breaking, but OLM has no path  withdrawn
b          w         unknown  image       ambiguous, one of 2:  -       -                              -
                     3                    main/olm/w            3       none                           offered
                     2                    main/olm/w            3       safe                           offered

This answer is partial:
  you may not list secrets
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}
