package author

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hubd/internal/author/lint"
	"example.com/hubd/internal/model"
)

func lintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint [PATH]",
		Short: "Show what a hub would list, and each problem",
		Long: "Reads a repository, a bundle, a chart, a catalog, a hubd.yaml or a manifest as a hub\n" +
			"would, and runs the OLM bundle validators. It fails if there is an error.",
		Example: "  hubd lint\n  hubd lint charts/widget --strict",
		Args:    cobra.MaximumNArgs(1),
	}
	output := addOutputFlag(cmd)
	strict := cmd.Flags().Bool("strict", false, "fail on warnings too")
	everyBundle := cmd.Flags().Bool("every-bundle", false, "validate superseded bundles too, not only the heads of channels")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		report, err := lint.Path(cmd.Context(), append(args, ".")[0], *everyBundle)
		if err != nil {
			return err
		}
		if err := output.Print(cmd, report, func(w io.Writer) { printReport(w, report) }); err != nil {
			return err
		}
		if errors, warnings := tally(report.Problems); errors > 0 || *strict && warnings > 0 {
			return fmt.Errorf("found %s and %s", count(errors, "error"), count(warnings, "warning"))
		}
		return nil
	}
	return cmd
}

func printReport(w io.Writer, report *lint.Report) {
	printPackages(w, "A hub would list:", report.Packages)
	printPackages(w, "Once tagged, the files on disk would add:", report.Unreleased)
	if len(report.Unchecked) > 0 {
		fmt.Fprintln(w, "Not checked, since lint is offline:")
		const shown = 5
		for _, address := range report.Unchecked[:min(shown, len(report.Unchecked))] {
			fmt.Fprintln(w, " ", oneLine(address))
		}
		if more := len(report.Unchecked) - shown; more > 0 {
			fmt.Fprintf(w, "  and %d more\n", more)
		}
		fmt.Fprintln(w)
	}
	if printProblems(w, report.Problems); len(report.Problems) == 0 {
		fmt.Fprintln(w, "No problems.")
	}
}

func printPackages(w io.Writer, title string, packages []lint.Package) {
	if len(packages) == 0 {
		return
	}
	fmt.Fprintln(w, title)
	fmt.Fprintln(w, "  NAME\tMETHOD\tLATEST\tRELEASES\tCRDS\tIMAGES\tCHANNELS")
	for _, p := range packages {
		var channels []string
		for _, c := range p.Channels {
			if c.Name == p.DefaultChannel {
				c.Name += " (default)"
			}
			channels = append(channels, c.Name)
		}
		fmt.Fprintf(w, "  %s\t%s\t%s\t%d\t%s\t%s\t%s\n", p.Name, p.Method, cmp.Or(p.Latest, "(the tag)"), max(1, len(p.Versions)),
			known(p, model.AreaCRDs, p.CRDs), known(p, model.AreaImages, p.Images), cmp.Or(oneLine(strings.Join(channels, ", ")), "-"))
	}
	fmt.Fprintln(w)
}

func known(p lint.Package, area model.Area, found []string) string {
	if (&model.Footprint{Unknown: p.Unknown}).WhyUnknown(area) != "" {
		return "unknown"
	}
	return fmt.Sprint(len(found))
}
