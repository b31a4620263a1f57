package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/time/rate"

	"example.com/hubd/internal/cluster"
	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
)

const (
	// statusRate keeps a large cluster's questions under a hub's default limit.
	statusRate = 80
	// matchesShown is how many lines one ambiguous installation may take.
	matchesShown = 6
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "List a cluster's operators, with the verdict on upgrading each",
		Long: "Reads a cluster, or a dump of one, and lists its operators. It changes nothing.\n" +
			"The hub is told only the names and versions of charts and packages, and images.",
		Example: "  hubd status\n  kubectl get deployments,secrets -A -o yaml | hubd status -f -",
		Args:    cobra.NoArgs,
	}
	hub := AddFlags(cmd)
	var access cluster.Access
	var dumps []string
	flags := cmd.Flags()
	flags.StringVar(&access.Kubeconfig, "kubeconfig", "", "the kubeconfig `file` (default: as for kubectl)")
	flags.StringVar(&access.Context, "context", "", "the kubeconfig's context")
	flags.StringVarP(&access.Namespace, "namespace", "n", "", "read only this namespace (default: all)")
	flags.StringArrayVarP(&dumps, "file", "f", nil, "read the output of kubectl get -o yaml from a `file` (- for standard input), not a cluster")
	cmd.MarkFlagsMutuallyExclusive("file", "namespace")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		inventory, err := readInventory(cmd, access, dumps)
		if err != nil {
			return err
		}
		status, err := inventory.Status(cmd.Context(), pacedHub{&hub.Client, rate.NewLimiter(statusRate, statusRate)})
		if err != nil {
			return err
		}
		return hub.Print(cmd, status, func(w io.Writer) { writeStatus(w, status) })
	}
	return cmd
}

func readInventory(cmd *cobra.Command, access cluster.Access, dumps []string) (*cluster.Inventory, error) {
	if len(dumps) == 0 {
		return cluster.Read(cmd.Context(), access)
	}
	inventory := &cluster.Inventory{}
	for _, name := range dumps {
		var data []byte
		var err error
		if name == "-" {
			name = "standard input"
			data, err = io.ReadAll(cmd.InOrStdin())
		} else {
			data, err = os.ReadFile(name)
		}
		if err == nil {
			err = inventory.AddDump(name, data)
		}
		if err != nil {
			return nil, err
		}
	}
	return inventory, nil
}

// pacedHub is a [cluster.Hub].
type pacedHub struct {
	client *Client
	pace   *rate.Limiter
}

func getPaced[T any](ctx context.Context, h pacedHub, path string, query url.Values) (*T, error) {
	if err := h.pace.Wait(ctx); err != nil {
		return nil, err
	}
	return get[T](ctx, h.client, path, query)
}

func (h pacedHub) Lookup(ctx context.Context, by, value string) ([]model.Match, error) {
	var all []model.Match
	for {
		query := url.Values{by: {value}, "limit": {strconv.Itoa(search.MaxLimit)}, "offset": {strconv.Itoa(len(all))}}
		page, err := getPaced[struct {
			Total int
			Items []model.Match
		}](ctx, h, model.APIPrefix+"/lookup", query)
		if err != nil {
			return nil, err
		}
		if all = append(all, page.Items...); len(page.Items) == 0 || len(all) >= page.Total {
			return all, nil
		}
	}
}

func (h pacedHub) Package(ctx context.Context, ref model.Ref) (*model.Package, error) {
	return getPaced[model.Package](ctx, h, ref.PackagePath(), nil)
}

func (h pacedHub) Release(ctx context.Context, ref model.Ref, version string) (*model.ReleaseDetail, error) {
	return getPaced[model.ReleaseDetail](ctx, h, ref.ReleasePath(version), nil)
}

func (h pacedHub) Compare(ctx context.Context, ref model.Ref, from, to string) (*compare.Report, error) {
	return getPaced[compare.Report](ctx, h, comparePath(ref, from, to), nil)
}

func writeStatus(w io.Writer, status *cluster.Status) {
	if len(status.Operators) == 0 {
		row(w, "Found no operator that the hub knows.")
	} else {
		row(w, "NAMESPACE", "OPERATOR", "VERSION", "KNOWN FROM", "PACKAGE", "NEWEST", "UPGRADE", "STATE")
	}
	var notes []string
	for _, o := range status.Operators {
		writeOperator(w, o)
		for _, note := range o.Notes {
			notes = append(notes, o.Object+": "+note)
		}
	}
	one := func(text string) []string { return []string{text} }
	section(w, "Notes", "", notes, one)
	section(w, "Charts that the hub does not list", "", status.Unlisted, func(o cluster.Operator) []string {
		return []string{o.Namespace, o.Name, o.Version}
	})
	section(w, "This answer is partial", "", status.Gaps, one)
}

func writeOperator(w io.Writer, o cluster.Operator) {
	cells := func(more ...string) []string {
		return append([]string{cmp.Or(o.Namespace, "-"), o.Name, cmp.Or(o.Version, "unknown"), string(o.Evidence)}, more...)
	}
	switch {
	case len(o.Matches) == 0:
		row(w, cells("not in the hub", "-", string(compare.Unknown), "-")...)
	case !o.Ambiguous:
		row(w, cells(standingCells(o.Matches[0])...)...)
	default:
		row(w, cells(fmt.Sprintf("ambiguous, one of %d:", len(o.Matches)), "-", "-", "-")...)
		for _, m := range o.Matches[:min(len(o.Matches), matchesShown)] {
			row(w, append([]string{"", "", m.Version, ""}, standingCells(m)...)...)
		}
		if more := len(o.Matches) - matchesShown; more > 0 {
			row(w, "", "", "", "", fmt.Sprintf("and %d more", more), "-", "-", "-")
		}
	}
}

func standingCells(s cluster.Standing) []string {
	upgrade := cmp.Or(string(s.Verdict), "none")
	if s.Path != nil && !s.Path.ReachesHead {
		upgrade += ", but OLM has no path"
	} else if s.Path != nil && len(s.Path.Steps) > 1 {
		upgrade += fmt.Sprintf(", in %d steps", len(s.Path.Steps))
	}
	var state []string
	for _, word := range []string{
		onlyIf(s.Version == "", "version not in the hub"), onlyIf(s.Withdrawn, "withdrawn"),
		onlyIf(s.Deprecation != "", "deprecated"), onlyIf(s.Republished, "republished"),
	} {
		if word != "" {
			state = append(state, word)
		}
	}
	return []string{s.Ref.String(), cmp.Or(s.Newest, "-"), upgrade, cmp.Or(strings.Join(state, ", "), "offered")}
}
