package cli

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

const failNever = "never"

// A verdictError ends hubd diff when the verdict is one to fail on.
type verdictError struct{ verdict compare.Verdict }

func (e verdictError) Error() string {
	return fmt.Sprintf("the verdict is %s (--fail-on says which verdicts fail)", e.verdict)
}

// ExitCode tells a bad verdict from a comparison that could not be made.
func (verdictError) ExitCode() int { return 2 }

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OPERATOR|REF FROM [TO] | OLD NEW",
		Short: "Tell what an upgrade changes, and what it breaks",
		Long: "Compares two releases in the hub; TO is the latest unless given.\n" +
			"OLD and NEW are each OPERATOR@VERSION, or the path of a bundle, a chart, or manifests or CRDs. Two paths need no hub.\n" +
			"The exit status is 2 if the verdict is --fail-on or worse.",
		Example: "  hubd diff widget-operator 1.0.0 2.0.0\n  hubd diff old/crd.yaml new/crd.yaml\n  hubd diff widget-operator@1.0.0 ./bundle",
		Args:    cobra.RangeArgs(2, 3),
	}
	d := differ{hub: AddFlags(cmd)}
	thresholds := append(texts(compare.Severities[1:]), failNever)
	failOn := cmd.Flags().String("fail-on", string(compare.Unknown), "the mildest `verdict` that fails: "+strings.Join(thresholds, ", "))
	cmd.Flags().StringVar(&d.method, "method", "", "helm, olm or manifest, where the operator has several")
	cmd.ValidArgsFunction = d.hub.completeDiff
	completeFlag(cmd, "fail-on", oneOf(thresholds...))
	completeFlag(cmd, "method", oneOf(model.Methods...))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !slices.Contains(thresholds, *failOn) {
			return model.Errorf(model.ErrInvalid, "--fail-on takes one of: %s", strings.Join(thresholds, ", "))
		}
		report, err := d.diff(cmd.Context(), args)
		if err == nil {
			err = d.hub.Print(cmd, report, func(w io.Writer) { writeReport(w, report) })
		}
		if err == nil && *failOn != failNever && report.Verdict.AtLeast(compare.Verdict(*failOn)) {
			return verdictError{report.Verdict}
		}
		return err
	}
	return cmd
}

type differ struct {
	hub    *Flags
	method string
	files  source.MemoryFiles
}

func (d *differ) diff(ctx context.Context, args []string) (compare.Report, error) {
	if len(args) == 3 {
		return d.inHub(ctx, args[0], args[1], args[2])
	}
	if model.ValidVersion(args[1]) && !exists(args[1]) && !strings.Contains(args[0], "@") {
		return d.inHub(ctx, args[0], args[1], "")
	}
	var sides [2]*model.Release
	for i, arg := range args {
		var err error
		if name, version, named := strings.Cut(arg, "@"); named && !exists(arg) {
			sides[i], err = d.published(ctx, name, version)
		} else {
			sides[i], err = readLocal(ctx, arg, &d.files)
		}
		if err != nil {
			return compare.Report{}, err
		}
	}
	return compare.Releases(ctx, sides[0], sides[1], func(ctx context.Context, digest model.Digest) ([]byte, error) {
		data, err := d.files.Open(ctx, digest)
		if err != nil { // it is the hub's
			err = d.hub.Get(ctx, model.FilePath(digest, "file"), nil, &data)
		}
		return data, err
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// only returns the one package under name that has every one of the versions,
// with the publisher's spelling of each. An empty version is the latest.
func (d *differ) only(ctx context.Context, name string, versions ...string) (ref model.Ref, spelled []string, err error) {
	packages, err := d.hub.packagesNamed(ctx, name)
	if err != nil {
		return ref, nil, err
	}
	var having, reasons []string
	for _, pkg := range packages {
		var found []string
		for _, wanted := range versions {
			if wanted == "latest" {
				wanted = ""
			}
			version, reason := (&choice{method: d.method, version: wanted}).versionIn(pkg)
			if reason != "" {
				reasons = append(reasons, pkg.Ref.String()+" "+line(reason))
				break
			}
			found = append(found, version)
		}
		if len(found) == len(versions) {
			ref, spelled, having = pkg.Ref, found, append(having, pkg.Ref.String())
		}
	}
	switch len(having) {
	case 0:
		err = model.Errorf(model.ErrNotFound, "%s", strings.Join(reasons, "\n"))
	case 1:
	default:
		err = model.Errorf(model.ErrInvalid, "%s has several packages; give --method, or name one: %s", name, strings.Join(having, ", "))
	}
	return ref, spelled, err
}

func (d *differ) inHub(ctx context.Context, name, from, to string) (report compare.Report, err error) {
	ref, versions, err := d.only(ctx, name, from, to)
	if err == nil {
		err = d.hub.Get(ctx, comparePath(ref, versions[0], versions[1]), nil, &report)
	}
	return report, err
}

func (d *differ) published(ctx context.Context, name, version string) (*model.Release, error) {
	ref, versions, err := d.only(ctx, name, version)
	if err != nil {
		return nil, err
	}
	detail, err := d.hub.Release(ctx, ref, versions[0])
	if err != nil {
		return nil, err
	}
	return &detail.Release, nil
}

func comparePath(ref model.Ref, from, to string) string {
	return ref.PackagePath() + "/compare/" + url.PathEscape(from) + "/" + url.PathEscape(to)
}

func writeReport(w io.Writer, report compare.Report) {
	row(w, "Verdict: "+string(report.Verdict))
	fmt.Fprintln(w)
	if len(report.Changes) == 0 {
		row(w, "No changes.")
	}
	for _, c := range report.Changes {
		row(w, string(c.Severity), string(c.Area), c.Subject, c.Message)
	}
}
